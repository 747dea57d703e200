"""Opens a timeline in Perfetto's own viewer, and compares it with the CSV log of its run.

usage: timeline.py VIEWER FOLDER [--unit SECONDS] [--screenshot FILE]

VIEWER is a built copy of Perfetto's web interface. FOLDER has `timeline.json` and
`events.csv`, with no filter. It needs Playwright, and Chromium on PATH.
"""

import argparse
import csv
import functools
import shutil
import threading
from collections import Counter
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

ENGINE = "[...(window.globals?.engines.values() ?? [])][0]"
QUERY = f"""async sql => {{
    const result = await {ENGINE}.query(sql);
    const rows = [];
    for (const it = result.iter({{}}); it.valid(); it.next()) {{
        const cells = result.columns().map(name => it.get(name));
        rows.push(cells.map(cell => typeof cell === 'bigint' ? Number(cell) : cell));
    }}
    return rows;
}}"""

Rows = Counter[tuple[Any, ...]]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def query(page: Page, sql: str) -> Rows:
    return Counter(tuple(row) for row in page.evaluate(QUERY, sql))


def expected(log: Path, unit: float) -> dict[str, Rows]:
    """The finished slices and the counters that the log implies, in nanoseconds."""
    kinds = ("process", "wait", "grant", "counter")
    rows: dict[str, Rows] = {kind: Counter() for kind in kinds}
    begun: dict[tuple[str, str], tuple[str, int]] = {}
    with log.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            now, kind = int(float(row["time"]) * (unit * 1e9) + 0.5), row["kind"]
            process, hold = row["process_id"], f"{row['id']} {row['subject_id']}"
            if kind == "counter":
                name = f"{row['subject'] or 'model'} {row['name']}"
                rows["counter"][name, now, float(row["value"])] += 1
            elif kind == "spawn":
                begun["process", process] = (row["process"], now)
            elif kind == "grant":
                begun["grant", hold] = (row["process"], now)
            elif kind == "wait":
                begun["wait", process] = (f"waits for {row['text']}", now)
            ended = {
                "end": ("process", process),
                "resume": ("wait", process),
                "release": ("grant", hold),
                "evict": ("grant", hold),
            }.get(kind)
            if ended and ended in begun:
                name, start = begun.pop(ended)
                if ended[0] != "wait" or now > start:
                    rows[ended[0]][name, start, now - start] += 1
    return rows


def compare(page: Page, folder: Path, unit: float) -> None:
    complaints = query(
        page,
        "select name, value from stats where value > 0 and severity != 'info'",
    )
    assert not complaints, complaints
    assert not query(page, "select name from slice where dur < 0")
    for category, rows in expected(folder / "events.csv", unit).items():
        if category == "counter":
            sql = (
                "select name, ts, value from counter"
                " join counter_track on track_id = counter_track.id"
            )
        else:
            sql = (
                f"select name, ts, dur from slice where category = '{category}'"
                " and extract_arg(arg_set_id, 'args.unfinished') is null"
            )
        found = query(page, sql)
        assert rows and found == rows, (category, found - rows, rows - found)
        print(f"{rows.total()} of the kind {category} agree")
    depths = query(page, "select distinct depth from slice where category = 'wait'")
    assert set(depths) == {(1,)}, depths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("viewer", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--unit", type=float, default=1.0)
    parser.add_argument("--screenshot", type=Path)
    given = parser.parse_args()
    handler = functools.partial(QuietHandler, directory=str(given.viewer))
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), handler) as server,
        sync_playwright() as playwright,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        home = f"127.0.0.1:{server.server_port}"
        # The viewer would also call on Google, and on a local trace processor.
        rules = f"MAP viewer.localhost {home}, MAP * ~NOTFOUND"
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--disable-gpu", "--disable-quic", f"--host-resolver-rules={rules}"],
        )
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(120_000)
        page.route(
            lambda url: not url.startswith("http://viewer.localhost/"),
            lambda route: route.abort(),
        )
        page.add_init_script("localStorage.setItem('cookieAck', 'true')")
        page.goto("http://viewer.localhost/")
        page.set_input_files("input.trace_file", given.folder / "timeline.json")
        page.wait_for_selector(".track-group-panel")
        compare(page, given.folder, given.unit)
        if given.screenshot:
            page.click("button[title='Expand all']")
            page.wait_for_timeout(5_000)
            page.screenshot(path=given.screenshot)
        browser.close()
        server.shutdown()


if __name__ == "__main__":
    main()
