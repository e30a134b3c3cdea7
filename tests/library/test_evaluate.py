"""Engine.evaluate(), and the forms that a position may have."""

import gzip
import json
import threading

import check_nets
import chess.pgn
import chess.variant
import numpy as np
import pytest
from harness import NETS, ROOT, TOWER, run

import chess

pytestmark = pytest.mark.unsanitized

NAMES = sorted(path.name.removesuffix(".pb.gz") for path in NETS.glob("*.pb.gz"))
MATED = "startpos moves f2f3 e7e5 g2g4 d8h4"


def errors_of(engine, name):
    lines = gzip.decompress((NETS / f"{name}.expected.jsonl.gz").read_bytes()).splitlines()
    expected = [json.loads(line) for line in lines]
    out = engine.evaluate(row["position"] for row in expected)
    answers = [{"q": out.q[i], "d": out.d[i], "m": out.m[i], "policy": out.moves(i)} for i in range(len(out))]
    assert len(answers) == len(expected) == 80
    return check_nets.errors(expected, answers)


@pytest.mark.parametrize("name", NAMES)
def test_outputs_are_those_of_lc0(leeward, name):
    with leeward.Engine(NETS / f"{name}.pb.gz", chess960=True, backend_opts="precision=fp32") as engine:
        errors = errors_of(engine, name)
    assert {key: errors[key] for key, limit in check_nets.FULL.items() if errors[key] > limit} == {}


@pytest.mark.parametrize("name", ["se-convpolicy-wdl-mlh", "attn-pedense-multihead"])
def test_the_default_precision_is_that_of_eval_even_after_a_search(leeward, name):
    net = NETS / f"{name}.pb.gz"
    with leeward.Engine(net, chess960=True) as engine:
        engine.search("startpos", nodes=20)
        errors = errors_of(engine, name)
        q = engine.evaluate("startpos moves e2e4").q[0]
    assert {key: errors[key] for key, limit in check_nets.REDUCED.items() if errors[key] > limit} == {}
    printed = json.loads(run("eval", f"--weights={net}", stdin="startpos moves e2e4").stdout)
    assert q == pytest.approx(printed["q"], abs=1e-6)


def test_arrays(leeward, engine):
    out = engine.evaluate(["startpos", "startpos moves e2e4", MATED], logits=True)
    assert out.q.shape == out.d.shape == out.m.shape == (3,) and out.policy.shape == (3, 1858)
    assert list((out.policy > 0).sum(axis=1)) == list(np.isfinite(out.logits).sum(axis=1)) == [20, 20, 0]
    weights = np.exp(out.logits[:2])
    np.testing.assert_allclose(out.policy[:2], weights / weights.sum(axis=1, keepdims=True), atol=1e-5)
    np.testing.assert_allclose(out.wdl @ [1, 0, -1], out.q, atol=1e-6)
    # Black's moves are seen from Black's side.
    index = engine.move_indices("startpos moves e2e4")["g8f6"]
    assert leeward.POLICY_MOVES[index] == "g1f3" and out.moves(1)["g8f6"] == out.policy[1, index]
    assert len(set(leeward.POLICY_MOVES)) == 1858 and leeward.POLICY_MOVES[1792] == "a7a8q"
    engine.close()
    assert list(out.moves(0).values()) == sorted(out.policy[0], reverse=True)[:20] and out.moves(-1) == {}


def test_what_is_left_out_says_so(engine):
    out = engine.evaluate(["startpos"], policy=False)
    with pytest.raises(AttributeError, match="policy=False"):
        out.moves(0)
    with pytest.raises(AttributeError, match="logits=True"):
        out.logits.sum()
    assert engine.evaluate([]).policy.shape == (0, 1858)


def test_a_board_brings_its_history(engine):
    board = chess.Board()
    for move in ["e4", "e5", "Nf3", "Nc6", "Bc4", "Bc5", "O-O"]:
        board.push_san(move)
    text = "startpos moves " + " ".join(move.uci() for move in board.move_stack)
    out = engine.evaluate([board, text, f" fen {chess.STARTING_FEN} {text[9:]}\r\n", board.fen()])
    assert out.q[0] == out.q[1] == out.q[2] != out.q[3]
    assert len(engine.evaluate(board)) == len(engine.evaluate(text)) == 1


def test_a_line_may_start_as_in_a_log_or_a_file(engine):
    plain = "startpos moves e2e4"
    for text in [
        f"position {plain}\r\n",
        f"\ufeff{plain}",
        f"\ufeffposition fen {chess.STARTING_FEN} moves e2e4",
    ]:
        assert engine.evaluate(text).moves(0) == engine.evaluate(plain).moves(0)
        assert engine.search(text, nodes=1).bestmove == next(engine.search_many(text, nodes=1)).bestmove
        assert "e7e5" in engine.move_indices(text)


def test_a_game_or_bytes_are_not_taken_for_a_list(engine):
    for thing in (chess.pgn.Game(), b""):
        with pytest.raises(TypeError, match=f"not {type(thing).__name__}"):
            engine.evaluate(thing)


def test_a_chess960_board_gets_moves_that_it_takes(leeward):
    fen = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"
    boards = [chess.Board(fen, chess960=True), chess.Board(fen)]
    legal = [{move.uci() for move in board.legal_moves} for board in boards]
    assert legal[0] != legal[1]
    with leeward.Engine(TOWER) as engine:
        out = engine.evaluate(boards)
        assert [set(out.moves(i)) for i in range(2)] == legal
        for results in (engine.search_many(boards, nodes=5), (engine.search(b, nodes=5) for b in boards)):
            assert [{move.move for move in result.moves} for result in results] == legal


@pytest.mark.parametrize(
    "bad, kind, words",
    [
        ("8/8/8/8/8/8/8/8 w - - 0 1", ValueError, "king"),
        ("startpos moves e2e5", ValueError, "illegal move e2e5"),
        ("", ValueError, ""),
        ("startpos\0 moves e2e4", ValueError, "null"),
        ("старт \ud800", ValueError, ""),
        (chess.variant.AtomicBoard(), ValueError, "atomic"),
        (None, TypeError, "NoneType"),
    ],
    ids=range(7),
)
def test_a_bad_position_is_named_by_its_index(engine, bad, kind, words):
    positions = ["startpos"] * 70 + [bad, "also bad"]
    with pytest.raises(kind, match=f"index 70: .*{words}"):
        engine.evaluate(positions)
    with pytest.raises(kind, match=f"index 70: .*{words}"):
        engine.planes(positions)
    results = []
    with pytest.raises(kind, match=f"index 70: .*{words}"):
        results.extend(engine.search_many(positions, nodes=2))
    assert len(results) == 70


@pytest.mark.parametrize("first", [0, 6666, 6667, 19_999])
def test_the_first_bad_position_is_named_when_threads_share_the_check(leeward, first):
    positions = ["startpos"] * first + ["bad"] * (20_000 - first)
    with leeward.Engine(TOWER, threads=3) as engine, pytest.raises(ValueError, match=f"index {first}:"):
        engine.evaluate(positions, policy=False)


def test_an_onnx_net_is_evaluated_but_has_no_layers(leeward):
    import onnxruntime

    net = next((ROOT / "tests" / "data" / "onnx").glob("*.pb.gz"))
    with leeward.Engine(net, backend_opts=f"libdir={onnxruntime.__path__[0]}/capi") as engine:
        assert engine.info.backend == "onnx-cpu" and len(engine.evaluate("startpos").moves(0)) == 20
        with pytest.raises(leeward.Error, match="ONNX model"):
            engine.activations("startpos", "block0")


def test_another_thread_stops_an_evaluation(leeward, engine):
    finished = threading.Event()

    def keep_stopping():
        while not finished.wait(0.01):
            engine.stop()

    thread = threading.Thread(target=keep_stopping)
    thread.start()
    try:
        with pytest.raises(leeward.Stopped):
            engine.evaluate(["startpos"] * 500_000, policy=False)
    finally:
        finished.set()
        thread.join()
    assert len(engine.evaluate("startpos")) == 1
