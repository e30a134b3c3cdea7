"""Mates, and won endings. The random backend knows nothing that could help."""

import re
import sys

import pytest
from harness import ROOT, Host, best_moves, engine, run, shared, uci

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


QUIET = ["--backend=random", "--threads=1", "--hash=64"]


def final_scores(output):
    """For each search, the score of each line by its first move. A line without one has None."""
    searches = []
    for text in output.split("bestmove")[:-1]:
        lines = {}
        for line in re.findall(r"^info depth.*", text, re.M):
            lines = lines if re.search(" multipv (?!1 )", line) else {}
            score = re.search(r" score (\w+ -?\d+)", line)
            lines[line.split(" pv ")[1].split()[0]] = score and score[1]
        searches.append(lines)
    return searches


@pytest.mark.parametrize("limit", ["nodes 3000", "depth 3", "mate 1", "wtime 99000 btime 99000"])
def test_each_line_has_its_own_score_after_a_mate(limit):
    output = uci(f"position fen 6k1/5ppp/8/8/8/8/1R6/R3K3 w - - 0 1; go {limit}", *QUIET, "--multipv=4", "-v")
    scores = final_scores(output)[0]
    assert scores["a1a8"] == scores["b2b8"] == "mate 1" and len(scores) == 4 and all(scores.values())
    assert all(re.search(rf"string {move} .* N: +[1-9]", output) for move in scores)


def test_line_without_a_visit_has_no_score():
    scores = list(final_scores(uci("go nodes 1", *QUIET, "--multipv=20"))[0].values())
    assert scores[0] and scores[1:] == [None] * 19
    assert all(final_scores(uci("go nodes 200", *QUIET, "--multipv=20"))[0].values())


def test_mate_keeps_its_line_through_steps_back_and_a_file(tmp_path):
    start = "position fen rn3r2/pbppq1p1/1p2pN2/8/3P1kNP/3B2P1/PPP2P2/R3K2R b KQ - 0 15"
    flags = [*QUIET, f"--graph-file={tmp_path}/graph"]
    output = uci(f"{start} moves f4f3; go nodes 900; {start}; go nodes 2; setoption name SaveGraph", *flags)
    output += uci(f"setoption name LoadGraph; {start}; go nodes 2", *flags)
    assert [list(lines.values()) for lines in final_scores(output)] == [["mate 2"], ["mate -2"], ["mate -2"]]


def test_mate_gets_its_line_back_in_a_full_graph():
    start = "position fen 8/8/8/8/8/4K3/R7/5k2 w - - 0 1"
    elsewhere = "position startpos; go nodes 60000"
    output = uci(f"{start}; go mate 4; {elsewhere}; {start}; go nodes 2", *QUIET, "--hash=1")
    assert list(final_scores(output)[-1].values()) == ["mate 4"]


def test_lost_position_tries_every_move_before_a_proven_loss():
    fen = "2rr3k/pp3pp1/1nnqbNQp/3pN3/2pP4/2P5/PPB4P/R4RK1 b - - 1 1"
    output = uci(
        f"position fen {fen}; go nodes 400", "--weights=<built in>", "--threads=1", "-o", "precision=fp32"
    )
    assert list(final_scores(output)[0].values()) == ["mate -1"]


@pytest.mark.parametrize("limit", ["wtime 99000 btime 99000", "depth 2", "mate 1"])
def test_only_move_has_the_score_after_it(limit):
    output = uci(f"position fen 8/8/8/3k4/8/8/3q4/3K4 w - - 0 1; go {limit}", *QUIET)
    assert final_scores(output) == [{"d1d2": "cp 0"}]


@pytest.mark.parametrize("counter", [100, 101, 140])
def test_winner_resets_the_counter_past_the_limit(counter):
    """The search before leaves its visits, and its mates, on the moves that would allow a claim."""
    start = f"position fen k7/8/2K5/8/8/8/7P/7Q w - - {counter} 120"
    output = uci(f"{start}; go nodes 3000 searchmoves c6b6 c6c7; go nodes 4000", *QUIET, "--multipv=500")
    scores = final_scores(output)[1]
    assert best_moves(output)[1] in ("h2h3", "h2h4")
    assert {score for move, score in scores.items() if not move.startswith("h2")} == {"cp 0"}


def test_moves_are_ranked_past_the_limit():
    output = uci("position fen k7/8/2K5/8/8/8/8/7R w - - 120 120; go nodes 3000", *QUIET)
    assert best_moves(output)[0] in ("c6b6", "c6c7") and " score mate" not in output
    output = uci("position fen 1k6/8/1K6/8/8/8/8/3R4 b - - 120 120; go nodes 300", *QUIET)
    assert best_moves(output) == ["b8c8"]


def test_play_past_the_limit_proves_nothing_before_it():
    start = "position fen 1k6/8/1K6/8/8/8/8/7R b - - 99 90"
    output = uci(
        f"{start}; go nodes 1; {start} moves b8a8; go nodes 9; {start}; go nodes 99", *QUIET, "--multipv=2"
    )
    assert final_scores(output)[1]["h1h8"] == "mate 1" and set(final_scores(output)[2].values()) == {"cp 0"}


@pytest.mark.unsanitized
def test_proof_holds_only_for_counters_that_leave_it_room():
    position = "position fen 8/8/7R/k7/8/8/8/2K5 w - - {} 80"
    searches = [(72, 20000000), (79, 3000), (72, 2)]
    commands = "; ".join(f"{position.format(counter)}; go nodes {nodes}" for counter, nodes in searches)
    output = uci(commands, *QUIET, "--backend=trivial")
    first, late, again = (next(iter(lines.values())) for lines in final_scores(output))
    assert first.startswith("mate ") and again == first and re.fullmatch(r"cp \d{1,3}", late)


@pytest.mark.parametrize("counter, least, most", [(0, 900, 1000), (90, 0, 100), (95, 0, 100)])
def test_rules_of_thumb_respect_the_counter(counter, least, most):
    output = uci(f"position fen 8/8/8/4k3/8/8/8/R3K3 w - - {counter} 120; go nodes 300", *QUIET, "--show-wdl")
    assert least <= int(re.findall(r" wdl (\d+)", output)[-1]) <= most


def test_move_that_hangs_the_last_piece_is_a_draw():
    output = uci("position fen 8/8/8/4k3/R7/8/8/4K3 w - - 0 1; go nodes 2 searchmoves a4e4", *QUIET)
    assert final_scores(output) == [{"a4e4": "cp 0"}]


@pytest.mark.parametrize(
    "position, limit",
    [
        ("8/8/8/5K1k/7P/8/8/8 b - - 0 50", "depth 30"),
        ("6k1/6p1/8/7Q/8/8/qr6/7K w - - 0 1", "depth 8"),
        ("8/8/k7/p1p1p1p1/P1P1P1P1/8/8/K7 w - - 0 1", "depth 9"),
        ("8/8/8/4k3/8/8/8/R3K3 w - - 96 120", "depth 60"),
        ("8/8/8/4k3/8/8/8/R3K3 w - - 0 1", "mate 3"),
        ("8/8/8/4k3/8/8/8/R3K3 w - - 0 1", "btime 500"),
    ],
)
def test_finite_search_ends(position, limit):
    with Host("--backend=trivial", "--threads=1", "--hash=64") as host:
        assert " pv " in host.ask(f"position fen {position}; go {limit}", "bestmove")
