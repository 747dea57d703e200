"""Remakes docs/report.png from the report of the README's study."""

import sys
from pathlib import Path

from browser import chromium

# An excerpt, so that the first comparisons and the first plots fit one picture.
EXCERPT = """() => {
    const rest = '#comparisons tbody:nth-of-type(n + 5), #series ~ *, #series, footer';
    document.querySelectorAll(rest).forEach(it => it.remove());
}"""


def main() -> None:
    with chromium() as page:
        page.set_viewport_size({"width": 1280, "height": 600})
        page.goto(Path(sys.argv[1]).resolve().as_uri())
        page.evaluate(EXCERPT)
        page.screenshot(
            path=Path(__file__).parents[2] / "docs/report.png", full_page=True
        )


if __name__ == "__main__":
    main()
