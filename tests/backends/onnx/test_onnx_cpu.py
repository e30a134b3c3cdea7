"""The real ONNX Runtime: finding it, its results, and models that it cannot run."""

import gzip
import json
import re
import shutil

import numpy as np
import onnx
import pytest
from harness import NETS, TOWER, TRANSFORMER, best_moves, check_nets, engine, evaluate, run, shared, uci
from onnx import TensorProto, helper, numpy_helper
from onnx_runtime import LIBRARY, MODELS, SITE_PACKAGES, WRAPPED, RuntimeDouble, onnx_flags

NET, MODEL = f"--weights={TOWER}", f"--weights={WRAPPED}"
EXACT = ["--backend=cpu", "--backend-opts=precision=fp32"]


def positions_of(net):
    with gzip.open(str(net).replace(".pb.gz", ".expected.jsonl.gz")) as file:
        return [json.loads(line)["position"] for line in file]


def assert_close(found, expected, tolerance=1e-4):
    assert len(found) == len(expected) > 0
    for one, other in zip(found, expected):
        assert one.keys() == other.keys()
        for key in one:
            assert one[key] == pytest.approx(other[key], abs=tolerance, rel=tolerance), key


@pytest.mark.parametrize("folder", [MODELS, NETS], ids=["wrapped", "converted"])
def test_parity(folder):
    check_nets(folder, *onnx_flags())


@pytest.mark.long
@pytest.mark.unsanitized
def test_parity_in_fp16():
    check_nets(NETS, *onnx_flags(keys="fp16=true"), reduced=True)


@pytest.mark.long
@pytest.mark.unsanitized
@pytest.mark.parametrize("half", ["false", "true"])
def test_parity_of_trained_nets(half):
    check_nets(shared("third-party/nets"), *onnx_flags(keys=f"fp16={half}"), reduced=half == "true")


@pytest.mark.parametrize(
    "keys",
    [
        "batch=3,steps=4",
        "batch=600,steps=4",
        "min_batch=11,threads=2,optimize=0",
        "opset=13,ir=7,alt_mish=false,alt_layernorm=true,no_shape=true,datatype=f32,optimize=1,gpu=0",
    ],
)
def test_lc0s_keys_change_no_result(keys):
    net = NETS / "attn-pemap-smolgen-gating-mish.pb.gz"
    flags = [f"--weights={net}", "--chess960", "--threads=1"]
    positions = positions_of(net)[:45]
    done = run("eval", *flags, *onnx_flags(keys=keys), stdin="\n".join(positions))
    assert " on onnx-cpu " in done.stderr and "WARNING" not in done.stderr
    assert_close(list(map(json.loads, done.stdout.splitlines())), evaluate(positions, *flags, *EXACT))


def test_other_heads():
    heads = "policy_head=optimistic,value_head=q,error_head=true,mlh=false"
    flags = [f"--weights={TRANSFORMER}"]
    found = evaluate(["startpos"], *flags, *onnx_flags(keys=heads))
    assert_close(
        found, evaluate(["startpos"], *flags, "--backend=cpu", f"--backend-opts=precision=fp32,{heads}")
    )
    assert found != evaluate(["startpos"], *flags, *onnx_flags())


@pytest.mark.parametrize(
    "key, complaint",
    [
        ("datatype=f8", "datatype must be f32, f16 or bf16, not 'f8'"),
        ("precision=half", "precision must be auto, fast, fp32, fp16 or bf16, not 'half'"),
        ("steps=0", "steps must be a whole number from 1 to 32"),
        ("opset=99", "opset"),
        ("input_format=9", "input_format must be 1 to 5, 132 or 133, not 9"),
    ],
)
def test_bad_keys_are_named(key, complaint):
    assert complaint in run("eval", NET, *onnx_flags(keys=key), status=1).stderr


def small_model(path, *, batch="N", policy_size=1858, extra=(), hidden="mean", opset=17):
    """Its value is tanh of a hundredth of the 50-move plane. `extra` nodes make `hidden` from "mean"."""
    value = np.zeros((112, 1), np.float32)
    value[109] = 0.01
    nodes = [
        helper.make_node("ReduceMean", ["/input/planes"], ["mean"], axes=[2, 3], keepdims=0),
        *extra,
        helper.make_node("MatMul", [hidden, "to_policy"], ["/output/policy"]),
        helper.make_node("MatMul", [hidden, "to_value"], ["sum"]),
        helper.make_node("Tanh", ["sum"], ["/output/value"]),
    ]
    weights = {"to_policy": np.zeros((112, policy_size), np.float32), "to_value": value}
    graph = helper.make_graph(
        nodes,
        "small",
        [helper.make_tensor_value_info("/input/planes", TensorProto.FLOAT, [batch, 112, 8, 8])],
        [
            helper.make_tensor_value_info("/output/policy", TensorProto.FLOAT, [batch, "moves"]),
            helper.make_tensor_value_info("/output/value", TensorProto.FLOAT, [batch, 1]),
        ],
        [numpy_helper.from_array(array, name) for name, array in weights.items()],
    )
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", opset)]), path)
    return f"--weights={path}"


CLOCKS = range(0, 70, 10)
WITH_CLOCKS = [f"fen 4k3/8/8/8/8/8/4P3/4K3 w - - {clock} 80" for clock in CLOCKS]


@pytest.mark.parametrize("batch, keys", [("N", ""), (None, "batch=2,steps=2"), (3, "batch=16"), (1, "")])
def test_bare_model_with_a_free_or_fixed_batch(tmp_path, batch, keys):
    net = small_model(tmp_path / "net.onnx", batch=batch)
    found = evaluate(WITH_CLOCKS, net, "--threads=1", *onnx_flags("auto", keys))
    assert [one["q"] for one in found] == pytest.approx(np.tanh(np.array(CLOCKS) / 100), abs=1e-5)


def test_bare_model_with_another_input_format(tmp_path):
    """Format 4 divides the counter by 100."""
    found = evaluate(WITH_CLOCKS, small_model(tmp_path / "net.onnx"), *onnx_flags(keys="input_format=4"))
    assert [one["q"] for one in found] == pytest.approx(np.tanh(np.array(CLOCKS) / 10000), abs=1e-6)


def assert_one_line_and_alive(flags, cause):
    """The engine names the cause, answers on, and plays once it has a net that it can run."""
    repair = f"setoption name WeightsFile value {TOWER};setoption name Backend value cpu"
    output = uci(f"isready;go nodes 1;isready;{repair};go nodes 5", *flags)
    before, after = output.rsplit("readyok\n", 1)
    errors = {line for line in before.splitlines() if "ERROR" in line}
    assert len(errors) == 1 and re.search(cause, errors.pop()), output
    assert all(line.startswith(("info ", "readyok", "bestmove ")) for line in before.splitlines()[1:]), output
    assert " nodes 5 " in after and len(best_moves(after)) == 1
    done = run("eval", *flags, status=1)
    assert done.stderr.count("\n") == 1 and re.search(cause, done.stderr), done.stderr


def test_cut_model(tmp_path):
    net = small_model(path := tmp_path / "net.onnx")
    path.write_bytes(path.read_bytes()[:-5000])
    assert_one_line_and_alive([net, *onnx_flags()], "cut short")


def test_model_with_another_input(tmp_path):
    net = small_model(path := tmp_path / "net.onnx")
    model = onnx.load(path)
    model.graph.input[0].type.tensor_type.shape.dim[1].dim_value = 19
    onnx.save(model, path)
    assert_one_line_and_alive([net, *onnx_flags()], r"\[N, 19, 8, 8\]")


def test_model_whose_output_has_another_shape_than_it_says(tmp_path):
    net = small_model(tmp_path / "net.onnx", policy_size=1900)
    assert_one_line_and_alive([net, *onnx_flags()], "cannot run the model.*1900")


# The runtime throws a C++ exception in these two, which the address sanitizer cannot follow in a C program.
@pytest.mark.unsanitized
def test_model_with_a_missing_operator(tmp_path):
    extra = [helper.make_node("Castle", ["mean"], ["castled"])]
    net = small_model(tmp_path / "net.onnx", extra=extra, hidden="castled")
    assert_one_line_and_alive([net, *onnx_flags()], "cannot load the model.*No Op registered for Castle")


@pytest.mark.unsanitized
def test_model_that_is_newer_than_the_runtime(tmp_path):
    net = small_model(tmp_path / "net.onnx", opset=99)
    assert_one_line_and_alive([net, *onnx_flags()], r"ONNX Runtime [\d.]+ cannot load the model.*Opset 99")


def test_model_whose_output_is_not_finite(tmp_path):
    extra = [helper.make_node("Log", ["mean"], ["logarithm"])]
    net = small_model(tmp_path / "net.onnx", extra=extra, hidden="logarithm")
    assert_one_line_and_alive([net, *onnx_flags()], "its output is not finite")


def test_model_for_tensorrts_plugins(tmp_path):
    extra = [helper.make_node("Fused", ["mean"], ["fused"], domain="trt.plugins")]
    net = small_model(tmp_path / "net.onnx", extra=extra, hidden="fused")
    assert_one_line_and_alive([net, *onnx_flags()], "use onnx-trt, and name .* with plugins=")


def test_runtime_that_is_too_old(tmp_path, monkeypatch):
    double = RuntimeDouble(tmp_path / "runtime", monkeypatch)
    double.set(version="1.15.1")
    assert_one_line_and_alive([MODEL, *double.flags("auto")], "1.15.1, which is too old.*pip install")


def test_no_runtime(tmp_path):
    assert_one_line_and_alive(
        [MODEL, *onnx_flags("auto", folder=tmp_path)], "is not in .*pip install .?onnxruntime"
    )


def test_damaged_runtime(tmp_path):
    (tmp_path / "libonnxruntime.so.1").write_text("Not Found")
    assert_one_line_and_alive(
        [MODEL, *onnx_flags("auto", folder=tmp_path)], "libonnxruntime.so.1: .*pip install"
    )


def test_provider_that_the_runtime_lacks():
    cause = "has no Dml provider, only .*CPU.*pip install onnxruntime-directml"
    assert_one_line_and_alive([NET, *onnx_flags("onnx-dml")], cause)


def test_our_own_backends_say_what_runs_a_model():
    assert_one_line_and_alive([MODEL, "--backend=cpu"], "cpu backend cannot run .* ONNX model; use auto")


IN_PIP = "lib/python3.12/site-packages/onnxruntime/capi/libonnxruntime.so.1.99.0"


@pytest.mark.parametrize(
    "variable, value, place",
    [
        ("VIRTUAL_ENV", "", IN_PIP),
        ("CONDA_PREFIX", "", "lib/libonnxruntime.so.1"),
        ("LD_LIBRARY_PATH", "", "libonnxruntime.so.1"),
        ("PATH", "bin", IN_PIP),
        ("PATH", "bin", "lib/x86_64-linux-gnu/libonnxruntime.so.1.21"),
        ("HOME", "", f".local/{IN_PIP}"),
        ("UNUSED", "", "bin/libonnxruntime.so"),
    ],
)
def test_runtime_is_found(tmp_path, monkeypatch, variable, value, place):
    """Only the double has a Dml provider, so any other runtime on this machine is passed by."""
    double = RuntimeDouble(tmp_path / "runtime", monkeypatch)
    for folder in (tmp_path / "bin", (tmp_path / place).parent):
        folder.mkdir(parents=True, exist_ok=True)
    (double.folder / "libonnxruntime.so.1").rename(tmp_path / place)
    program = shutil.copy(engine(), tmp_path / "bin")
    monkeypatch.setenv(variable, str(tmp_path / value))
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    flags = [MODEL, "--backend=onnx-dml", "--backend-opts=batch=2,steps=1"]
    assert " on onnx-dml " in run("eval", *flags, program=program).stderr
    assert double.calls("telemetry") == [["1"]]


@pytest.mark.parametrize("folder", [LIBRARY.parent, SITE_PACKAGES.parents[2], f"/none:{SITE_PACKAGES}"])
def test_libdir_names_the_folder_or_one_above(folder):
    assert " on onnx-cpu " in run("eval", MODEL, *onnx_flags(folder=folder)).stderr


@pytest.mark.parametrize(
    "keys, has_runtime, reason",
    [
        ("precision=fp32", False, "pip install"),
        ("precision=fp32,threads=2", False, "pip install"),
        ("precision=fp32,isa=c", True, "are those of cpu"),
        ("precision=fp32,chunk=2", True, "are those of cpu"),
        ("precision=int16", True, "are those of cpu"),
    ],
)
def test_cpu_still_stands_in(tmp_path, keys, has_runtime, reason):
    flags = onnx_flags(keys=keys, folder=SITE_PACKAGES if has_runtime else tmp_path)
    remarks = run("eval", NET, *flags).stderr
    assert reason in remarks and "cpu stands in for lc0's onnx-cpu\n" in remarks and " on cpu " in remarks
    assert evaluate(["startpos"], NET, *flags) == evaluate(["startpos"], NET, "--backend=cpu", flags[1])


@pytest.mark.parametrize("net", [NET, MODEL])
@pytest.mark.parametrize(
    "wrapper, keys",
    [
        ("multiplexing", "backend=onnx-cpu,(),()"),
        ("demux", "backend=onnx-cpu,(),(batch=4)"),
        ("check", "backend=onnx-cpu,freq=1,mode=display"),
    ],
)
def test_under_wrappers(net, wrapper, keys):
    output = uci("go nodes 100", net, "--threads=2", *onnx_flags(wrapper, keys))
    assert "onnx-cpu (fp32" in output and "ERROR" not in output and "WARNING" not in output
    assert len(best_moves(output)) == 1
    if wrapper == "check":
        assert max(map(float, re.findall(r"value is off by (\S+)", output))) < 1e-4


def test_selfplay_and_benchmarks_take_a_model(tmp_path):
    flags = [MODEL, *onnx_flags("auto")]
    # The 50-move rule ends this game soon. A random net's whole game may get so long that it is dropped.
    (book := tmp_path / "book.pgn").write_text('[FEN "4k3/7r/8/8/8/8/R7/4K3 w - - 94 80"]\n\n*\n')
    games = run("selfplay", *flags, f"--openings-pgn={book}", "--games=1", "--visits=2", "--training").stdout
    assert "gameready trainingfile" in games and "tournamentstatus final" in games
    assert "Nodes searched" in run("benchmark", *flags, "--nodes=20", "--num-positions=1").stdout
    table = run("backendbench", *flags, "--batches=1", "--max-batch-size=2").stdout
    assert re.search(r"\n *2, *\d+", table)


def test_doctor(tmp_path):
    report = run("doctor", MODEL, *onnx_flags("auto")).stdout
    assert re.search(rf"ONNX Runtime: version [\d.]+, in \S+{LIBRARY.name}; providers: .*CPU\n", report)
    assert re.search(r"against ONNX Runtime on the CPU\n  onnx-cpu: ok on .*\n\n", report)
    assert "can play, on onnx-cpu" in report
    report = run("doctor", MODEL, *onnx_flags("auto", folder=tmp_path), status=1).stdout
    assert "  ONNX Runtime: ONNX Runtime is not in" in report and "this net needs ONNX Runtime" in report
