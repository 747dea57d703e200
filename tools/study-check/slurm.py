"""Runs the study-check program as job arrays. `.ci/cluster` provides the Slurm to run it on."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

OUTPUTS = [
    "runs.csv",
    "summary.csv",
    "differences.csv",
    "scenarios.csv",
    "failures.csv",
    "report.html",
]
# What a shell, sbatch or Slurm's file patterns would act on, if it were not quoted.
AWKWARD = 'it\'s "a" $(touch made) `touch made`; %j #x'
ENDED = {"COMPLETED", "FAILED", "CANCELLED"}


def run(*words: str | Path, cwd: Path | None = None, status: int = 0) -> str:
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == status, f"{words} gave {done.returncode}:\n{done.stderr}"
    return done.stdout


def states(job: str) -> dict[str, str]:
    """Each task's state, by its index. A plain job has the one index `N/A`."""
    lines = run(
        "squeue", "--noheader", "--array", "--states=all", "--format=%K %T", "-j", job
    )
    return dict(line.split() for line in lines.splitlines())


def wait_until(holds: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 300
    while not holds():
        assert time.monotonic() < deadline, run("squeue", "--states=all", "--long")
        time.sleep(0.2)


def outcome(job: str) -> dict[str, str]:
    wait_until(lambda: set(states(job).values()) <= ENDED)
    return states(job)


class Study:
    """A study that has been run once in the plain way, and has had its job scripts written."""

    def __init__(
        self, program: Path, home: Path, words: list[str], shards: int, status: int
    ) -> None:
        self.reference, self.out = home / "whole", home / AWKWARD
        self.logs = self.out / "slurm/logs"
        built = Path(shutil.copy(program, home))
        run(built, *words, "--out", "whole", cwd=home, status=status)
        run(built, *words, "--out", AWKWARD, "--slurm", str(shards), cwd=home)
        built.write_text("The jobs must not mind a later build.")

    def submit(self, *options: str) -> tuple[str, str]:
        said = run("sh", self.out / "slurm/submit.sh", *options, cwd=self.reference)
        array, merge = re.findall(r"as job (\d+)", said)
        return array, merge

    def assert_same_bytes(self) -> None:
        for name in [*OUTPUTS, "manifest.json"]:
            assert (self.out / name).read_bytes() == (
                self.reference / name
            ).read_bytes(), name
        assert not list(self.out.parent.rglob("made")), (
            "a user's text was run as a command"
        )


def a_failed_index_is_resubmitted_alone(program: Path, home: Path) -> None:
    (home / "what if.toml").write_text(f"[{json.dumps(AWKWARD)}]\nservers = 2\n")
    label = f"label={AWKWARD} \\\n#SBATCH --array=1"
    words = ["--replications", "101", "--scenarios", "what if.toml", "--set", label]
    study = Study(program, home, [*words, "--suggest-warm-up"], shards=4, status=0)
    # A folder in the place of its journal makes one shard fail.
    obstacle = study.out / "journal/shard-3-of-4.bin"
    obstacle.mkdir()

    array, merge = study.submit("--cpus-per-task=3")
    assert outcome(array) == {
        "1": "COMPLETED",
        "2": "COMPLETED",
        "3": "FAILED",
        "4": "COMPLETED",
    }
    assert outcome(merge) == {"N/A": "FAILED"}
    assert "shard 3/4 is missing" in (study.logs / f"merge-{merge}.out").read_text()
    assert not (study.out / "summary.csv").exists()

    obstacle.rmdir()
    array, merge = study.submit("--array=3")
    assert outcome(array) == {"3": "COMPLETED"}
    assert "Shard 3/4 is done" in (study.logs / f"shard-3-{array}.out").read_text()
    assert outcome(merge) == {"N/A": "COMPLETED"}
    study.assert_same_bytes()


def the_merge_waits_for_every_submission(program: Path, home: Path) -> None:
    study = Study(program, home, ["--set", "unlucky=[2]"], shards=3, status=1)
    held, first_merge = study.submit("--array=1", "--hold")
    run("scancel", first_merge)
    array, merge = study.submit("--array=2-3")
    outcome(array)
    # Once a later job has run, the scheduler has passed the merge over.
    outcome(run("sbatch", "--parsable", "--output=/dev/null", "--wrap=true").strip())
    assert states(merge) == {"N/A": "PENDING"}

    run("scontrol", "release", held)
    assert outcome(merge) == {"N/A": "FAILED"}
    assert "replication 2 of" in (study.logs / f"merge-{merge}.out").read_text()
    study.assert_same_bytes()


def threads_come_from_the_allocation(program: Path, home: Path) -> None:
    study = Study(program, home, [], shards=1, status=0)
    (study.out / "slurm/bin" / program.name).write_text('#!/bin/sh\necho "$@"\n')
    for options, threads in [([], 1), (["--cpus-per-task=5"], 5), (["--exclusive"], 6)]:
        array, merge = study.submit(*options)
        outcome(merge)
        said = (study.logs / f"shard-1-{array}.out").read_text()
        assert said.endswith(f"--threads {threads} --shard 1/1\n"), said


def the_largest_array_is_accepted(program: Path, home: Path) -> None:
    script = Study(program, home, [], shards=1000, status=0).out / "slurm/shards.sbatch"
    run("sbatch", "--test-only", script)
    run("sbatch", "--test-only", "--array=1-1001", script, status=1)


def main() -> None:
    for check in [
        a_failed_index_is_resubmitted_alone,
        the_merge_waits_for_every_submission,
        threads_come_from_the_allocation,
        the_largest_array_is_accepted,
    ]:
        with tempfile.TemporaryDirectory() as home:
            check(Path(sys.argv[1]).resolve(), Path(home))
        print("ok", check.__name__)


if __name__ == "__main__":
    main()
