"""Time a hop of the example `chain` beside the baseline's `hold-10`.

It does so again with a thousand components asleep beside the chain.
"""

import argparse
import sys

from catalogue import MAIN
from engines import build_baseline, build_examples, figures, measure, run

# The last of 100,000 messages crosses 63 connections, and then comes one idle tick.
LAST_CYCLE = 100_000 + 63 + 1


def hop(chain: list[str], sleepers: int) -> float:
    nanoseconds, last_cycle = figures(run([*chain, str(sleepers)]))
    if last_cycle != LAST_CYCLE:
        sys.exit(f"the chain ended in cycle {last_cycle}, and not in {LAST_CYCLE}")
    return nanoseconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="the best round counts")
    options = parser.parse_args()
    baseline = build_baseline()
    chain = [str(build_examples(["chain"]) / "chain")]
    rounds = [
        (hop(chain, 0), hop(chain, 1000), measure(baseline, MAIN["hold-10"]).cost)
        for _ in range(options.rounds)
    ]
    alone, crowded, hand = (min(times) for times in zip(*rounds, strict=True))
    for name, ours, other, theirs in [
        ("chain", alone, "hold-10", hand),
        ("1000 asleep", crowded, "chain", alone),
    ]:
        ratio = ours / theirs
        print(
            f"{name:12} {ours:6.1f} ns   {other:8} {theirs:6.1f} ns   ratio {ratio:5.2f}"
        )


if __name__ == "__main__":
    main()
