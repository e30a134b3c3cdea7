#!/usr/bin/env python3
"""Draws docs/speed.svg from the bold ratios in the first table of docs/performance.md."""

import pathlib
import re

DOCS = pathlib.Path(__file__).resolve().parent.parent / "docs"
TITLE = "Evaluations per second on one core, relative to lc0, in Leeward's default precision"
LC0_COLOR, OUR_COLOR = "#8c8c8c", "#1f6fb2"
WIDTH, BARS_LEFT, LONGEST_BAR, ROW_HEIGHT = 700, 250, 390, 22  # In pixels.


def draw(page: str) -> str:
    """A group of bars for each net: lc0's, and then ours on each processor."""
    rows = re.findall(r"^\| `?([\w -]+)`? \| ([\w ]+) \|.*?\*\*([\d.]+)x\*\*", page, re.M)
    pixels_per_ratio = LONGEST_BAR / max(float(ratio) for _, _, ratio in rows)
    parts = [f'<text x="12" y="24" font-weight="bold">{TITLE}</text>']
    y = 26
    for net in dict.fromkeys(name for name, _, _ in rows):
        y += 14
        parts.append(f'<text x="12" y="{y + 14}" font-weight="bold">{net}</text>')
        ours = [(f"Leeward on {cpu}", ratio, OUR_COLOR) for name, cpu, ratio in rows if name == net]
        for label, ratio, color in [("lc0", "1.0", LC0_COLOR), *ours]:
            length = round(float(ratio) * pixels_per_ratio)
            parts.append(f'<text x="{BARS_LEFT - 8}" y="{y + 14}" text-anchor="end">{label}</text>')
            parts.append(f'<rect x="{BARS_LEFT}" y="{y}" width="{length}" height="18" fill="{color}"/>')
            parts.append(f'<text x="{BARS_LEFT + length + 6}" y="{y + 14}">{ratio}x</text>')
            y += ROW_HEIGHT
    font = 'font-family="sans-serif" font-size="13"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 12}" {font}>'
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "speed.svg").write_text(draw((DOCS / "performance.md").read_text()))
