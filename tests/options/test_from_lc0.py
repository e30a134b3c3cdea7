"""Set-ups that play with lc0 0.30, 0.31 or 0.32."""

import re

import chess.engine
import pytest
from harness import TOWER, TRANSFORMER, best_moves, engine, evaluate, last_nodes, run, uci

import chess

NET = f"--weights={TOWER}"
EXACT = "--backend-opts=precision=fp32"
HANDICAP = "bnbqkbnb/pppppppp/8/8/B1N2N1B/N1B2B1N/PPPPPPPP/RNBQKBNR w KQ - 0 1"
FULL_BOARD = "rnbqkbnr/pppppppp/nnnnnnnn/pppppppp/PPPPPPPP/NNNNNNNN/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
MANY_MOVES = "QQQQQQBk/Q5RB/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1"


def test_history_fill_under_its_name_in_lc0_0_32():
    position = ["r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"]
    usual, old, new = (
        evaluate(position, NET, EXACT, *flags)
        for flags in ([], ["--history-fill=no"], ["--history-fill-new=no"])
    )
    assert new == old != usual


@pytest.mark.parametrize(
    "flag, shown",
    [
        ("--ponder", "Ponder type check default true"),
        ("--display-cache-usage", "DisplayCacheUsage type check default true"),
        ("--value-only", "ValueOnly type check default true"),
        ("--show-wdl=", "UCI_ShowWDL type check default true"),
        ("--no-two-fold-draws=true", "TwoFoldDraws type check default false"),
    ],
)
def test_flags_of_older_releases(flag, shown):
    assert f"option name {shown}\n" in uci("uci", flag)


def test_value_only_plays_as_valuehead_until_it_is_turned_off():
    switch = "setoption name ValueOnly value"
    output = uci(f"{switch} true; {switch} true; go nodes 99", NET, EXACT)
    assert last_nodes(output) == 21
    assert best_moves(output) == best_moves(uci("go nodes 99", "valuehead", NET, EXACT))
    assert last_nodes(uci(f"{switch} false; go nodes 99", NET, "--value-only")) >= 99
    assert last_nodes(uci(f"{switch} false; go nodes 99", "policyhead", NET)) == 1
    assert last_nodes(uci(f"{switch} true; {switch} false; go nodes 99", "policyhead", NET)) == 1


def test_selfplay_flags_of_older_releases():
    flags = ["selfplay", "--backend=trivial", "--policy-mode-size=1024", "--games=1"]
    assert "tournamentstatus final" in run(*flags, "--interactive=false").stdout
    assert "no interactive self-play" in run(*flags, "--interactive", status=1).stderr


@pytest.mark.parametrize(
    "name, flags",
    [
        ("eigen", ["--backend=eigen", EXACT]),
        ("onednn", ["--backend=onednn", f"{EXACT},threads=2"]),
        ("onnx-cpu", [f"{EXACT},backend=onnx-cpu,libdir=/none"]),
        ("eigen", ["--backend=multiplexing", f"{EXACT},eigen(),(backend=cpu)"]),
    ],
)
def test_cpu_stands_in_for_lc0s_processor_backends(name, flags):
    assert f"cpu stands in for lc0's {name}\n" in run("eval", NET, *flags).stderr
    assert evaluate(["startpos"], NET, *flags) == evaluate(["startpos"], NET, "--backend=cpu", EXACT)


def test_python_chess_may_send_those_names():
    """It refuses an option or a value that the engine did not advertise, and lichess-bot is built on it."""
    with chess.engine.SimpleEngine.popen_uci([engine(), NET], timeout=120) as player:
        player.configure({"Backend": "eigen", "DisplayCacheUsage": True, "ValueOnly": False})
        assert player.play(chess.Board(), chess.engine.Limit(nodes=1)).move in chess.Board().legal_moves


def test_log_file_that_cannot_be_opened_is_a_warning(tmp_path):
    path = tmp_path / "none" / "log"
    warning = f"WARNING: cannot write the log file {path}: No such file"
    (tmp_path / "config").write_text(f"logfile={path}\n")
    for flag in (f"--logfile={path}", f"--config={tmp_path}/config"):
        done = run(NET, flag, stdin="go nodes 1\nwait\n")
        assert done.stderr.count(warning) == 1 and best_moves(done.stdout) != ["0000"]
    output = uci(f"setoption name LogFile value {path}; go nodes 1", NET)
    assert warning in output and "ERROR" not in output


@pytest.mark.parametrize("fen", [HANDICAP, FULL_BOARD, MANY_MOVES])
@pytest.mark.parametrize("net", [TOWER, TRANSFORMER], ids=["tower", "transformer"])
def test_more_than_16_men_a_side(fen, net):
    legal = {move.uci() for move in chess.Board(fen).legal_moves}
    assert len(legal) > 255 or fen != MANY_MOVES
    assert set(evaluate([fen], f"--weights={net}", EXACT)[0]["policy"]) == legal
    assert best_moves(uci(f"position fen {fen}; go nodes 30", f"--weights={net}", EXACT))[0] in legal


def test_search_tries_more_moves_than_a_byte_counts():
    flags = ["--backend=random", "--verbose-move-stats", "--no-sticky-endgames"]
    output = uci(f"position fen {MANY_MOVES}; go nodes 1", "valuehead", *flags)
    visited = set(re.findall(r"^info string ([a-h]\d[a-h]\d) .* N: +[1-9]", output, re.M))
    assert visited == {move.uci() for move in chess.Board(MANY_MOVES).legal_moves}


def test_board_that_stops_early_is_filled_with_a_warning():
    short, full = evaluate(["K1k1r b", "K1k1r3/8/8/8/8/8/8/8 b - - 0 1"], NET)
    assert short == full
    output = uci("position fen K1k1r b; go nodes 1", NET)
    assert "WARNING: the FEN gives 5 of the 64 squares" in output and "ERROR" not in output


def test_eval_marks_finished_games():
    shuffle = " g1f3 g8f6 f3g1 f6g8"
    endings = {
        "7k/5Q2/6K1/8/8/8/8/8 b - - 0 1": "stalemate",
        "R5k1/5ppp/8/8/8/8/8/4K3 b - - 100 80": "checkmate",
        "k7/8/8/8/8/8/8/K6N w - - 0 1": "insufficient_material",
        "k7/8/8/8/8/8/8/K6R w - - 100 80": "fifty_moves",
        "k7/8/8/8/8/8/8/K6R w - - 99 80": None,
        f"startpos moves{shuffle * 2}": "repetition",
        f"startpos moves{shuffle}": None,
    }
    answers = evaluate(endings, NET)
    assert [answer.get("game_over") for answer in answers] == list(endings.values())
    assert set(answers[-1]) == {"q", "d", "m", "policy"} == set(answers[0]) - {"game_over"}
