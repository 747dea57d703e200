"""How a study scales: its speed on two threads, and its memory over a million replications.

Usage: scale.py threads|memory PROGRAM [the study's own options]
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 7
MEGABYTE = 1e6


def start(study: list[str], folder: Path, replications: int, threads: int) -> int:
    options = [
        "--replications",
        str(replications),
        "--threads",
        str(threads),
        "--out",
        str(folder),
    ]
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    return os.posix_spawn(study[0], study + options, os.environ, file_actions=quiet)


def finish(process: int) -> int:
    """Waits for a study, and gives its peak memory in bytes."""
    _, status, usage = os.wait4(process, 0)
    if status != 0:
        sys.exit("the study failed")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def seconds(study: list[str], programs: int, replications: int, threads: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        began = time.perf_counter()
        folders = [Path(scratch, str(index)) for index in range(programs)]
        for process in [
            start(study, folder, replications, threads) for folder in folders
        ]:
            finish(process)
        return time.perf_counter() - began


def threads(study: list[str]) -> None:
    count = 100
    while seconds(study, 1, count, 1) < 2:
        count *= 2
    ratios = []
    for _ in range(ROUNDS):
        apart, together = seconds(study, 2, count, 1), seconds(study, 1, 2 * count, 2)
        print(
            f"{2 * count} replications: two programs {apart:.2f} s, two threads {together:.2f} s"
        )
        ratios.append(apart / together)
    print(
        f"two threads give {statistics.median(ratios):.0%} of the throughput of two programs"
    )


def memory(study: list[str]) -> None:
    growth = []
    for count in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            peak = finish(start(study, Path(folder), count, 2))
            with Path(folder, "runs.csv").open("rb") as rows:
                values = sum(1 for _ in rows) - 1
        print(
            f"{count} replications: {values} values, peak memory {peak / MEGABYTE:.0f} MB"
        )
        growth.append((peak, values))
    (small_peak, few), (large_peak, many) = growth
    each = (large_peak - small_peak) / (many - few)
    print(f"memory grows by {each:.1f} bytes for each value")
    # A value takes 8 bytes, in a list that may be copied as it grows.
    if each > 16:
        sys.exit("that is faster than the results do")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["threads", *study] if study:
            threads(study)
        case ["memory", *study] if study:
            memory(study)
        case _:
            sys.exit(__doc__)
