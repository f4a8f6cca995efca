"""Draw docs/images/ablation.svg from the ablation table in docs/benchmarks.md.

python benchmarks/chart.py
"""

import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
SERIES = (("LoCoMo", "#0f766e"), ("Chat", "#d97706"))
LEFT, WIDTH, ROW, TOP = 230, 440, 34, 64


def rows():
    section = (DOCS / "benchmarks.md").read_text("utf-8").partition("## What each part adds")[2].partition("\n## ")[0]
    return re.findall(r"^\| ([^|:]+)[^|]*\| (\d\.\d+) \| (\d\.\d+) \|", section, re.M)


def text(x, y, words, more=""):
    return f'<text x="{x:.0f}" y="{y:.0f}" {more}>{escape(words.strip())}</text>'


def shapes(table):
    yield text(16, 24, "Share of the labelled evidence within 1,000 tokens", 'font-size="15" font-weight="600"')
    for at, (name, colour) in enumerate(SERIES):
        yield f'<rect x="{LEFT + at * 100}" y="38" width="12" height="12" fill="{colour}"/>'
        yield text(LEFT + at * 100 + 18, 49, name)
    for number, (name, *values) in enumerate(table):
        y = TOP + number * ROW
        yield text(LEFT - 10, y + 17, name, 'text-anchor="end"')
        for at, (value, (_, colour)) in enumerate(zip(values, SERIES, strict=True)):
            length = float(value) * WIDTH
            yield f'<rect x="{LEFT}" y="{y + at * 13}" width="{length:.0f}" height="12" fill="{colour}"/>'
            yield text(LEFT + length + 6, y + at * 13 + 10, value, 'font-size="11"')


if __name__ == "__main__":
    table = rows()
    size = f'width="{LEFT + WIDTH + 20}" height="{TOP + len(table) * ROW + 8}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="#1f2937">'
    lines = [head, f'<rect {size} fill="#fff"/>', *shapes(table), "</svg>\n"]
    (DOCS / "images/ablation.svg").write_text("\n".join(lines), "utf-8")
