"""The workloads of docs/performance.md, and the results that theory gives for them."""

import math
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Workload:
    model: str
    n: int = 4_000_000
    # `stat` in the long run, and how far off a run of `n` may be, as a share of it.
    steady: float = 1.0
    tolerance: float = 0.01
    population: int | None = None
    # Nothing adds to `stat` before this time. A run lasts N / population.
    quiet_until: float = 0.0

    def arguments(self, n: int) -> list[str]:
        sizes = [n] if self.population is None else [self.population, n]
        return [self.model, *map(str, sizes)]

    def shortened(self) -> int:
        """An N for slow runs: a tenth, but not so few that the set-up weighs much."""
        return min(self.n, max(self.n // 10, 20 * (self.population or 0)))

    def exact(self, n: int) -> float:
        return self.steady * (1 - self.quiet_until * (self.population or 0) / n)

    def allows(self, stat: float, n: int) -> bool:
        return abs(stat / self.exact(n) - 1) <= self.tolerance * math.sqrt(self.n / n)


@dataclass(frozen=True)
class Example:
    """An example, whose whole run is one operation."""

    arguments: list[str]
    # The best of this many runs makes a round.
    runs: int


MAIN = {
    "mm1": Workload("mm1", 3_000_000, 10.0, 0.06),
    "mmc": Workload("mmc", 3_000_000, 1.9694, 0.08),
    "renege": Workload("renege", 2_000_000, 0.2007, 0.02),
    "interrupt": Workload("interrupt", 1_000_000),
    "hold-10": Workload("hold", 5_000_000, population=10),
    "hold-1k": Workload("hold", 3_000_000, population=1_000),
    "hold-30k": Workload("hold", 2_000_000, population=30_000),
    "hold-1m": Workload("hold", 4_000_000, population=1_000_000),
}

SIZES = {
    "10": (10, 4_000_000),
    "10k": (10_000, 2_000_000),
    "1m": (1_000_000, 4_000_000),
}

SCHEDULES = {
    f"{workload.model}-{size}": replace(workload, n=n, population=population)
    for workload in [
        Workload("ties", tolerance=0.0),
        Workload("pareto", tolerance=0.05),
        Workload("spread"),
        Workload("far"),
        Workload("race", steady=0.2),
        # A timer has gone off if the last 2 units of time brought it no sign of life.
        Workload("watchdog", steady=math.exp(-2), tolerance=0.02, quiet_until=2.0),
    ]
    for size, (population, n) in SIZES.items()
}

# These have no twin in the baseline: they are set against desim's own `hold`.
LOCALS = {
    f"{model}-{size}": Workload(model, population=population)
    for model in ["mutable", "immutable"]
    for size, population in [("10", 10), ("1k", 1_000)]
}

CROWD = {"hold-10m": Workload("hold", 20_000_000, population=10_000_000)}

EXAMPLES = {
    "clinic": Example(["--threads=1", "--replications=500"], 3),
    "emergency": Example([], 50),
}

WORKLOADS = MAIN | SCHEDULES | LOCALS | CROWD

GROUPS = {
    "main": list(MAIN),
    "schedules": list(SCHEDULES),
    "locals": list(LOCALS),
    "crowd": list(CROWD),
    "examples": list(EXAMPLES),
    "all": [*WORKLOADS, *EXAMPLES],
}
