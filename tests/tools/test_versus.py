"""tools/versus.py, with scripted engines in place of ours and lc0."""

import re
import subprocess
import sys

import pytest
from harness import ROOT

ENGINE = """#!/bin/sh
while read -r command rest; do
    [ "$command" != go ] || printf '%s\\n' 'INFO' 'bestmove a2a3'
    [ "$command" != quit ] || exit
done
"""


def compare_searches(tmp_path, our_info, lc0_info, *flags):
    for name, info in (("ours", our_info), ("lc0", lc0_info)):
        (tmp_path / name).write_text(ENGINE.replace("INFO", info))
        (tmp_path / name).chmod(0o755)
    command = [sys.executable, ROOT / "tools" / "versus.py", "search", tmp_path / "ours", tmp_path / "lc0"]
    return subprocess.run([*command, "--rounds=1", *flags], capture_output=True, text=True)


def test_visits_to_known_positions_are_no_speed(tmp_path):
    many_visits = "info depth 9 nodes 900000 score cp 1 nps 300000 eps 0 pv a2a3"
    few_evaluations = "info depth 9 nodes 30 score cp 1 nps 10 eps 10 pv a2a3"
    done = compare_searches(tmp_path, many_visits, few_evaluations, "--at-least=1")
    assert re.fullmatch(r"ours 0/s, lc0 [1-9]\d*/s: 0.00x\n", done.stdout)
    assert done.returncode == 1


@pytest.mark.parametrize("lc0_info", ["info nodes 30 nps 10 pv a2a3", "info nodes 30 nps 0 eps 0 pv a2a3"])
def test_a_peer_without_a_count_of_evaluations_gives_no_ratio(tmp_path, lc0_info):
    done = compare_searches(tmp_path, "info nodes 30 nps 10 eps 10 pv a2a3", lc0_info)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "lc0 gave no figure\n")
