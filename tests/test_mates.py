"""`go mate`, by the exhaustive search. The random backend knows nothing that could help."""

import re

import pytest
from harness import shared, uci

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


@pytest.mark.long
def test_suite_up_to_mate_in_4():
    lines = shared("third-party/suites/mates2000.epd").read_text().splitlines()
    problems = [
        (" ".join(line.split()[:4]) + " 0 1", int(re.search(r"bm #(-?\d+)", line)[1])) for line in lines
    ]
    short = [(fen, moves) for fen, moves in problems if 0 < moves <= 4]
    assert len(short) > 30 and [(fen, solve(fen, f"mate {moves} nodes 1")) for fen, moves in short] == short
