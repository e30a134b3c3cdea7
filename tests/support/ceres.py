"""What the Ceres engine gives its nets and makes of their outputs, and a small random net of that shape.

It shares no code with the engine: it goes square by square over python-chess's boards.
"""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

import chess

COLUMNS = 137
DEFAULTS = {"v1temp": 0.55, "v2temp": 1.5, "v2frac": 0.4, "blun_pos": 0.03, "blun_neg": 0.03}


def board_of(position):
    """The board for a line of `leeward eval`. It castles as in Chess960: the king takes the rook."""
    fen, _, moves = position.partition(" moves ")
    board = chess.Board(chess.STARTING_FEN if fen == "startpos" else fen, chess960=True)
    for move in moves.split():
        board.push_uci(move)
    return board


def history_of(board):
    """The last eight boards, the latest first. The game's first one stands in for those before it."""
    boards = [board.copy()]
    while len(boards) < 8:
        boards.append(boards[-1].copy())
        if boards[-1].move_stack:
            boards[-1].pop()
    return boards


def encode(board, blun_pos=0.03, blun_neg=0.03, **_):
    """The bytes [64, 137] of a board: the net's numbers, times 100."""
    us = board.turn
    history = history_of(board)
    repetitions = [earlier.is_repetition(2) for earlier in history]
    rights = [
        has_right(color)
        for color in (us, not us)
        for has_right in (board.has_kingside_castling_rights, board.has_queenside_castling_rights)
    ]
    # python-chess has an en passant square after every double step.
    double_step = board.peek().to_square if board.move_stack and board.ep_square is not None else None

    rows = []
    for seen in chess.SQUARES:
        square = seen if us == chess.WHITE else chess.square_mirror(seen)
        row = []
        for earlier in history:
            piece = earlier.piece_at(square)
            kind = piece.piece_type + 6 * (piece.color != us) if piece else 0
            row += [kind == column for column in range(13)]
        row += [*repetitions, *rights, min(board.halfmove_clock, 100) / 50, 0, square == double_step]
        row += [blun_pos, blun_neg]
        row += [chess.square_rank(seen) == rank for rank in range(8)]
        row += [chess.square_file(seen) == file for file in range(8)]
        rows.append(row)
    return np.rint(100 * np.array(rows, float)).astype(np.uint8)


def softmax(logits):
    powers = np.exp(logits - logits.max())
    return powers / powers.sum()


def wdl_of(outputs, v1temp, v2temp, v2frac, **_):
    first = softmax(outputs["value"] / v1temp)
    if "value2" not in outputs:
        return first
    return (1 - v2frac) * first + v2frac * softmax(outputs["value2"] / v2temp)


def random_net(input_type=np.float16, has_state=False, has_value2=True):
    """A model with the inputs and outputs of Ceres's. Every number of the input moves every output."""
    random = np.random.default_rng(1)
    output_type = TensorProto.FLOAT if input_type == np.float32 else TensorProto.FLOAT16
    features, hidden = 8, 32
    nodes, tensors = [], []

    def constant(values):
        tensors.append(numpy_helper.from_array(values, f"constant{len(tensors)}"))
        return tensors[-1].name

    def weights(scale, *shape):
        return constant(random.normal(0, scale, shape).astype(np.float32))

    def node(operator, *inputs, name=None, **attributes):
        nodes.append(helper.make_node(operator, inputs, [name or f"node{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def port(name, kind, *shape):
        return helper.make_tensor_value_info(name, kind, ["batch_size", *shape])

    name = "squares_byte" if input_type == np.uint8 else "squares"
    inputs = [port(name, helper.np_dtype_to_tensor_dtype(np.dtype(input_type)), 64, COLUMNS)]
    squares = node("Cast", name, to=TensorProto.FLOAT)
    if input_type == np.uint8:
        squares = node("Div", squares, constant(np.array(100, np.float32)))
    squares = node("MatMul", squares, weights(0.15, COLUMNS, features))
    if has_state:  # PyTorch gives the input this name, because an output has the plain one.
        inputs.append(port("prior_state.1", output_type, 64, 4))
        state = node("Cast", "prior_state.1", to=TensorProto.FLOAT)
        squares = node("Add", squares, node("MatMul", state, weights(1, 4, features)))
    body = node("Flatten", node("Tanh", squares))
    body = node("Tanh", node("MatMul", body, weights(0.1, 64 * features, hidden)))

    # `action` is a dummy of one number in Ceres's first nets.
    sizes = {
        "policy": 1858,
        "value": 3,
        "mlh": 1,
        "unc": 1,
        "value2": 3,
        "uncertainty_policy": 1,
        "action": 1,
    }
    if not has_value2:
        del sizes["value2"]
    for head, size in sizes.items():
        node("Cast", node("MatMul", body, weights(0.2, hidden, size)), name=head, to=output_type)
    outputs = [port(head, output_type, size) for head, size in sizes.items()]
    if has_state:
        node("Cast", node("MatMul", squares, weights(1, features, 4)), name="prior_state", to=output_type)
        outputs.append(port("prior_state", output_type, 64, 4))

    graph = helper.make_graph(nodes, "random Ceres net", inputs, outputs, tensors)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.checker.check_model(model, full_check=True)
    return model
