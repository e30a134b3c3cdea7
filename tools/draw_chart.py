#!/usr/bin/env python3
"""Draws docs/speed.svg from the first table of docs/performance.md."""

import pathlib
import re

DOCS = pathlib.Path(__file__).resolve().parent.parent / "docs"
COLORS = {"lc0": "#8c8c8c", "fp32": "#7fb2dd", "auto": "#1f6fb2", "int8": "#123f66"}
PIXELS_PER_RATIO, LEFT, ROW = 105, 210, 22


def draw(page: str) -> str:
    rows = re.findall(r"^\| `?([\w -]+)`? \| `(\w+)` \|.*?\*\*([\d.]+)x\*\*", page, re.M)
    parts = [
        '<text x="12" y="24" font-weight="bold">Evaluations per second on one core, relative to lc0</text>'
    ]
    y = 26
    for net in dict.fromkeys(name for name, _, _ in rows):
        y += 14
        parts.append(f'<text x="12" y="{y + 14}" font-weight="bold">{net}</text>')
        for precision, ratio in [("lc0", "1.0"), *((p, r) for name, p, r in rows if name == net)]:
            width = round(float(ratio) * PIXELS_PER_RATIO)
            label = precision if precision == "lc0" else f"Leeward {precision}"
            parts.append(f'<text x="{LEFT - 8}" y="{y + 14}" text-anchor="end">{label}</text>')
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{width}" height="18" fill="{COLORS[precision]}"/>')
            parts.append(f'<text x="{LEFT + width + 6}" y="{y + 14}">{ratio}x</text>')
            y += ROW
    font = 'font-family="sans-serif" font-size="13"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{y + 12}" {font}>'
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "speed.svg").write_text(draw((DOCS / "performance.md").read_text()))
