"""Ceres's nets: their input, byte for byte, and a random one of that shape through ONNX Runtime."""

import random
import subprocess

import ceres
import harness
import numpy as np
import onnx
import onnxruntime
import pytest
from harness import best_moves, evaluate, last_nodes, run, uci
from onnx_runtime import onnx_flags
from training import check_game, games_in, index_of

import chess

SHUFFLE = "g1f3 g8f6 f3g1 f6g8"
CASTLINGS = "r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R"
POSITIONS = [
    "startpos",
    "startpos moves e2e4",  # A double step that no pawn can take.
    "startpos moves e2e3",
    "startpos moves e2e4 a7a6 e4e5 d7d5",
    "startpos moves a2a3 h7h5 a3a4 h5h4 g2g4",
    "startpos moves e2e4 a7a6 e4e5 d7d5 e5d6",
    "rnbqkbnr/1pp1pppp/p7/3pP3/8/8/PPPP1PPP/RNBQKBNR w KQkq d6 0 3",  # Only the FEN tells of the double step.
    "rnbqkbnr/1pp1pppp/p7/3pP3/8/8/PPPP1PPP/RNBQKBNR w KQkq d6 0 3 moves g1f3",
    f"startpos moves {SHUFFLE}",
    f"startpos moves {SHUFFLE} b1c3",
    f"startpos moves {SHUFFLE} {SHUFFLE} g1f3 g8f6 f3g1",
    *(f"{CASTLINGS} {side} {rights} - 0 1" for side in "wb" for rights in ("KQkq", "Kq", "Qk", "K", "k")),
    f"{CASTLINGS} w KQkq - 7 9 moves e1h1",
    "1r2k1r1/pppppppp/8/8/8/8/PPPPPPPP/1R3KR1 w Bg - 0 1",  # Chess960.
    "1r2k1r1/pppppppp/8/8/8/8/PPPPPPPP/1R3KR1 b Bg - 0 1",
    *(f"1n2k3/P7/8/8/8/8/6p1/K4B1N {side} - - 0 1" for side in "wb"),
    *(f"4k3/8/8/8/8/8/8/R3K3 b - - {clock} 90" for clock in (1, 49, 99, 100, 140)),
]


def random_games(count):
    chooser = random.Random(1)
    for _ in range(count):
        board = chess.Board.from_chess960_pos(chooser.randrange(960))
        fen = board.shredder_fen()
        for _ in range(chooser.randrange(1, 60)):
            if moves := list(board.legal_moves):
                board.push(chooser.choice(moves))
        yield f"{fen} moves {' '.join(move.uci() for move in board.move_stack)}"


def keys_text(keys):
    return ",".join(f"{key}={value}" for key, value in keys.items())


def engine_inputs(positions, keys):
    layout = [
        (name, kind, (64, ceres.COLUMNS))
        for name, kind in [("bytes", "u1"), ("halves", "f2"), ("floats", "f4")]
    ]
    command = [harness.BUILD / "tests/net/ceres_input", keys_text(keys), *positions]
    return np.frombuffer(subprocess.check_output(command), layout)


@pytest.mark.parametrize("keys", [{}, {"blun_pos": 0.29, "blun_neg": 2.54}], ids=["default", "blunders"])
def test_input(keys):
    positions = POSITIONS + list(random_games(30))
    inputs = engine_inputs(positions, keys)
    for position, found in zip(positions, inputs, strict=True):
        expected = ceres.encode(ceres.board_of(position), **keys)
        assert np.argwhere(found["bytes"] != expected).tolist() == [], position
        assert np.array_equal(found["floats"], expected / np.float32(100))
        assert np.array_equal(found["halves"], found["floats"].astype(np.float16))
    never_set = np.flatnonzero(~inputs["bytes"].any(axis=(0, 1)))
    assert never_set.tolist() == [117]  # So the positions try every column that is in use.


def test_a_known_row():
    """After 1. e4, Black sees White's pawn on the fifth rank."""
    (found,) = engine_inputs(["startpos moves e2e4"], {})
    row = found["bytes"][chess.E5]
    ones = [7, 13, 26, 39, 52, 65, 78, 91, 112, 113, 114, 115, 118, 121 + 4, 129 + 4]
    assert {column: row[column] for column in np.flatnonzero(row)} == {
        **dict.fromkeys(ones, 100),
        119: 3,
        120: 3,
    }


class RandomNet:
    def __init__(self, folder, **shape):
        self.path = folder / "ceres.onnx"
        onnx.save(ceres.random_net(**shape), self.path)
        self.session = onnxruntime.InferenceSession(self.path, providers=["CPUExecutionProvider"])
        self.input_type = shape.get("input_type", np.float16)

    def outputs(self, squares):
        first, *state = (port.name for port in self.session.get_inputs())
        numbers = squares if self.input_type == np.uint8 else squares / np.float32(100)
        feed = {first: numbers[None].astype(self.input_type)}
        feed |= {name: np.zeros((1, 64, 4), np.float16) for name in state}
        names = [port.name for port in self.session.get_outputs()]
        return {name: values[0].astype(float) for name, values in zip(names, self.session.run(None, feed))}


# An output in float16 may round the other way in a batch of another size.
TOLERANCE = 3e-3


def test_every_column_matters_to_the_random_net(tmp_path):
    net = RandomNet(tmp_path)
    squares = ceres.encode(chess.Board())
    policy = net.outputs(squares)["policy"]
    for column in range(ceres.COLUMNS):
        changed = squares.copy()
        changed[chess.E4, column] ^= 100
        assert np.abs(net.outputs(changed)["policy"] - policy).max() > 3 * TOLERANCE, column


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "shape, keys",
    [
        ({}, {}),
        ({"has_state": True}, {"v1temp": 2, "v2temp": 0.7, "v2frac": 0.9, "blun_pos": 0.5, "blun_neg": 0}),
        ({"input_type": np.uint8, "has_state": True}, {}),
        ({"input_type": np.uint8, "has_value2": False}, {"blun_neg": 1}),
        ({"input_type": np.float32, "has_value2": False}, {}),
    ],
    ids=["float16", "float16-state", "uint8-state", "uint8-one-value", "float32-one-value"],
)
def test_eval(tmp_path, shape, keys):
    net = RandomNet(tmp_path, **shape)
    flags = [f"--weights={net.path}", "--policy-softmax-temp=1", "--chess960"]
    results = evaluate(POSITIONS, *flags, *onnx_flags(keys=keys_text({"error_head": "true", **keys})))
    for position, result in zip(POSITIONS, results, strict=True):
        board = ceres.board_of(position)
        outputs = net.outputs(ceres.encode(board, **keys))
        win, draw, loss = ceres.wdl_of(outputs, **ceres.DEFAULTS | keys)
        expected = [win - loss, draw, max(outputs["mlh"][0], 0), max(outputs["unc"][0], 0)]
        found = [result["q"], result["d"], result["m"] / 100, result.get("q_variance", 0) ** 0.5]
        assert found == pytest.approx(expected, abs=TOLERANCE), position
        moves = list(board.legal_moves)
        priors = ceres.softmax(outputs["policy"][[index_of(board, move) for move in moves]])
        expected_policy = {move.uci(): prior for move, prior in zip(moves, priors)}
        assert result["policy"] == pytest.approx(expected_policy, rel=TOLERANCE), position
    assert any(result["m"] for result in results) and any("q_variance" in result for result in results)


@pytest.mark.unsanitized
def test_search_with_the_backend_left_to_auto(tmp_path):
    back_rank = "6k1/5ppp/8/8/8/8/8/R3K3 w Q - 0 1"
    commands = f"position startpos moves e2e4; go nodes 300; position fen {back_rank}; go nodes 2000"
    output = uci(commands, f"--weights={RandomNet(tmp_path).path}", *onnx_flags("auto"))
    reply, mate = best_moves(output)
    assert chess.Move.from_uci(reply) in ceres.board_of("startpos moves e2e4").legal_moves
    assert last_nodes(output.partition("bestmove")[0]) > 100
    assert mate == "a1a8"


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "backend, keys, cause",
    [
        ("onnx-cpu", "v1temp=0", "v1temp"),
        ("onnx-cpu", "v2frac=1.1", "v2frac"),
        ("onnx-cpu", "blun_pos=2.6", "blun_pos"),
        ("multiplexing", "(backend=onnx-cpu),(backend=trivial)", "different input formats"),
        ("check", "(backend=onnx-cpu),(backend=trivial)", "different input formats"),
        ("cpu", "", "ONNX"),
    ],
)
def test_refusals(tmp_path, backend, keys, cause):
    flags = [f"--weights={RandomNet(tmp_path).path}", *onnx_flags(backend, keys)]
    assert cause in run("eval", *flags, stdin="startpos", status=1).stderr


@pytest.mark.unsanitized
@pytest.mark.parametrize("wrapper", ["multiplexing", "demux", "roundrobin", "check"])
def test_wrappers_pass_the_input_on(tmp_path, wrapper):
    weights = f"--weights={RandomNet(tmp_path).path}"
    alone = evaluate(POSITIONS, weights, *onnx_flags())
    wrapped = evaluate(POSITIONS, weights, *onnx_flags(wrapper, "(backend=onnx-cpu),(backend=onnx-cpu)"))
    assert [result["q"] for result in wrapped] == pytest.approx(
        [result["q"] for result in alone], abs=TOLERANCE
    )


@pytest.mark.unsanitized
def test_self_play_writes_lc0s_records(tmp_path):
    flags = ["--training=true", "--games=1", "--visits=4", "--seed=1", *onnx_flags()]
    # Left alone, a random net plays on until the game is dropped as too long.
    flags += ["--resign-percentage=45", "--resign-earliest-move=15"]
    (game,) = games_in(run("selfplay", f"--weights={RandomNet(tmp_path).path}", *flags).stdout)
    assert len(check_game(game)) > 20
