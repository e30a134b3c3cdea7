"""Planes and activations, against the exported ONNX graph as ONNX Runtime computes it."""

import itertools
import os
import re
import shutil

import numpy as np
import onnx
import onnxruntime
import pytest
from harness import NETS, TOWER, TRANSFORMER, run

import chess

pytestmark = pytest.mark.unsanitized

POSITIONS = [
    "startpos",
    "startpos moves e2e4 c7c5 e4e5 d7d5",
    "startpos moves g1f3 g8f6 f3g1 f6g8 g1f3",
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R b KQkq - 7 9",
    "8/8/1k6/8/8/5N2/8/1K4B1 b - - 30 60",
    "8/1P6/8/8/2k5/8/8/1K6 w - - 0 1",
]


def ops_of(model):
    """The exporter's nodes, as a kind and a list for each of its ops."""
    named = [(re.match(r"/op(\d+)_([a-z_]+)", node.name), node) for node in model.graph.node]
    groups = itertools.groupby(named, key=lambda pair: pair[0].groups())
    return [(kind, [node for _, node in pairs]) for (_, kind), pairs in groups]


def tensors_by_layer(model):
    """Finds the layers by the graph's shape alone, and not by the library's own list."""
    ops = ops_of(model)
    kinds = [kind for kind, _ in ops]
    last = [nodes[-1].output[0] for _, nodes in ops]
    value = kinds.index("value")
    found = {"value.logits": last[value - 1], "value.hidden": last[value - 2]}
    is_tower = any(node.op_type == "Conv" for node in ops[kinds.index("planes")][1])
    encoders = [i for i, kind in enumerate(kinds) if kind == "attention"]
    # The policy head's encoders do not feed the value.
    feeding = {last[value]}
    for node in reversed(model.graph.node):
        if node.output[0] in feeding:
            feeding |= set(node.input)
    in_body = [i for i in encoders if last[i] in feeding]
    for prefix, group in (("", in_body), ("policy.", [i for i in encoders if i not in in_body])):
        for number, i in enumerate(group):
            block = f"{prefix}block{number}"
            softmax = next(node for node in ops[i][1] if node.op_type == "Softmax")
            found |= {f"{block}.attention": softmax.output[0], f"{block}.heads": last[i]}
            found |= {f"{block}.middle": last[i + 2], f"{block}.ffn": last[i + 3], block: last[i + 5]}
            if any(node.op_type == "Add" for node in ops[i][1]):
                found[f"{block}.smolgen"] = last[i - 1]
    if is_tower:
        ends = [i for i, kind in enumerate(kinds) if kind == "excite"]
        ends = ends or [i for i, (_, nodes) in enumerate(ops) if any(n.op_type == "Add" for n in nodes)]
        return found | {"embedding": last[0]} | {f"block{n}": last[i] for n, i in enumerate(ends)}
    # The embedding is what the first attention's skip connection adds.
    found["embedding"] = ops[in_body[0] + 1][1][-1].input[1]
    if "board" in kinds:
        found["embedding.ffn"] = last[last.index(found["embedding"]) - 2]
    return found


@pytest.mark.parametrize(
    "name",
    [
        "classical-noformat-scalar",
        "se-input3",
        "se-attnpolicy-polenc",
        "attn-pemap-plain",
        "attn-pemap-smolgen-gating-mish",
        "attn-pemap-polenc-dmodel-swish",
        "attn-pemap-multihead-input5",
        "attn-pedense-multihead",
    ],
)
def test_activations_are_the_tensors_of_the_exported_graph(leeward, name, tmp_path):
    net, exported = NETS / f"{name}.pb.gz", tmp_path / "net.onnx"
    run("leela2onnx", f"--input={net}", f"--output={exported}")
    model = onnx.load(exported)
    tensors = tensors_by_layer(model)
    model.graph.output.extend(onnx.helper.make_empty_tensor_value_info(tensor) for tensor in tensors.values())
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])

    with leeward.Engine(net, threads=2, backend_opts="precision=int8") as engine:
        assert set(engine.layers) == set(tensors)
        ours = engine.activations(POSITIONS, engine.layers)
        theirs = session.run(list(tensors.values()), {model.graph.input[0].name: engine.planes(POSITIONS)})
    for layer, tensor in zip(tensors, theirs):
        if tensor.shape[2:] == (8, 8):  # A tower's channels come first there.
            tensor = tensor.transpose(0, 2, 3, 1)
        np.testing.assert_allclose(ours[layer], tensor.reshape(ours[layer].shape), atol=2e-4, err_msg=layer)


def test_a_layer_does_not_depend_on_the_batch_or_on_other_layers(leeward):
    with leeward.Engine(TRANSFORMER, threads=3, minibatch_size=7) as engine:
        heads = engine.layers["block0.attention"][0]
        many = engine.activations(POSITIONS * 9, ["block1", "block0.attention"])["block0.attention"]
        alone = engine.activations(POSITIONS[-1], "block0.attention")["block0.attention"]
        with pytest.raises(ValueError, match="no layer 'block99'; it has .*block0.attention"):
            engine.activations(POSITIONS, "block99")
    assert many.shape == (54, heads, 64, 64)
    np.testing.assert_allclose(many[-1:], alone, atol=1e-6)


@pytest.mark.parametrize("net", [TOWER, NETS / "se-input3.pb.gz"], ids=["classical", "canonical"])
def test_squares_lead_from_the_planes_back_to_the_board(leeward, net):
    with leeward.Engine(net) as engine:
        for board in map(chess.Board, POSITIONS[3:]):
            planes, squares = engine.planes(board)[0].reshape(112, 64), engine.squares(board)
            for plane, (color, piece) in enumerate(
                itertools.product([board.turn, not board.turn], range(1, 7))
            ):
                assert set(squares[planes[plane] == 1]) == set(board.pieces(piece, color))


def test_the_net_is_found_again_or_its_change_is_noticed(leeward, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(TOWER, "net.pb.gz")
    with leeward.Engine("net.pb.gz") as first, leeward.Engine("net.pb.gz") as second:
        os.chdir("/")
        assert "block0" in first.layers
        shutil.copy(TRANSFORMER, tmp_path / "net.pb.gz")
        with pytest.raises(leeward.Error, match="has changed"):
            second.activations("startpos", "block0")
        first.set(weights=TRANSFORMER)
        assert "block0.attention" in first.layers
