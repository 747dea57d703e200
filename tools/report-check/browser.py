"""Runs study programs, and opens their reports in the Chromium that is on PATH."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright


def study(program: Path, out: Path, *words: str, status: int = 0) -> Path:
    command = [str(program), *words, "--out", str(out)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == status, (
        f"{command} gave {done.returncode}:\n{done.stderr}"
    )
    return out / "report.html"


@contextmanager
def chromium() -> Iterator[Page]:
    """A page that is offline, in a browser that resolves no names."""
    path = shutil.which("chromium")
    assert path, "chromium is not on PATH"
    with sync_playwright() as playwright:
        flags = [
            "--disable-gpu",
            "--disable-lcd-text",
            "--disable-quic",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]
        browser = playwright.chromium.launch(executable_path=path, args=flags)
        page = browser.new_page(offline=True)
        page.set_default_timeout(180_000)
        yield page
        browser.close()
