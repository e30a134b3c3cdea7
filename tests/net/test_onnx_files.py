"""Loading ONNX models, wrapped or bare, and refusing bad ones. None of this needs ONNX Runtime."""

import gzip
import os
import shutil
import subprocess
import sys

import ceres
import numpy as np
import onnx
import pytest
from google.protobuf import descriptor_pb2
from harness import ROOT, TOWER, engine, run, uci
from netfile import net_class, read_net, write_net
from onnx import TensorProto, helper
from onnx_models import PLANES, small_model, tensor, wrapper_of
from onnx_runtime import WRAPPED


def save(folder, message):
    data = message if isinstance(message, bytes) else message.SerializeToString()
    (folder / "net").write_bytes(data)
    return folder / "net"


def rows_of(path, *flags):
    lines = run("describenet", f"--weights={path}", "--backend=random", *flags).stdout.splitlines()
    return dict(line.strip().split(": ", 1) for line in lines if ": " in line)


def assert_refused(path, cause, *flags):
    lines = run("describenet", f"--weights={path}", *flags, status=1).stderr.splitlines()
    assert len(lines) == 1 and str(path) in lines[0] and cause in lines[0], lines


def test_describenet_prints_lc0s_sections():
    # What lc0 0.33 prints for this file.
    expected = """
General
~~~~~~~
         Minimal Lc0 version: v0.28.0

Format
~~~~~~
                       Input: INPUT_112_WITH_CANONICALIZATION_V2
                     Network: NETWORK_ONNX
                      Policy: POLICY_CLASSICAL
                       Value: VALUE_WDL
                         MLH: MOVES_LEFT_V1

ONNX interface
~~~~~~~~~~~~~~
                   Data type: FLOAT
                Input planes: /input/planes
                  Output WDL: /output/wdl
               Output Policy: /output/policy
                  Output MLH: /output/mlh

ONNX model
~~~~~~~~~~
                  IR version: 8
               Producer Name: Lc0
            Producer Version: 0.33.0-dev+git.unknown
                      Domain: org.lczero.models.*
                       Input: /input/planes
                      Output: /output/policy
                      Output: /output/wdl
                      Output: /output/mlh
                       Opset: 17
"""
    assert run("describenet", f"--weights={WRAPPED}").stdout == f"File: {WRAPPED}\n{expected}"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_bare_model(tmp_path, pack):
    model = small_model()
    model.doc_string = "two\nlines"
    model.graph.output[0].doc_string = "logits"
    path = save(tmp_path, pack(model.SerializeToString()))
    rows = rows_of(path)
    assert (rows["Input planes"], rows["Output WDL"], rows["Output MLH"]) == (
        PLANES,
        "/output/wdl",
        "/output/mlh",
    )
    assert rows["Doc String"] == "two lines"
    assert "Output: /output/policy (logits)\n" in run("describenet", f"--weights={path}").stdout


@pytest.mark.parametrize(
    "outputs, found",
    [
        ({"a": [1858], "b": [3], "c": [1]}, {"Output Policy": "a", "Output WDL logits": "b"}),
        (
            {"a": [1858], "Value": [], "my_mlh": [1]},
            {"Output Policy": "a", "Output value": "Value", "Output MLH": "my_mlh"},
        ),
        (
            {"soft": [1858], "policy": [1858], "q": [3], "wdl": [3]},
            {"Output Policy": "policy", "Output WDL logits": "wdl"},
        ),
    ],
)
def test_outputs_of_a_bare_model_are_found_by_shape_and_name(tmp_path, outputs, found):
    rows = rows_of(save(tmp_path, small_model(outputs, softmax=False)))
    assert {label: name for label, name in rows.items() if label.startswith("Output ")} == found


def test_ceres_model(tmp_path):
    model = ceres.random_net(np.uint8, has_state=True)
    rows = rows_of(save(tmp_path, model))
    assert rows["Data type"] == "UINT8" and rows["Input prior state"].startswith("prior_state")
    assert (rows["Output WDL logits"], rows["Output second WDL logits"]) == ("value", "value2")
    model.graph.output.append(tensor("value3", [3]))
    assert rows_of(save(tmp_path, model))["Output WDL logits"] == "value3"
    next(output for output in model.graph.output if output.name == "policy").name = "model1_policy"
    assert_refused(save(tmp_path, model), "no output named 'policy'")


def test_old_model_lists_its_weights_as_inputs(tmp_path):
    model = small_model()
    model.graph.input.extend(tensor(weights.name, []) for weights in model.graph.initializer)
    assert rows_of(save(tmp_path, model))["Input"] == PLANES


def dims(value):
    return value.type.tensor_type.shape.dim


@pytest.mark.parametrize(
    "cause, damage",
    [
        ("input is [N, 18, 8, 8], neither", lambda m: setattr(dims(m.graph.input[0])[1], "dim_value", 18)),
        (
            "has the shape [N, 4672], not [N, 1858]",
            lambda m: setattr(dims(m.graph.output[0])[1], "dim_value", 4672),
        ),
        (
            "element type 11",
            lambda m: setattr(m.graph.output[1].type.tensor_type, "elem_type", TensorProto.DOUBLE),
        ),
        ("no policy output", lambda m: m.graph.output.pop(0)),
        ("no value output", lambda m: m.graph.output.pop(1)),
        ("further input, 'mask'", lambda m: m.graph.input.append(tensor("mask", [1858]))),
        ("fixed batch of 4096", lambda m: setattr(dims(m.graph.input[0])[0], "dim_value", 4096)),
        ("has 300 bytes", lambda m: setattr(m.graph.input[0], "name", "x" * 300)),
        ("no opset", lambda m: m.ClearField("opset_import")),
        ("no nodes", lambda m: m.graph.ClearField("node")),
        ("EPContext", lambda m: m.graph.node.append(helper.make_node("EPContext", [], []))),
    ],
)
def test_model_that_cannot_play(tmp_path, cause, damage):
    model = small_model()
    damage(model)
    assert_refused(save(tmp_path, model), cause)


def test_two_outputs_that_could_be_the_policy(tmp_path):
    assert_refused(save(tmp_path, small_model({"a": [1858], "b": [1858], "c": [3]})), "with onnx2leela")


def test_model_cut_anywhere(tmp_path):
    model = small_model()
    whole = model.SerializeToString()
    for size in (1, 2, 5, len(whole) // 2, len(whole) - model.opset_import[0].ByteSize() - 2, len(whole) - 1):
        assert_refused(save(tmp_path, whole[:size]), "cut short")
        assert_refused(save(tmp_path, wrapper_of(whole[:size])), "cut short")
    assert_refused(save(tmp_path, wrapper_of(whole).SerializeToString()[:-100]), "cut short")


@pytest.mark.parametrize(
    "cause, damage",
    [
        ("names 'x' as its policy output", lambda net: setattr(net.onnx_model, "output_policy", "x")),
        ("names no input", lambda net: net.onnx_model.ClearField("input_planes")),
        ("names no value output", lambda net: net.onnx_model.ClearField("output_wdl")),
        ("announces an ONNX model", lambda net: net.onnx_model.ClearField("model")),
        ("input format 1000", lambda net: setattr(net.format.network_format, "input", 1000)),
        ("lc0 0.99.0", lambda net: setattr(net.min_version, "minor", 99)),
    ],
)
def test_wrapper_that_cannot_play(tmp_path, cause, damage):
    net = wrapper_of(small_model())
    damage(net)
    assert_refused(save(tmp_path, net), cause)


def test_wrapper_with_empty_weights_another_structure_and_a_forks_fields(tmp_path):
    net = wrapper_of(small_model())
    net.weights.SetInParent()
    net.format.network_format.network = 7
    net.onnx_model.MergeFromString(b"\x40\x01\x4a\x01x")  # Field 8 as a number, and 9 as a string.
    assert rows_of(save(tmp_path, net))["Output Policy"] == "/output/policy"
    assert_refused(tmp_path / "net", "error head", "--backend-opts=error_head=true")


def test_weights_beside_a_model(tmp_path):
    def plays_by_weights(net):
        return "Multiply-adds" in rows_of(save(tmp_path, net), "--backend-opts=precision=fp32")

    net = read_net(TOWER)
    net.onnx_model.CopyFrom(wrapper_of(small_model()).onnx_model)
    assert plays_by_weights(net)
    unknown = net_class().FromString(net.SerializeToString())
    unknown.weights.MergeFromString(b"\xf0\x02\x01")  # Field 46, which only the model accounts for.
    assert not plays_by_weights(unknown)
    net.format.network_format.network = 5
    assert not plays_by_weights(net)
    carrier = small_model()
    carrier.graph.ClearField("node")
    net.onnx_model.model = carrier.SerializeToString()
    assert plays_by_weights(net)


@pytest.mark.parametrize(
    "model, release_hash", [(b"", "e9307807158fcc4e"), (b"anything", "40fc4c4a67602212")]
)
def test_hash_is_that_of_the_first_release(tmp_path, model, release_hash):
    net = read_net(TOWER)
    if model:
        net.onnx_model.model = model
    write_net(net, tmp_path / "net")
    flags = [f"--weights={tmp_path}/net", "--backend-opts=precision=fp32", f"--graph-file={tmp_path}/graph"]
    uci("go nodes 2; setoption name SaveGraph", *flags)
    assert (tmp_path / "graph").read_bytes()[16:24].hex() == release_hash


def graph_with(*nodes, **fields):
    return onnx.GraphProto(node=nodes, **fields)


def node_with(**attribute):
    return onnx.NodeProto(op_type="Any", attribute=[onnx.AttributeProto(name="a", **attribute)])


PLACES_OF_TENSORS = {
    "initializer": lambda t: {"graph": graph_with(initializer=[t])},
    "sparse values": lambda t: {"graph": graph_with(sparse_initializer=[{"values": t}])},
    "sparse indices": lambda t: {"graph": graph_with(sparse_initializer=[{"indices": t}])},
    "attribute": lambda t: {"graph": graph_with(node_with(t=t))},
    "attribute list": lambda t: {"graph": graph_with(node_with(tensors=[t]))},
    "sparse attribute": lambda t: {"graph": graph_with(node_with(sparse_tensor={"values": t}))},
    "sparse attribute list": lambda t: {"graph": graph_with(node_with(sparse_tensors=[{"values": t}]))},
    "subgraph": lambda t: {"graph": graph_with(node_with(g=graph_with(initializer=[t])))},
    "subgraph list": lambda t: {"graph": graph_with(node_with(graphs=[graph_with(node_with(t=t))]))},
    "function": lambda t: {"functions": [{"node": [node_with(t=t)]}]},
    "function's default": lambda t: {"functions": [{"attribute_proto": [{"t": t}]}]},
    "training's start": lambda t: {"training_info": [{"initialization": graph_with(initializer=[t])}]},
    "training's step": lambda t: {"training_info": [{"algorithm": graph_with(initializer=[t])}]},
}


@pytest.mark.parametrize("place", PLACES_OF_TENSORS)
def test_external_file_is_refused_anywhere(tmp_path, place):
    def with_tensor(**fields):
        """Appended to the model's bytes, which protobuf reads as a merge."""
        addition = onnx.ModelProto(**PLACES_OF_TENSORS[place](TensorProto(name="t", **fields)))
        return small_model().SerializeToString() + addition.SerializeToString()

    assert "Input planes" in rows_of(save(tmp_path, with_tensor(data_location=TensorProto.DEFAULT)))
    assert_refused(save(tmp_path, with_tensor(data_location=TensorProto.EXTERNAL)), "external file")
    named = with_tensor(external_data=[{"key": "location", "value": "weights.bin"}])
    assert_refused(save(tmp_path, wrapper_of(named)), "external file")


def test_every_place_of_a_tensor_in_onnxs_schema_is_in_ours():
    """So that a release of ONNX with a new place for an external file does not go unnoticed."""
    command = ["protoc-c", "--proto_path=libs/proto", "--descriptor_set_out=/dev/stdout", "onnx.proto"]
    (schema,) = descriptor_pb2.FileDescriptorSet.FromString(subprocess.check_output(command, cwd=ROOT)).file
    ours = {
        f".onnx.{message.name}": {f.number: f.type_name for f in message.field}
        for message in schema.message_type
    }

    def leads_to_tensor(message, seen=()):
        children = {field.message_type for field in message.fields} - {None, message, *seen}
        return message.name == "TensorProto" or any(leads_to_tensor(c, (*seen, message)) for c in children)

    pairs = [(onnx.ModelProto.DESCRIPTOR, ".onnx.Model")]
    for theirs, name in pairs:
        for field in theirs.fields:
            if field.message_type and leads_to_tensor(field.message_type):
                pair = (field.message_type, ours[name][field.number])
                pairs += [pair] * (pair not in pairs)
    assert len(pairs) == 8


def field(number, payload):
    length, size = bytearray(), len(payload)
    while size > 127:
        length.append(size & 127 | 128)
        size >>= 7
    return bytes([number << 3 | 2, *length, size]) + payload


def nested(depth):
    graph = b""
    for _ in range(depth):
        graph = field(1, field(5, field(6, graph)))  # A node, its attribute, and that one's graph.
    return graph


@pytest.mark.parametrize(
    "cause, graph",
    [
        ("deeper than the limit of 16", lambda: nested(17)),
        ("deeper than the limit of 16", lambda: nested(10000)),
        ("more nodes than the limit of 100000", lambda: field(1, b"") * 100000),
        ("more fields than the limit of 4000000", lambda: b"\x18\x00" * 4000000),
        ("limit of 32 MB", lambda: field(2, b"x" * (32 << 20))),
    ],
)
def test_limits(tmp_path, cause, graph):
    model = small_model().SerializeToString()
    assert "Input planes" in rows_of(save(tmp_path, model + field(7, nested(16))))
    assert_refused(save(tmp_path, model + field(7, graph())), cause)


def test_wrapper_of_countless_fields(tmp_path):
    net = wrapper_of(small_model()).SerializeToString() + field(10, field(2, b"") * 1000000)
    assert_refused(save(tmp_path, net), "far more layers")


def test_model_past_2_gb_is_refused_unread(tmp_path):
    os.truncate(save(tmp_path, small_model()), 3 << 30)
    assert_refused(tmp_path / "net", "limit of 2047 MB")


@pytest.mark.long
@pytest.mark.unsanitized  # A sanitizer's realloc copies.
@pytest.mark.parametrize("wrap", [lambda model: model, wrapper_of], ids=["bare", "wrapped"])
def test_large_model_is_in_memory_once(tmp_path, wrap):
    model = small_model()
    model.graph.initializer.append(TensorProto(name="bulk", raw_data=bytes(100 << 20)))
    # A child's peak counts from its parent's size, so a small process starts the engine.
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [
        sys.executable,
        "-c",
        script,
        engine(),
        "describenet",
        f"--weights={save(tmp_path, wrap(model))}",
    ]
    assert 100 < int(subprocess.check_output(command).split()[-1]) >> 10 < 130


def test_discovery_takes_a_bare_model_only_if_there_is_no_weight_file(tmp_path):
    def place(path, message, age):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(message.SerializeToString())
        os.utime(path, (1e9 - age, 1e9 - age))
        return f"File: {path}\n"

    model = small_model()
    model.doc_string = " " * 500000  # Discovery passes over smaller files.
    program = shutil.copy(engine(), tmp_path)
    bare = place(tmp_path / "a.onnx", model, 5)
    unrelated = onnx.ModelProto.FromString(model.SerializeToString())
    dims(unrelated.graph.input[0])[1].dim_value = 3
    place(tmp_path / "b.onnx", unrelated, 0)
    assert bare in run("describenet", program=program).stdout
    wrapped = place(tmp_path / "xdg_data_home" / "lc0" / "c", wrapper_of(model), 9)
    assert wrapped in run("describenet", program=program).stdout
