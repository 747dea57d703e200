"""Builds the engines, runs them, and checks their results."""

import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from catalogue import Example, Workload

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TARGET = ROOT / "target"


class Failed(Exception):
    """A command did not run to its end."""


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    # Linux counts this script's own memory, about 15 MiB, as the least.
    peak_mib: float
    instructions: int | None


@dataclass(frozen=True)
class Sample:
    # Nanoseconds or instructions for one operation.
    cost: float
    run: Run


def cargo(*arguments: str, target: Path = TARGET) -> None:
    command = ["cargo", "build", "--quiet", "--target-dir", str(target), *arguments]
    if subprocess.run(command, cwd=ROOT, check=False).returncode:
        raise Failed(f"{' '.join(command)} failed")


def build_examples(names: list[str], profile: str = "release") -> Path:
    """Gives the folder that the programs are in."""
    cargo(f"--profile={profile}", *(f"--example={name}" for name in names))
    return TARGET / profile / "examples"


def build_baseline() -> list[str]:
    cargo("--release", "--package=baseline")
    return [str(TARGET / "release" / "baseline")]


def build_odem() -> list[str]:
    manifest = f"--manifest-path={HERE / 'odem' / 'Cargo.toml'}"
    cargo("--release", "--locked", manifest, target=TARGET / "odem")
    return [str(TARGET / "odem" / "release" / "odem-workloads")]


def simpy() -> list[str]:
    return [sys.executable, str(HERE / "simpy_workloads.py")]


def run(command: list[str], count: bool = False) -> Run:
    """Runs a command, under Valgrind if its instructions are to be counted."""
    counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no"]
    counter.append(f"--cachegrind-out-file={os.devnull}")
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        began = time.perf_counter()
        try:
            full = counter + command if count else command
            child = subprocess.Popen(full, stdout=out, stderr=err)
        except OSError as error:
            sys.exit(f"cannot start {error.filename}: {error.strerror}")
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - began
        code = child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        output, errors = out.read(), err.read()
    if code:
        ending = f"status {code}" if code > 0 else f"signal {-code}"
        raise Failed(f"{' '.join(command)} ended with {ending}\n{errors}".strip())
    counted = re.search(r"I\s+refs:\s+([\d,]+)", errors)
    instructions = int(counted[1].replace(",", "")) if counted else None
    mib = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(output, seconds, mib, instructions)


def figures(done: Run) -> tuple[float, float]:
    """The `ns_per_op` and the `stat` that a run printed."""
    found = re.search(r"ns_per_op=(\S+) stat=(\S+)", done.output)
    if not found:
        raise Failed(f"expected ns_per_op=X stat=Y, but got {done.output!r}")
    return float(found[1]), float(found[2])


def measure(
    command: list[str], workload: Workload, short: bool = False, count: bool = False
) -> Sample:
    n = workload.shortened() if short or count else workload.n
    full = [*command, *workload.arguments(n)]
    done = run(full, count)
    nanoseconds, stat = figures(done)
    if not workload.allows(stat, n):
        sys.exit(
            f"{' '.join(full)} gave {stat=}, but theory says {workload.exact(n):.5}"
        )
    return Sample(done.instructions / n if done.instructions else nanoseconds, done)


def measure_example(program: Path, example: Example, count: bool = False) -> Sample:
    command = [str(program), *example.arguments]
    runs = [run(command, count) for _ in range(1 if count else example.runs)]
    best = min(runs, key=lambda done: done.seconds)
    return Sample(best.instructions or best.seconds * 1e9, best)
