"""Draws ratios as an SVG: a row for each workload, on a logarithmic axis."""

import math
from html import escape
from itertools import cycle

WIDTH, LEFT, RIGHT, TOP, ROW = 720, 110, 24, 44, 28
STEPS = [step * 10.0**power for power in range(-3, 5) for step in (1, 2, 5)]

# The shapes differ as well as the colours, for those who see few colours.
MARKS = [
    '<circle r="6" fill="#0072b2"/>',
    '<rect x="-4" y="-4" width="8" height="8" fill="#d55e00"/>',
    '<path d="M0-6 6 0 0 6-6 0z" fill="#009e73"/>',
    '<path d="M0-6 6 5H-6z" fill="none" stroke="#222" stroke-width="1.5"/>',
    '<path d="M-5-5 5 5M5-5-5 5" stroke="#cc79a7" stroke-width="2"/>',
]


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def line(path: str, colour: str) -> str:
    return f'<path d="{path}" stroke="{colour}"/>'


def placed(mark: str, x: float, y: float) -> str:
    return f'<g transform="translate({x:.1f} {y})">{mark}</g>'


def draw(ratios: dict[str, dict[str, float]], caption: str) -> str:
    """`ratios` goes from a workload to an engine to its ratio."""
    values = [1.0, *(ratio for row in ratios.values() for ratio in row.values())]
    low = max(step for step in STEPS if step < min(values))
    high = min(step for step in STEPS if step > max(values))
    bottom = TOP + ROW * len(ratios)
    engines = list(dict.fromkeys(name for row in ratios.values() for name in row))
    marks = dict(zip(engines, cycle(MARKS)))

    def x_of(ratio: float) -> float:
        share = math.log(ratio / low) / math.log(high / low)
        return LEFT + share * (WIDTH - LEFT - RIGHT)

    parts = [text((LEFT + WIDTH - RIGHT) / 2, bottom + 40, caption)]
    for place, (name, mark) in enumerate(marks.items()):
        x = LEFT + 6 + 110 * place
        parts += [placed(mark, x, 22), text(x + 12, 26, name, "start")]
    for step in STEPS[STEPS.index(low) : STEPS.index(high) + 1]:
        colour = "#888" if step == 1 else "#e4e4e4"
        parts.append(line(f"M{x_of(step):.1f} {TOP}V{bottom}", colour))
        parts.append(text(x_of(step), bottom + 18, f"{step:g}"))
    for place, (workload, row) in enumerate(ratios.items()):
        y = TOP + ROW * place + ROW // 2
        parts.append(line(f"M{LEFT} {y}H{WIDTH - RIGHT}", "#f0f0f0"))
        parts.append(text(LEFT - 10, y + 4, workload, "end"))
        parts += [placed(marks[name], x_of(row[name]), y) for name in reversed(row)]
    body = "\n".join(parts)
    return f"""\
<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" viewBox="0 0 {WIDTH} {bottom + 54}"
  role="img" font-family="sans-serif" font-size="13" fill="#222">
<title>{escape(caption)}</title>
<rect width="100%" height="100%" fill="#fff"/>
{body}
</svg>
"""
