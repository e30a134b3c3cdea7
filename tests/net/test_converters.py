"""leela2onnx and onnx2leela. Models run in Python's ONNX Runtime, against lc0's own conversions."""

import functools
import os
import resource
import shutil

import numpy as np
import onnx
import onnxruntime
import pytest
from harness import NETS, TOWER, TRANSFORMER, check_nets, run
from netfile import read_net, store, values_of, write_net
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from onnx_models import PLANES, USUAL_OUTPUTS, small_model, tensor, wrapper_of
from onnx_runtime import MODELS, WRAPPED, onnx_flags

SMOLGEN = "attn-pemap-smolgen-gating-mish"
NAMES = [f"--onnx-input={PLANES}", "--onnx-output-policy=/output/policy", "--onnx-output-wdl=/output/wdl"]
INPUT = (np.random.default_rng(1).random((3, 112, 8, 8)) < 0.1).astype(np.float32)

# Check the operator lists of TensorRT, DirectML and Core ML before adding one. Core ML's lacks Gather, Selu
# and Mish, which lc0's conversions use too.
ORDINARY_OPERATORS = {
    *("Add", "Sub", "Mul", "Div", "Pow", "Sqrt", "Conv", "Gemm", "MatMul"),
    *("Relu", "Selu", "Sigmoid", "Softplus", "Tanh", "Mish", "Softmax"),
    *("GlobalAveragePool", "LayerNormalization", "ReduceMean"),
    *("Cast", "Concat", "Gather", "Identity", "Reshape", "Slice", "Transpose"),
}


def export(net, folder, *flags):
    run("leela2onnx", f"--input={net}", f"--output={folder}/model.onnx", *flags)
    model = onnx.load(folder / "model.onnx")
    onnx.checker.check_model(model, full_check=True)
    assert operators(model) <= ORDINARY_OPERATORS
    return model


def wrap(model, folder, *flags, **options):
    onnx.save(model, folder / "model.onnx")
    return run(
        "onnx2leela", f"--input={folder}/model.onnx", f"--output={folder}/net.pb.gz", *flags, **options
    )


def model_in(path):
    return onnx.load_from_string(read_net(path).onnx_model.model)


def operators(model):
    return {node.op_type for node in model.graph.node}


def outputs(model, planes=INPUT):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    (given,) = session.get_inputs()
    results = session.run(None, {given.name: planes.astype(np.float16) if "16" in given.type else planes})
    return {output.name: result for output, result in zip(session.get_outputs(), results)}


def assert_close(found, expected, tolerance):
    assert found.keys() == expected.keys()
    for name in expected:
        assert np.abs(found[name] - expected[name]).max() <= tolerance * max(
            1, np.abs(expected[name]).max()
        ), name


@functools.cache
def outputs_by_lc0(name):
    return outputs(model_in(MODELS / f"wrapped-{name}.pb.gz"))


def test_every_net_passes_the_checker(tmp_path):
    nets = sorted(NETS.glob("*.pb.gz"))
    assert len(nets) == 33
    for net in nets:
        model = export(net, tmp_path)
        assert (model.ir_version, model.opset_import[0].version) == (8, 17)


@pytest.mark.parametrize("name", [SMOLGEN, "se-input5", "se-convpolicy-scalar"])
@pytest.mark.parametrize(
    "flags, tolerance",
    [
        ("", 1e-5),
        ("--onnx-opset=7 --onnx-ir=3", 1e-5),
        ("--onnx-batch-size=3", 1e-5),
        ("--onnx-data-type=f16", 1e-2),
    ],
)
def test_model_computes_what_lc0s_does(tmp_path, name, flags, tolerance):
    model = export(NETS / f"{name}.pb.gz", tmp_path, *flags.split())
    assert_close(outputs(model), outputs_by_lc0(name), tolerance)
    batch = model.graph.input[0].type.tensor_type.shape.dim[0]
    assert (batch.dim_value, batch.dim_param) == ((3, "") if "batch" in flags else (0, "batch"))


def test_every_opset(tmp_path):
    expected = outputs(export(TRANSFORMER, tmp_path))
    for opset in range(7, 23):
        model = export(TRANSFORMER, tmp_path, f"--onnx-opset={opset}")
        assert model.ir_version == max(4, helper.find_min_ir_version_for(model.opset_import))
        assert ("LayerNormalization" in operators(model), "Mish" in operators(model)) == (
            opset >= 17,
            opset >= 18,
        )
        assert_close(outputs(model), expected, 1e-5)
    model = export(TRANSFORMER, tmp_path, "--onnx2pytorch")
    assert not {"LayerNormalization", "Pow"} & operators(model)
    assert_close(outputs(model), expected, 1e-5)


@pytest.mark.parametrize("name", [SMOLGEN, "se-input5"])
def test_bfloat16(tmp_path, name):
    """The CPU provider lacks most operators in bfloat16, so the rounded weights are run in float32."""
    model = export(NETS / f"{name}.pb.gz", tmp_path, "--onnx-data-type=bf16")
    assert (model.ir_version, model.opset_import[0].version) == (10, 22)
    for value in [*model.graph.input, *model.graph.output]:
        assert value.type.tensor_type.elem_type == TensorProto.BFLOAT16
        value.type.tensor_type.elem_type = TensorProto.FLOAT
    for weights in model.graph.initializer:
        if weights.data_type == TensorProto.BFLOAT16:
            weights.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(weights).astype(np.float32), weights.name)
            )
    assert_close(outputs(model), outputs_by_lc0(name), 3e-2)


def scaled_net(folder, factor):
    """Its embedding, which a norm follows, is larger by the factor."""
    net = read_net(TRANSFORMER)
    store(net.weights.ip_emb_w, values_of(net.weights.ip_emb_w) * factor)
    write_net(net, folder / "scaled.pb.gz")
    return folder / "scaled.pb.gz"


@pytest.mark.parametrize("flag", ["--onnx2pytorch", "--onnx-opset=11"])
def test_float16_norm_does_not_overflow(tmp_path, flag):
    """ONNX's reference implementation really computes in float16, where the CPU provider would widen it."""
    net = scaled_net(tmp_path, 3000)
    expected = outputs(export(net, tmp_path))
    model = export(net, tmp_path, "--onnx-data-type=f16", flag)
    every = ReferenceEvaluator(model).run(None, {PLANES: INPUT.astype(np.float16)}, intermediate=True)
    first_cast = next(node for node in model.graph.node if node.op_type == "Cast")
    assert np.abs(every[first_cast.input[0]]).max() > 256  # Its square is beyond float16.
    assert_close({name: every[name] for name in expected}, expected, 3e-2)


def test_heads_and_names(tmp_path):
    usual = outputs(export(TRANSFORMER, tmp_path))
    names = ["--input-planes-name=x", "--policy-head-name=p", "--wdl-head-name=w", "--mlh-head-name=m"]
    model = export(TRANSFORMER, tmp_path, "--policy-head=soft", *names)
    soft = outputs(model)
    assert model.graph.input[0].name == "x"
    same = [np.allclose(soft[new], usual[old]) for new, old in zip("pwm", USUAL_OUTPUTS)]
    assert same == [False, True, True]
    other = outputs(export(TRANSFORMER, tmp_path, "--value-head=st"))
    assert [np.allclose(other[name], usual[name]) for name in USUAL_OUTPUTS] == [True, False, True]
    assert "v" in outputs(export(NETS / "se-convpolicy-scalar.pb.gz", tmp_path, "--value-head-name=v"))


def test_printed_sections(tmp_path):
    printed = run("leela2onnx", f"--input={TOWER}", f"--output={tmp_path}/model.onnx").stdout
    assert "\nFormat\n~~~~~~\n            Weights encoding: LINEAR16\n" in printed
    assert "\nWeights\n~~~~~~~\n                      Blocks: 2\n                   SE blocks: 2\n" in printed
    assert printed.endswith("                  Output MLH: /output/mlh\nDone.\n")
    done = wrap(small_model(), tmp_path, *NAMES)
    titles = [line for line in done.stdout.splitlines() if line[:1].isalpha()]
    assert titles == ["Format", "ONNX interface", "ONNX model", "Done."]
    assert "output '/output/mlh' is not used" in done.stderr


def test_round_trip_gives_lc0s_file(tmp_path):
    run("leela2onnx", f"--input={WRAPPED}", f"--output={tmp_path}/model.onnx")
    assert (tmp_path / "model.onnx").read_bytes() == read_net(WRAPPED).onnx_model.model
    flags = [*NAMES, "--onnx-output-mlh=/output/mlh", "--input-format=INPUT_112_WITH_CANONICALIZATION_V2"]
    run("onnx2leela", f"--input={tmp_path}/model.onnx", f"--output={tmp_path}/net.pb.gz", *flags)
    assert read_net(tmp_path / "net.pb.gz") == read_net(WRAPPED)


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "name, flags",
    [
        ("attn-pedense-multihead", [*NAMES, "--onnx-output-mlh=/output/mlh"]),
        ("se-convpolicy-scalar", [*NAMES[:2], "--onnx-output-value=/output/value"]),
    ],
)
def test_round_trip_plays_like_the_net(tmp_path, name, flags):
    wrap(export(NETS / f"{name}.pb.gz", tmp_path), tmp_path, *flags)
    shutil.copy(NETS / f"{name}.expected.jsonl.gz", tmp_path / "net.expected.jsonl.gz")
    check_nets(tmp_path, *onnx_flags())


def test_carrier_is_converted_by_its_weights(tmp_path):
    carrier = small_model()
    carrier.graph.ClearField("node")
    net = read_net(TOWER)
    net.onnx_model.CopyFrom(wrapper_of(carrier).onnx_model)
    write_net(net, tmp_path / "net")
    assert export(tmp_path / "net", tmp_path) == export(TOWER, tmp_path)


def test_fixes_and_casts_keep_the_names_and_all_else(tmp_path):
    model = small_model(softmax=False)
    # The planes are read within a subgraph, and the policy comes as float16.
    branch = helper.make_graph([model.graph.node.pop(0)], "branch", [], [tensor("inner", [112])])
    branch.node[0].output[0] = "inner"
    model.graph.initializer.append(numpy_helper.from_array(np.array(True), "always"))
    model.graph.node.insert(
        0, helper.make_node("If", ["always"], ["means"], then_branch=branch, else_branch=branch)
    )
    policy = next(node for node in model.graph.node if node.output == ["/output/policy"])
    policy.CopyFrom(
        helper.make_node("Cast", policy.input, policy.output, to=TensorProto.FLOAT16, doc_string="kept")
    )
    model.graph.output[0].type.tensor_type.elem_type = TensorProto.FLOAT16
    model.graph.value_info.append(model.graph.output[0])
    helper.set_model_props(model, {"trainer": "kept"})

    wrap(model, tmp_path, *NAMES, "--fix-rule50", "--fix-wdl-softmax")
    fixed = model_in(tmp_path / "net.pb.gz")
    onnx.checker.check_model(fixed, full_check=True)
    assert fixed.metadata_props == model.metadata_props and "kept" in [
        node.doc_string for node in fixed.graph.node
    ]
    planes = INPUT.copy()
    planes[:, 109] = 0.5
    expected = outputs(model, planes)
    exponentials = np.exp(expected["/output/wdl"])
    expected["/output/wdl"] = exponentials / exponentials.sum(axis=1, keepdims=True)
    planes[:, 109] *= 99
    found = outputs(fixed, planes)
    assert found["/output/policy"].dtype == np.float32
    assert_close(found, expected, 1e-3)


def assert_fails(folder, cause, *arguments, **options):
    """And leaves the folder as it was."""
    before = {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    lines = run(*arguments, status=1, cwd=folder, **options).stderr.splitlines()
    assert len(lines) == 1 and cause in lines[0], lines
    assert {path: path.read_bytes() for path in folder.iterdir() if path.is_file()} == before


@pytest.mark.parametrize(
    "cause, flags",
    [
        ("HLO", "--hlo-text-output=-"),
        ("HLO", "--hlo-proto-output=x"),
        ("name both files", "--output="),
        ("none named 'soft'", "--policy-head=soft"),
        ("IR version 0", "--onnx-ir=0"),
        ("IR version 2", "--onnx-ir=2"),
        ("two tensors", "--wdl-head-name=/output/mlh"),
        ("1 to 255 bytes", "--policy-head-name="),
        ("No such file", "--output=no/folder"),
    ],
)
def test_leela2onnx_refuses(tmp_path, cause, flags):
    assert_fails(tmp_path, cause, "leela2onnx", f"--input={TOWER}", "--output=out", flags)


def test_leela2onnx_refuses_nets(tmp_path):
    convert = ["leela2onnx", "--output=out"]
    assert_fails(
        tmp_path,
        "too large for float16",
        *convert,
        f"--input={scaled_net(tmp_path, 1e7)}",
        "--onnx-data-type=f16",
    )
    net = read_net(TOWER)
    net.weights.MergeFromString(b"\xf0\x02\x01")
    write_net(net, tmp_path / "fork")
    assert_fails(tmp_path, "field 46 of Weights. To convert", *convert, "--input=fork")
    export(tmp_path / "fork", tmp_path, "--ignore-unknown-fields")
    assert_fails(tmp_path, "bare ONNX model already", *convert, "--input=model.onnx")


@pytest.mark.parametrize(
    "cause, flags",
    [
        ("--onnx-input and", "--onnx-input="),
        ("exactly one", "--onnx-output-wdl="),
        ("exactly one", "--onnx-output-value=/output/mlh"),
        ("names 'x' as its moves-left output", "--onnx-output-mlh=x"),
        ("shape [N, 3], not [N, 1858]", "--onnx-output-policy=/output/wdl"),
        ("not one of INPUT_UNKNOWN, INPUT_CLASSICAL_112_PLANE", "--input-format=1"),
        ("no engine can play", "--input-format=INPUT_UNKNOWN"),
        ("weight file already", f"--input={TOWER}"),
        ("needs --onnx-output-wdl", "--onnx-output-wdl= --fix-wdl-softmax"),
        ("names 'x' as its input", "--no-validate-weights --onnx-input=x --fix-rule50"),
    ],
)
def test_onnx2leela_refuses(tmp_path, cause, flags):
    onnx.save(small_model(), tmp_path / "in")
    assert_fails(tmp_path, cause, "onnx2leela", "--input=in", "--output=out", *NAMES, *flags.split())


def test_without_validation_any_names_are_stored(tmp_path):
    assert (
        "ONNX model\n" not in wrap(small_model(), tmp_path, "--no-validate-weights", "--onnx-input=x").stdout
    )
    assert read_net(tmp_path / "net.pb.gz").onnx_model.input_planes == "x"


@pytest.mark.parametrize("mode", ["leela2onnx", "onnx2leela"])
def test_nothing_is_lost(tmp_path, mode):
    (tmp_path / "in").write_bytes(
        TOWER.read_bytes() if mode == "leela2onnx" else small_model().SerializeToString()
    )
    (tmp_path / "old").write_text("an earlier result")
    (tmp_path / "link").symlink_to("in")
    os.mkfifo(tmp_path / "pipe")
    convert = [mode, "--input=in", *[*NAMES, "--onnx-output-mlh=/output/mlh"] * (mode == "onnx2leela")]
    for output in ("in", "./in", "link"):
        assert_fails(tmp_path, "same file", *convert, f"--output={output}")
    assert_fails(tmp_path, "not an ordinary file", *convert, "--output=pipe")
    limit = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (1000, 1000))
    assert_fails(tmp_path, "File too large", *convert, "--output=old", preexec_fn=limit)
