"""Checks reports as a browser shows them. The argument is Cargo's target/debug."""

import csv
import json
import re
import sys
import tempfile
from pathlib import Path

from browser import chromium, study
from playwright.sync_api import Locator, Page

LARGEST = 5_000_000
MARKUP = "</svg></title></style><script>alert(1)</script><img src=x onerror=alert(2)>\"'&amp;<!--"
CROWDED_AXES = """() => [...document.querySelectorAll('.axis, g.x')].filter(axis => {
    const boxes = [...axis.querySelectorAll('text:not([dy="33"])')]
        .map(it => it.getBoundingClientRect());
    return boxes.some((it, index) => index > 0 && it.left < boxes[index - 1].right);
}).map(it => it.textContent)"""


class Bench:
    def __init__(self, page: Page, programs: Path, home: Path) -> None:
        self.page, self.programs, self.home = page, programs, home
        self.out = home
        self.events: list[str] = []
        page.on("console", lambda it: self.events.append(f"console: {it.text}"))
        page.on("pageerror", lambda it: self.events.append(f"error: {it}"))
        page.on("dialog", lambda it: self.events.append(f"dialog: {it.message}"))
        page.on("request", lambda it: self.events.append(it.url))

    def open(self, *words: str, program: str = "report-check", status: int = 0) -> Page:
        """Runs a study, and checks what must hold of every report."""
        self.out, page = Path(tempfile.mkdtemp(dir=self.home)), self.page
        report = study(self.programs / program, self.out, *words, status=status)
        assert report.stat().st_size < LARGEST, report.stat().st_size
        self.events.clear()
        page.goto(report.as_uri())
        page.evaluate(
            "document.querySelectorAll('details').forEach(it => it.open = true)"
        )
        for width in [390, 1280]:
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert not (crowded := page.evaluate(CROWDED_AXES)), crowded
        assert page.locator("script, img, [onerror], a:not([href^='#'])").count() == 0
        assert page.locator("footer").is_visible()
        assert not re.search(r"NaN|\binf\b", report.read_text(encoding="utf-8"))
        assert self.events == [report.as_uri()], self.events
        return page

    def rows(self, file: str, measure: str) -> list[dict[str, str]]:
        with (self.out / file).open(encoding="utf-8", newline="") as lines:
            return [it for it in csv.DictReader(lines) if it["measure"] == measure]


def text(element: Locator) -> str:
    return " ".join(element.inner_text().split())


def read_off(
    labels: Locator, mark: Locator, side: float = 0.5, upright: bool = False
) -> float:
    """The value that a reader would give a part of a mark, from the labels of an axis."""
    start, size = ("y", "height") if upright else ("x", "width")
    place = f"""(it, side) => {{
        const box = it.getBBox(), at = box.{start} + side * box.{size};
        return new DOMPoint(at, at).matrixTransform(it.getScreenCTM()).{start};
    }}"""
    ends = [labels.first, labels.last]
    first, last = (float(it.evaluate(place, 0.5)) for it in ends)
    low, high = (float((it.text_content() or "").replace("−", "-")) for it in ends)
    return low + (high - low) * (float(mark.evaluate(place, side)) - first) / (
        last - first
    )


def assert_painted(plot: Locator, marks: str) -> None:
    """Taking the marks away must change what is on the screen."""
    before = plot.screenshot()
    plot.locator(marks).evaluate_all(
        "all => all.forEach(it => it.style.display = 'none')"
    )
    assert plot.screenshot() != before, marks


def intervals_lie_where_the_files_say(bench: Bench) -> None:
    words = ["--sweep", "non_trauma_treatment_units=1,2", "--replications", "20"]
    page = bench.open(*words, program="examples/clinic")
    name = page.get_by_text("non_trauma_time", exact=True)
    group = page.locator("#comparisons tbody", has=name)
    rows = group.locator("tr:not(.head)")
    for column, file in enumerate(["summary.csv", "differences.csv"]):
        labels = group.locator(".axis").nth(column).locator("text")
        expected = bench.rows(file, "non_trauma_time")
        assert len(expected) == 2 - column
        for index, row in enumerate(expected, start=column):
            plot = rows.nth(index).locator(".plot").nth(column)
            for field, mark, side in [
                ("mean", "circle", 0.5),
                ("low", ".bar", 0),
                ("high", ".bar", 1),
            ]:
                assert (
                    abs(read_off(labels, plot.locator(mark), side) - float(row[field]))
                    < 1
                )
            shown = text(rows.nth(index).locator(".mean").nth(column)).replace("−", "-")
            assert float(shown) == round(
                float(row["mean"]), len(shown.partition(".")[2])
            )
    assert group.locator("tr.clear").count() == 1
    assert "triage_wait" in text(page.locator("#measures"))
    assert page.locator("aside").count() == 0
    assert_painted(group, ".bar")
    assert_painted(group, "circle")
    assert_painted(page.locator("#histograms figure").first, "path")
    assert_painted(page.locator("#series figure").first, "path")


def charts_show_what_the_model_did(bench: Bench) -> None:
    page = bench.open(
        "--set", "climb=200", "--run-length", "1000", "--suggest-warm-up=gauge"
    )
    across, upright = "g.x text:not([dy='33'])", "g.y text"
    # Four fifths of the readings lie evenly from 9 to 11, and the rest from about 0 to 10.
    figure = page.locator("#histograms figure")
    assert (
        abs(read_off(figure.locator(upright), figure.locator("path"), 0, True) - 42) < 2
    )
    assert "below 0" in text(figure)
    figure = page.locator("#series figure")
    assert (
        abs(read_off(figure.locator(upright), figure.locator("path"), 0, True) - 10.5)
        < 0.5
    )
    assert abs(read_off(figure.locator(across), figure.locator("path"), 1) - 1000) < 3
    assert page.locator("#warm-up figure").count() == 2
    for figure in page.locator("#warm-up figure").all():
        assert (
            abs(read_off(figure.locator(across), figure.locator(".cut"), 1) - 200) <= 30
        )
        assert_painted(figure, ".line")
    assert page.locator("#short-warm-up").is_visible()


def trouble_is_on_the_first_screen(bench: Bench) -> None:
    words = ["--precision", "gauge=0.0001%", "--max-replications", "12"]
    page = bench.open("--sweep", "fails_every=0,5,1", *words, status=1)
    assert "14 of 36 replications failed" in text(page.locator("#failures"))
    assert "--rerun=fails_every=5:10" in text(page.locator("#failures"))
    assert "3 intervals fell short" in text(page.locator("#missed"))
    assert page.locator("#failures").evaluate("it => it.offsetTop") < 400
    assert "fails_every=1 failed" in text(page.locator("#comparisons"))
    assert bench.open("--precision", "gauge=5%").locator("#reached").is_visible()
    page = bench.open("--batches", "20", "--set", "climb=100", "--suggest-warm-up")
    assert "gauge" in text(page.locator("#correlated"))
    assert "gauge" in text(page.locator("#unsettled"))
    page = bench.open("--sweep", "copies=0,1")
    assert "copies=0 not recorded" in text(page.locator("#comparisons"))
    assert "No measures" in text(
        bench.open("--set", "fails_every=1", status=1).locator("main")
    )


def the_undefined_is_not_drawn(bench: Bench) -> None:
    page = bench.open("--sweep", "silent_until=0,50,500")
    rows = page.locator("#comparisons tbody").first.locator("tr:not(.head)")
    assert [it.locator("circle").count() for it in rows.all()] == [1, 2, 0]
    assert text(rows.last).count("undefined") == 2
    for figure in [page.locator("#histograms figure"), page.locator("#series figure")]:
        assert figure.locator("path").count() == 2
        assert "silent_until=500 no values" in text(figure)
    labels = figure.locator("g.x text:not([dy='33'])")
    assert abs(read_off(labels, figure.locator("path").last, 0) - 50) < 1
    page = bench.open("--replications", "1")
    assert page.locator("#one-run").is_visible()
    assert page.locator(".bar").count() == 0 < page.locator("circle").count()


def names_stay_text(bench: Bench) -> None:
    file = bench.home / "scenarios.toml"
    file.write_text(
        f"[{json.dumps(MARKUP)}]\nfails_every = 4\n[{'W' * 3000}]\nplateau = 3\n"
    )
    words = ["--set", f"label={MARKUP}", "--scenarios", str(file), "--suggest-warm-up"]
    page = bench.open(
        *words, "--precision", f"{MARKUP}=1e-9", "--max-replications=5", status=1
    )
    for part in [
        "failures",
        "missed",
        "comparisons",
        "histograms",
        "series",
        "warm-up",
        "study",
    ]:
        assert MARKUP in text(page.locator(f"#{part}")), part
    assert MARKUP in (
        page.locator("svg[role=img]").first.get_attribute("aria-label") or ""
    )
    assert "<b>for testing</b> reports & plots" in text(page.locator(".about"))


def extreme_values_have_axes(bench: Bench) -> None:
    for plateaus, noise in [
        ("-1.7e308,1.7e308,1e-300", 1e150),
        ("0,5e-324,-1e-310", 0),
        ("1e12,1000000000000.01", 0.01),
    ]:
        first = plateaus.split(",")[0]
        words = ["--set", f"plateau={first}", "--sweep", f"plateau={plateaus}"]
        page = bench.open(*words, "--set", f"noise={noise}", "--suggest-warm-up")
        assert_painted(page.locator("#comparisons tbody").first, "circle")


def a_curve_follows_its_parameter(bench: Bench) -> None:
    page = bench.open("--sweep", "plateau=2..18:4", "--sweep", "noise=0..0.02:0.01")
    figure = page.locator(".overview figure", has_text="by plateau").first
    across, upright = (
        figure.locator("g.x text:not([dy='33'])"),
        figure.locator("g.y text"),
    )
    for side, value in [(0, 2), (1, 18)]:
        assert abs(read_off(across, figure.locator(".line"), side) - value) < 0.2
        assert (
            abs(read_off(upright, figure.locator(".line"), 1 - side, True) - value)
            < 0.5
        )

    design = bench.home / "design.csv"
    rows = [f'{it},"{MARKUP.replace(chr(34), chr(34) * 2)}"' for it in range(40)]
    design.write_text("\n".join(["plateau,label", *rows]))
    page = bench.open("--scenarios", str(design), "--replications=2")
    assert f"row40 label={MARKUP} plateau=39" in text(page.locator("#comparisons"))
    page.set_viewport_size({"width": 1200, "height": 900})
    card = page.locator("#comparisons .card")
    assert card.evaluate("it => it.scrollWidth <= it.clientWidth")


def large_studies_stay_small(bench: Bench) -> None:
    plateaus = ",".join(str(it / 50) for it in range(900))
    page = bench.open(
        "--sweep", f"plateau={plateaus}", "--replications=2", "--run-length=5"
    )
    assert "by plateau, in 900 scenarios" in text(page.locator("#comparisons"))
    assert "plateau=17.98" in text(page.locator("#comparisons"))
    assert_painted(page.locator(".overview figure").first, ".dots")
    words = ["--set", "copies=320", "--set", f"label={'<' * 200}", "--replications=2"]
    page = bench.open(
        *words,
        "--sweep",
        f"plateau={','.join(map(str, range(1, 31)))}",
        "--run-length=5",
    )
    assert "Not shown" in text(page.locator("#comparisons"))
    bench.open("--set", "bins=100000", "--run-length=20000", "--replications=2")


def main() -> None:
    with tempfile.TemporaryDirectory() as home, chromium() as page:
        bench = Bench(page, Path(sys.argv[1]), Path(home))
        for check in [
            intervals_lie_where_the_files_say,
            charts_show_what_the_model_did,
            trouble_is_on_the_first_screen,
            the_undefined_is_not_drawn,
            names_stay_text,
            extreme_values_have_axes,
            a_curve_follows_its_parameter,
            large_studies_stay_small,
        ]:
            check(bench)
            print("ok", check.__name__)


if __name__ == "__main__":
    main()
