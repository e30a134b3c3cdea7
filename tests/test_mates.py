"""Mates, and won endings. The random backend knows nothing that could help."""

import re
import sys

import pytest
from harness import ROOT, engine, run, shared, uci

import chess


def solve(fen, limit):
    """The mate's length, after checking that its PV ends in mate; or None."""
    output = uci(f"position fen {fen}; go {limit}", "--backend=random", "--threads=2", "--hash=8")
    found = re.search(r" score mate (\d+) .* pv (.*)\nbestmove", output)
    if found:
        board = chess.Board(fen)
        for move in found[2].split():
            board.push_uci(move)
        assert board.is_checkmate() and len(board.move_stack) == 2 * int(found[1]) - 1
    return found and int(found[1])


@pytest.mark.threads
def test_shortest_mate_is_found_with_its_line():
    assert solve("k7/8/2K5/8/8/8/8/7R w - - 0 1", "mate 9") == 2
    assert (
        solve("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", "mate 2 nodes 1") == 2
    )  # It starts by giving up the rook.


def test_fifty_move_rule_and_searchmoves_are_respected():
    assert solve("k7/8/2K5/8/8/8/8/7R w - - 97 90", "mate 2 nodes 1") == 2
    assert solve("k7/8/2K5/8/8/8/8/7R w - - 98 90", "mate 2 nodes 1") is None
    assert solve("k7/8/2K5/8/8/8/8/7R w - - 0 1", "mate 2 nodes 1 searchmoves h1a1") is None


def test_ordinary_search_shortens_the_mate_that_it_has_proven():
    assert solve("8/8/8/8/8/4K3/R7/5k2 w - - 0 1", "nodes 300000") == 4


def test_one_node_is_the_nets_own_move():
    fen = "6k1/5ppp/8/8/8/8/PPP2PPP/3R2K1 w - - 0 1"
    assert solve(fen, "nodes 1") is None and solve(fen, "nodes 2") == 1


@pytest.mark.unsanitized
@pytest.mark.parametrize("men", ["KQk", "KRk"])
def test_bare_king_is_mated_without_a_net(men):
    player = f"{engine()} --backend=random --threads=1 --hash=8"
    arguments = ["endings", men, player, "--games=3", f"--defender={player}"]
    assert run(ROOT / "tools" / "suite.py", *arguments, program=sys.executable).stdout.startswith("3 of 3")


@pytest.mark.long
def test_suite_up_to_mate_in_4():
    lines = shared("third-party/suites/mates2000.epd").read_text().splitlines()
    problems = [
        (" ".join(line.split()[:4]) + " 0 1", int(re.search(r"bm #(-?\d+)", line)[1])) for line in lines
    ]
    short = [(fen, moves) for fen, moves in problems if 0 < moves <= 4]
    assert len(short) > 30 and [(fen, solve(fen, f"mate {moves} nodes 1")) for fen, moves in short] == short
