"""What a review finds."""

import math
import re
import statistics

import chess.engine
import chess.pgn
import pytest
import review_puzzles
from games import LASKER, REAL, grade, nodes_by_move, read_games, remark, review, sample, white_score
from harness import TOWER, evaluate, run, shared, syzygy_tables

pytestmark = pytest.mark.unsanitized


def reviewed(text, *flags, nodes=200):
    (game,) = read_games(review(text, *REAL, f"--nodes={nodes}", *flags))
    return game


def test_a_sacrifice_is_judged_by_what_came_of_it():
    moves = nodes_by_move(reviewed(LASKER.read_text()))
    assert moves["11.Qxh7+"].nags == {chess.pgn.NAG_BRILLIANT_MOVE}
    assert moves["10...Qe7"].nags == {chess.pgn.NAG_BLUNDER}
    assert moves["10...Qe7"].eval().white() == chess.engine.Mate(7)
    assert moves["17...Kg1"].eval().white() == chess.engine.Mate(1)
    # A forced move, a recapture and a mate in one earn nothing.
    assert [grade(moves[name]) for name in ("11...Kxh7", "5...Bxf6", "18.Kd2#")] == ["none"] * 3
    better = moves["10...Qe7"].parent.variations[1]
    assert f"{better.san()} was best." in remark(moves["10...Qe7"]) and better.next()


def lichess_accuracy(scores, player):
    """`scores` are White's, from the first position on."""
    size = min(max((len(scores) - 1) // 10, 2), 8)
    windows = [scores[:size]] * (size - 2) + [scores[i : i + size] for i in range(len(scores) - size + 1)]
    weights = [min(max(statistics.pstdev(window), 0.5), 12) for window in windows][player::2]
    drops = [(before - after) * (-1) ** player for before, after in zip(scores, scores[1:])][player::2]
    moves = [min(max(103.1668 * math.exp(-0.04354 * drop) - 3.1669 + 1, 0), 100) for drop in drops]
    return (statistics.fmean(moves, weights) + statistics.harmonic_mean(moves)) / 2


def test_grades_and_accuracy_follow_from_the_expected_scores():
    game = reviewed(LASKER.read_text(), nodes=60)
    scores = [white_score(node) for node in [game, *game.mainline()]]
    for player, name in enumerate(["White", "Black"]):
        accuracy = float(game.headers[f"Leeward{name}Accuracy"])
        assert accuracy == pytest.approx(lichess_accuracy(scores, player), abs=0.4)
    limits = {"blunder": (15, 100), "mistake": (10, 15), "inaccuracy": (5, 10)}
    for node in game.mainline():
        drop = (white_score(node.parent) - white_score(node)) * (1 if node.ply() % 2 else -1)
        least, most = limits.get(grade(node), (0, 5))
        assert least - 0.2 <= drop <= most + 0.2


def test_an_only_move_is_good_and_a_missed_mate_is_named():
    moves = nodes_by_move(reviewed(sample("chessbase")))
    assert moves["10.Bg5+"].nags == {chess.pgn.NAG_GOOD_MOVE}
    game = reviewed('[FEN "6k1/5ppp/8/8/8/8/5PPP/QR4K1 w - - 0 1"]\n1. h3 *')
    assert re.match(r"Inaccuracy\. \w+# mates in 1\.", remark(game.next()))


def test_a_stalemate_and_a_repetition_throw_a_win_away():
    queen = '[FEN "7k/8/5K2/8/8/8/8/6Q1 w - - 0 1"]\n'
    for moves in ("1. Qg6 1/2-1/2", "1. Qg2 Kh7 2. Qg1 Kh8 3. Qg2 Kh7 4. Qg1 Kh8 1/2-1/2"):
        game = reviewed(queen + moves)
        last_of_white = list(game.mainline())[::2][-1]
        assert grade(last_of_white) == "blunder" and "[%eval 0.00] [%wdl 0 1000 0]" in remark(game.end())


def test_another_order_of_the_same_moves_is_no_mistake():
    """Without care, the graph would take the position before a recapture for lost."""
    orders = [
        "1. e4 e5 2. Nf3 Nc6 3. d4 exd4 4. Nxd4 Nxd4 5. Qxd4",
        "1. d4 d5 2. Nf3 Nf6 3. Bg5 e6 4. Bxf6 Qxf6",
    ]
    for moves in orders:
        assert {grade(node) for node in reviewed(f"{moves} *", nodes=500).mainline()} <= {
            "none",
            "inaccuracy",
        }


def test_the_tablebases_judge_an_ending():
    text = '[FEN "8/4k3/8/8/8/8/4PK2/8 w - - 0 1"]\n1. e4 Ke6 *'
    game = reviewed(text, f"--syzygy-paths={syzygy_tables()}", nodes=10)
    assert [white_score(node) for node in (game, game.next(), game.end())] == [100, 50, 50]
    assert grade(game.next()) == "blunder" and game.variations[1].san() in ("Ke3", "Kf3")


def test_the_human_net_gives_the_chance_of_finding_a_move():
    game = reviewed(sample("chess-com"), f"--human={TOWER}", nodes=50)
    faults = [node for node in game.mainline() if "was best" in remark(node)]
    lines = [
        "startpos moves " + " ".join(move.uci() for move in node.parent.board().move_stack) for node in faults
    ]
    answers = evaluate(lines, f"--weights={TOWER}", "--policy-softmax-temp=1", "-o", "precision=fp32")
    assert len(faults) >= 2
    for node, answer in zip(faults, answers):
        chance = answer["policy"][node.parent.variations[1].move.uci()]
        assert int(re.search(r"(\d+)% of players at this level find", remark(node))[1]) == max(
            round(100 * chance), 1
        )


def test_maia_marks_the_traps():
    maia = shared("third-party/nets") / "maia-1900.pb.gz"
    legal = "1. e4 e5 2. Nf3 d6 3. Bc4 Bg4 4. Nc3 g6 5. Nxe5 "
    fallen = reviewed(legal + "Bxd1 6. Bxf7+ Ke7 7. Nd5# 1-0", f"--human={maia}")
    assert re.search(r"A trap: \d\d% of players", remark(nodes_by_move(fallen)["5...Bxd1"]))
    text = review(legal + "dxe5 6. Qxg4 *", *REAL, "--nodes=400", f"--human={maia}")
    avoided = nodes_by_move(read_games(text)[0])["5...dxe5"]
    trap = avoided.parent.variations[1]
    assert "blunder with Bxd1." in remark(avoided) and trap.nags == {chess.pgn.NAG_BLUNDER}
    assert trap.end().board().is_checkmate()
    assert '[LeewardHumanNet "maia-1900.pb.gz"]' in text and "maia" not in review(text)
    assert "trap" not in review(text) and "$4 6. Bxf7+" not in review(text).replace("\n", " ")


def test_the_effort_is_as_asked():
    def visits(nodes):
        done = run("review", LASKER, "--backend=random", "--threads=1", f"--nodes={nodes}")
        return int(re.search(r"(\d+) visits a move", done.stderr)[1])

    assert 80 <= visits(100) <= 110 and 800 <= visits(1000) <= 1100


@pytest.mark.long
def test_puzzles():
    games = review_puzzles.games_of(shared("third-party/suites/lichess-puzzles.csv"), 200)
    net = shared("third-party/nets") / "meangirl-8.pb.gz"
    first, solver = review_puzzles.count_faults(
        review(games, f"--weights={net}", "--nodes=400", "--threads=1")
    )
    assert len(first) == 200 and statistics.fmean(first) >= 0.85 and statistics.fmean(solver) <= 0.03
