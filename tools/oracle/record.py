"""Print the recorded set, which `cargo test` replays: each scenario, then its trace.

usage: record.py > recorded.txt
"""

import json

from generate import FAMILIES, generate
from reference import DIFFERENCES, TERMINATOR, World

SEEDS = range(6)
SEARCHED = range(5000)


def showing(difference: str) -> tuple[str, int]:
    """The first scenario whose trace depends on this difference."""
    others = [name for name in DIFFERENCES if name != difference]
    for seed in SEARCHED:
        for family in FAMILIES:
            world = World(generate(family, seed))
            trace = world.run()
            if (
                difference in world.hits
                and trace != World(world.scenario, others).run()
            ):
                return family, seed
    raise LookupError(f"no scenario shows {difference}")


def main() -> None:
    cases = {(family, seed) for family in FAMILIES for seed in SEEDS}
    for case in sorted(cases | set(map(showing, DIFFERENCES))):
        scenario = generate(*case)
        print(json.dumps(scenario, separators=(",", ":")))
        print(*World(scenario).run(), TERMINATOR, sep="\n")


if __name__ == "__main__":
    main()
