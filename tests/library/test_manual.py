"""The Python examples of docs/library.md, one after another. tests/packaging builds the one in C."""

import re
import xml.etree.ElementTree

import pytest
from harness import ROOT, TOWER, TRANSFORMER
from manual import examples_in


@pytest.mark.unsanitized
def test_the_examples_run(leeward, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "maia-1900.pb.gz").symlink_to(TOWER)
    (tmp_path / "transformer.pb.gz").symlink_to(TRANSFORMER)
    (tmp_path / "games.pgn").symlink_to(ROOT / "tests" / "data" / "games" / "lasker-thomas.pgn")
    names = {}
    for example in examples_in("library.md", "python"):
        exec(example, names)
    assert "a1a6 2 ['a1a6', " in capsys.readouterr().out
    assert "Lasker" in (tmp_path / "games.html").read_text()
    heat_map = (tmp_path / "attention.svg").read_text()
    xml.etree.ElementTree.fromstring(heat_map)
    assert len(set(re.findall(r'opacity="([\d.]+)"', heat_map))) > 5
