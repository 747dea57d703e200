"""How a study scales: its speed on two threads, and its memory over many runs or scenarios.

Usage: scale.py threads|memory|scenarios PROGRAM [the study's own options]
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


def peak_and_rows(study: list[str], replications: int, file: str) -> tuple[int, int]:
    with tempfile.TemporaryDirectory() as folder:
        peak = finish(start(study, Path(folder), replications, 2))
        with Path(folder, file).open("rb") as lines:
            rows = sum(1 for _ in lines) - 1
    print(f"{rows} rows in {file}: peak memory {peak / MEGABYTE:.0f} MB")
    return peak, rows


def check_growth(sizes: list[tuple[int, int]], most: float) -> None:
    (small_peak, few), (large_peak, many) = sizes
    each = (large_peak - small_peak) / (many - few)
    print(f"memory grows by {each:.1f} bytes for each row")
    if each > most:
        sys.exit("that is faster than the results do")


def memory(study: list[str]) -> None:
    counts = (100_000, 1_000_000)
    # A value takes 8 bytes, in a list that may be copied as it grows.
    check_growth([peak_and_rows(study, it, "runs.csv") for it in counts], most=16)


def scenarios(study: list[str]) -> None:
    """For the program study-check, whose parameter it sweeps."""
    sweeps = [[*study, f"--sweep=servers=1..{it}"] for it in (5_000, 20_000)]
    check_growth([peak_and_rows(it, 2, "summary.csv") for it in sweeps], most=1_000)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["threads", *study] if study:
            threads(study)
        case ["memory", *study] if study:
            memory(study)
        case ["scenarios", *study] if study:
            scenarios(study)
        case _:
            sys.exit(__doc__)
