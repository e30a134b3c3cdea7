"""Includes point one way, as the table of docs/architecture.md draws them."""

import collections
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
    """The row of the table whose folder fits the path most closely."""
    rows = [
        (len(start), row) for row, starts in enumerate(LAYERS) for start in starts if path.startswith(start)
    ]
    return max(rows)[1]


def cycle_among(dependencies):
    try:
        graphlib.TopologicalSorter(dependencies).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def module_dependencies(files):
    """A module is a .c file and the header of the same name."""
    modules = collections.defaultdict(set)
    for path, headers in files.items():
        module = path.rpartition(".")[0]
        modules[module] |= {header.rpartition(".")[0] for header in headers} - {module}
    return modules


def test_no_file_includes_a_layer_above_it():
    pairs = [(path, header) for path, headers in includes().items() for header in headers]
    assert len(pairs) > 300
    assert [(path, header) for path, header in pairs if depth(header) < depth(path)] == []


def test_the_parts_of_the_search_are_layers_too():
    files = ["search/search.c", "time/manager.c", "graph/node.c", "params.h"]
    depths = [depth(f"src/mcts/{file}") for file in files]
    assert depths == sorted(set(depths))


def test_modules_form_no_cycle():
    assert cycle_among(module_dependencies(includes())) is None


def test_two_modules_that_use_each_other_are_a_cycle():
    assert cycle_among(module_dependencies({"a.c": ["a.h", "b.h"], "b.c": ["b.h", "a.h"]}))


def test_the_tests_mirror_the_source():
    layers = {path.name for path in (ROOT / "src").iterdir() if any(path.rglob("*.c"))}
    assert {name for name in layers if not list((ROOT / "tests" / name).rglob("test_*"))} == set()
