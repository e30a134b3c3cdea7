"""The search visits what it did before, unless a change says otherwise by updating signature.txt."""

import pathlib

import search_signature
from harness import engine

RECORDED = pathlib.Path(__file__).with_name("signature.txt").read_text()


def test_the_search_has_its_recorded_signature():
    assert search_signature.signature(str(engine())) == RECORDED


def test_a_small_change_to_exploration_changes_it():
    flags, commands = search_signature.CASES["small-batches"]
    plain = search_signature.hash_of_run(str(engine()), f"{flags} --verbose-move-stats", commands)
    changed = search_signature.hash_of_run(
        str(engine()), f"{flags} --verbose-move-stats --cpuct=1.75", commands
    )
    assert f"{plain} small-batches" in RECORDED
    assert changed != plain
