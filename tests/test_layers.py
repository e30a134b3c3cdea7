"""Includes point one way, as the table of docs/architecture.md draws them."""

import graphlib
import re

from harness import ROOT

ROWS = re.findall(r"^\| (`(?:src|libs)/.*?) \|", (ROOT / "docs" / "architecture.md").read_text(), re.M)
LAYERS = [tuple(re.findall(r"`(.*?)`", row)) for row in ROWS]


def includes():
    """For each of our C files, those that it includes. Generated headers are not in the tree."""
    paths = [path for folder in ("src", "libs") for path in (ROOT / folder).rglob("*.[ch]")]
    found = {}
    for path in paths:
        names = re.findall(r'^#include "(.*)"', path.read_text(), re.M)
        places = [folder / name for name in names for folder in (path.parent, ROOT / "src", ROOT / "libs")]
        found[str(path.relative_to(ROOT))] = [str(p.relative_to(ROOT)) for p in places if p.exists()]
    return found


def depth(path):
    (layer,) = (number for number, starts in enumerate(LAYERS) if path.startswith(starts))
    return layer


def test_no_file_includes_a_layer_above_it():
    pairs = [(path, header) for path, headers in includes().items() for header in headers]
    assert len(pairs) > 300
    assert [(path, header) for path, header in pairs if depth(header) < depth(path)] == []


def test_includes_form_no_cycle():
    files = includes()
    assert set(graphlib.TopologicalSorter(files).static_order()) >= set(files)
