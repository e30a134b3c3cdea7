"""The GPU providers, through a double that computes on the CPU.

The names and values below were compared with the runtime's source: *_execution_provider_info.cc of CUDA,
TensorRT, ROCm and MIGraphX, coreml_options.cc, dml_provider_factory.cc and provider_registration.cc.
"""

import os
import re
import subprocess
import time

import ceres
import numpy as np
import onnx
import pytest
from harness import NETS, TOWER, Host, best_moves, check_nets, engine, evaluate, run, uci
from onnx_runtime import MODELS, WRAPPED, RuntimeDouble

SMALL = NETS / "classical-structure1-scalar.pb.gz"
NET, MODEL = f"--weights={SMALL}", f"--weights={WRAPPED}"
CUDA = {"device_id": "0", "cudnn_conv_algo_search": "HEURISTIC"}
USUAL = {"optimization": "99", "threads": "0", "mode": "0"}


@pytest.fixture
def double(tmp_path, monkeypatch):
    return RuntimeDouble(tmp_path / "runtime", monkeypatch)


def engine_folders(tmp_path):
    return [path for path in (tmp_path / "xdg_cache_home" / "leeward").glob("onnx-*") if path.is_dir()]


def start(double, backend, keys="", net=NET, **options):
    """What the engine says as it evaluates one position."""
    return run("eval", net, *double.flags(backend, keys), stdin="startpos", **options).stderr


def steps_of(settings, providers):
    return [(settings | {"dimension": f"batch={size}"}, providers) for size in (16, 32, 48, 64)]


COREML = {"ModelFormat": "MLProgram", "AllowLowPrecisionAccumulationOnGPU": "1"}
ONE_STEP = USUAL | {"dimension": "batch=8"}


@pytest.mark.parametrize(
    "backend, keys, sessions",
    [
        ("cuda", "", [(USUAL, {"CUDA": CUDA})]),
        (
            "cuda",
            "gpu=1,threads=3,optimize=1",
            [({"optimization": "1", "threads": "3", "mode": "0"}, {"CUDA": CUDA | {"device_id": "1"}})],
        ),
        ("rocm", "gpu=2", [(USUAL, {"ROCM": {"device_id": "2"}})]),
        ("dml", "gpu=1", steps_of(USUAL | {"memory_pattern": "0"}, {"DML": {"device_id": "1"}})),
        ("coreml", "", steps_of(USUAL, {"CoreML": COREML | {"MLComputeUnits": "CPUAndGPU"}})),
        (
            "coreml",
            "gpu=1,batch=8,steps=1",
            [(ONE_STEP, {"CoreML": COREML | {"MLComputeUnits": "CPUAndNeuralEngine"}})],
        ),
        ("coreml", "gpu=7,batch=8,steps=1", [(ONE_STEP, {"CoreML": COREML | {"MLComputeUnits": "ALL"}})]),
    ],
)
def test_options(double, backend, keys, sessions):
    remarks = start(double, f"onnx-{backend}", keys)
    assert f" on onnx-{backend} (fp16, " in remarks and "WARNING" not in remarks
    assert double.sessions() == sessions
    pinned = [
        ["CudaPinned", providers["CUDA"]["device_id"], "-1"]
        for _, providers in sessions
        if "CUDA" in providers
    ]
    assert double.calls("memory") == pinned


def tensorrt_options(folder, step, least, usual, most):
    return {
        "device_id": "0",
        "trt_builder_optimization_level": "3",
        "trt_layer_norm_fp32_fallback": "1",
        "trt_force_sequential_engine_build": "1",
        "trt_context_memory_sharing_enable": "1",
        "trt_max_partition_iterations": "1000",
        "trt_min_subgraph_size": "1",
        "trt_profile_min_shapes": f"/input/planes:{least}x112x8x8",
        "trt_profile_opt_shapes": f"/input/planes:{usual}x112x8x8",
        "trt_profile_max_shapes": f"/input/planes:{most}x112x8x8",
        "trt_engine_cache_enable": "1",
        "trt_engine_cache_path": str(folder),
        "trt_engine_cache_prefix": f"step{step}",
        "trt_timing_cache_enable": "1",
        "trt_timing_cache_path": str(folder),
    }


LOW_PRECISIONS = {"trt_builder_optimization_level": "5", "trt_fp16_enable": "1", "trt_int8_enable": "1"}


@pytest.mark.parametrize(
    "keys, version, profiles, more, last_rows",
    [
        ("", "", [(4, 256, 1024)], {}, 4),
        ("batch=8,steps=2", "", [(1, 8, 8), (9, 16, 16)], {}, 1),
        ("batch=8,optimize=8", "1.23.0", [(1, 8, 8)], LOW_PRECISIONS | {"trt_bf16_enable": "1"}, 1),
        ("batch=8,optimize=8", "1.22.1", [(1, 8, 8)], LOW_PRECISIONS, 1),
    ],
)
def test_options_of_tensorrt(double, tmp_path, keys, version, profiles, more, last_rows):
    double.set(version=version)
    start(double, "onnx-trt", keys)
    (folder,) = engine_folders(tmp_path)
    sessions = [
        (USUAL, {"Tensorrt": tensorrt_options(folder, step, *profile) | more, "CUDA": CUDA})
        for step, profile in enumerate(profiles, 1)
    ]
    assert double.sessions() == 2 * sessions  # Those that build, and those that play.
    assert double.calls("append")[-2:] == [["Tensorrt"], ["CUDA"]]
    assert double.calls("run")[-1][1] == str(last_rows)


def test_options_of_migraphx(double, tmp_path):
    start(double, "onnx-migraphx", "gpu=1")
    (folder,) = engine_folders(tmp_path)
    options = {"device_id": "1", "migraphx_model_cache_dir": str(folder)}
    assert double.sessions() == 2 * steps_of(USUAL, {"MIGraphX": options})
    switches = ["exhaustive_tune", "fp16_enable", "bf16_enable", "fp8_enable"]
    for count in (1, 4):
        start(double, "onnx-migraphx", f"batch=2,steps=1,optimize={4 + count}")
        found = double.sessions()[-1][1]["MIGraphX"]
        assert [name for name, value in found.items() if value == "1"] == [
            f"migraphx_{s}" for s in switches[:count]
        ]


@pytest.mark.parametrize("input_type, name", [(np.float16, "squares"), (np.uint8, "squares_byte")])
def test_options_for_a_ceres_net(double, tmp_path, input_type, name):
    onnx.save(ceres.random_net(input_type=input_type, has_state=True), tmp_path / "net.onnx")
    net = f"--weights={tmp_path}/net.onnx"
    assert "WARNING" not in start(double, "onnx-trt", "batch=4", net)
    settings, providers = double.sessions()[-1]
    assert settings["optimization"] == "2" and providers["Tensorrt"]["trt_fp16_enable"] == "1"
    assert re.fullmatch(
        rf"{name}:4x64x137,prior_state\S*:4x64x4", providers["Tensorrt"]["trt_profile_max_shapes"]
    )
    # The reference must follow the temperature, though that of the default one is in the cache by now.
    start(double, "onnx-dml", "batch=4,steps=1,v1temp=0.05,v2frac=0", net)
    assert double.sessions()[-1][0]["dimension"] == "batch_size=4"


def test_model_for_tensorrts_plugins(double, tmp_path):
    """The real runtime runs the node here as a function of the model's own."""
    model = ceres.random_net(input_type=np.float32)
    operators = list(model.opset_import)
    body = [onnx.helper.make_node("Identity", ["in"], ["out"])]
    model.functions.append(onnx.helper.make_function("trt.plugins", "Copy", ["in"], ["out"], body, operators))
    model.opset_import.append(onnx.helper.make_opsetid("trt.plugins", 1))
    model.graph.node.append(onnx.helper.make_node("Copy", ["policy"], ["unused"], domain="trt.plugins"))
    onnx.save(model, tmp_path / "net.onnx")
    flags = [f"--weights={tmp_path}/net.onnx", *double.flags("onnx-trt", "batch=4,plugins=/opt/plugins.so")]
    assert "run leeward tune --backend=onnx-trt" in uci("go nodes 1", *flags)
    assert "cannot be checked against the CPU's" in run("tune", *flags).stderr
    assert double.sessions()[-1][1]["Tensorrt"]["trt_extra_plugin_lib_paths"] == "/opt/plugins.so"
    assert " nodes 5 " in uci("go nodes 5", *flags)


def test_coreml_before_1_24(double):
    double.set(version="1.23.2")
    remarks = start(double, "onnx-coreml", "steps=1")
    assert "WARNING: Core ML is very slow before" in remarks and "(fp32, " in remarks


@pytest.mark.parametrize(
    "count, runs", [(1, [(1, 4)]), (5, [(2, 8)]), (12, [(3, 12)]), (27, [(3, 12), (3, 12), (1, 4)])]
)
def test_a_batch_takes_the_smallest_session_that_holds_it(double, count, runs):
    evaluate(["startpos"] * count, NET, "--threads=1", *double.flags("onnx-dml", "batch=4,steps=3"))
    self_test = [(2, 8), (1, 4), (2, 8), (3, 12)]
    assert [(int(session), int(rows)) for session, rows in double.calls("run")] == self_test + runs


def test_parity_in_steps(double):
    check_nets(MODELS, *double.flags("onnx-dml", "batch=7,steps=3"))


def test_threads_take_turns(double):
    """The double fails a run that overlaps another."""
    output = uci("go nodes 1000", NET, "--threads=4", *double.flags("onnx-dml", "batch=8,steps=1"))
    assert "ERROR" not in output and len(best_moves(output)) == 1


@pytest.mark.parametrize("net", [NET, MODEL])
@pytest.mark.parametrize(
    "fault, complaint",
    [
        ("wrong", "fails its self-test .* in batches of 5 it disagrees with the CPU"),
        ("wrong-when-full", "fails its self-test .* in batches of 256 it disagrees with the CPU"),
        ("not-finite", "fails its self-test .* its output is not finite"),
        ("fallback", r"the CUDA provider takes no part of the model: the runtime has put \d+ nodes on CPU"),
    ],
)
def test_a_faulty_provider_is_refused(double, net, fault, complaint):
    double.set(fault=fault)
    assert re.search(
        f"error: cannot start the onnx-cuda .*{complaint}", start(double, "onnx-cuda", net=net, status=1)
    )


def test_fp16_gives_way_unless_it_was_asked_for(double):
    double.set(fault="wrong-in-fp16")
    assert re.search(
        r"falling back to fp32: .* on onnx-dml \(fp32", start(double, "onnx-dml", "steps=1"), re.S
    )
    assert "try precision=fp32" in start(double, "onnx-dml", "steps=1,fp16=true", status=1)


@pytest.mark.parametrize(
    "fault, warning",
    [
        ("partial", r"does not run the whole model: the runtime has put 3 nodes on CPU.*; 3 nodes on CPU\)"),
        ("silent", "does not say whether the Dml provider runs the whole model"),
        ("no-cpu-kernel", "cannot be checked against the CPU's: .*implementation for MatMul"),
    ],
)
def test_what_is_doubtful_is_said(double, fault, warning):
    double.set(fault=fault)
    assert re.search(f"WARNING: .*{warning}", start(double, "onnx-dml", "steps=1", MODEL), re.S)


@pytest.mark.parametrize(
    "providers, fault, outcome",
    [
        (RuntimeDouble.ALL_PROVIDERS, "slow-cpu", r"^onnx-trt is building.* on onnx-trt "),
        ("Dml,CoreML", "slow-cpu", r"^loaded .* on onnx-dml "),
        (
            "Tensorrt",
            "no-tensorrt",
            r"^passed over: [^\n]*library: libnvinfer.so.10[^\n]*\nloaded .* on onnx-cpu ",
        ),
        ("Dml", "slow-gpu", r"^passed over: .*onnx-dml is slower than the CPU.* on onnx-cpu "),
        ("Dml", "wrong", r"^passed over: .*disagrees.* on onnx-cpu "),
        ("", "", r"^loaded .* on onnx-cpu "),
    ],
)
def test_auto_picks_a_provider_for_a_model(double, providers, fault, outcome):
    double.set(providers=providers, fault=fault)
    assert re.search(outcome, start(double, "auto", "batch=4,steps=1", MODEL), re.S)


def test_auto_keeps_to_our_own_backends_for_a_net_with_ops(double):
    assert " on onnx-" not in start(double, "auto") and not double.sessions()


def test_several_cards(double):
    output = uci(
        "go nodes 200", NET, *double.flags("multiplexing", "backend=onnx-dml,steps=1,(gpu=0),(gpu=1)")
    )
    assert [providers["DML"]["device_id"] for _, providers in double.sessions()] == ["0", "1"]
    assert "WARNING" not in output and len(best_moves(output)) == 1


# Engines.

FEW = "batch=4"


def builds(double):
    count = len(double.calls("build"))
    double.forget()
    return count


def test_engines_are_kept_by_model_options_and_version(double):
    for net, keys, version, expected in [
        (NET, FEW, "1.30.0", 1),
        (NET, FEW, "1.30.0", 0),
        (NET, FEW + ",threads=2", "1.30.0", 0),
        (f"--weights={TOWER}", FEW, "1.30.0", 1),
        (NET, FEW + ",fp16=false", "1.30.0", 1),
        (NET, FEW + ",optimize=4", "1.30.0", 1),
        (NET, "batch=5", "1.30.0", 1),
        (NET, FEW, "1.30.1", 1),
        (NET, FEW, "1.30.0", 0),
    ]:
        double.set(version=version)
        start(double, "onnx-trt", keys, net)
        assert builds(double) == expected, (net, keys, version)


NVIDIA_LIBRARIES = r"""
#include <stdio.h>
#include <stdlib.h>
int cuInit(unsigned flags) { return 0; }
int cuDeviceGet(int *device, int number) { *device = number; return 0; }
int cuDeviceGetName(char *name, int size, int card) { snprintf(name, size, "%s", getenv("CARD")); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { *bytes = 1 << 30; return 0; }
int getInferLibVersion(void) { return atoi(getenv("TENSORRT")); }
"""


def test_engines_are_kept_by_card_and_by_tensorrts_version(double, tmp_path, monkeypatch):
    """TensorRT is where pip puts it, which the system's loader does not know."""
    (capi := tmp_path / "site" / "onnxruntime" / "capi").mkdir(parents=True)
    (tensorrt := tmp_path / "site" / "tensorrt_libs").mkdir()
    (double.folder / "libonnxruntime.so.1").rename(capi / "libonnxruntime.so.1")
    for path in (double.folder / "libcuda.so.1", tensorrt / "libnvinfer.so.10"):
        command = ["cc", "-x", "c", "-", "-shared", "-fPIC", f"-Wl,-soname,{path.name}", "-o", path]
        subprocess.run(command, input=NVIDIA_LIBRARIES, text=True, check=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(double.folder))
    double.folder = tmp_path / "site"
    for card, gpu, version, expected in [("A", 0, 1, 1), ("A", 1, 1, 0), ("B", 0, 1, 1), ("A", 0, 2, 1)]:
        monkeypatch.setenv("CARD", f"Card {card}")
        monkeypatch.setenv("TENSORRT", str(version))
        assert f"on onnx-trt (Card {card}, " in start(double, "onnx-trt", f"{FEW},gpu={gpu}")
        assert builds(double) == expected, (card, gpu, version)


def test_a_damaged_engine_is_built_again_and_so_is_any_by_tune(double, tmp_path):
    start(double, "onnx-trt", FEW)
    (folder,) = engine_folders(tmp_path)
    (folder / "step1.engine").write_text("eng")
    assert "the stored engine is of no use" in start(double, "onnx-trt", FEW)
    assert f"stored in {folder}" in run("tune", NET, *double.flags("onnx-trt", FEW)).stderr
    assert builds(double) == 3


def test_without_a_cache_the_engine_is_built_in_memory(double, tmp_path):
    (tmp_path / "xdg_cache_home").touch()
    assert "no cache to keep it in" in start(double, "onnx-trt", FEW)
    ((_, providers),) = double.sessions()
    assert "trt_engine_cache_enable" not in providers["Tensorrt"]


@pytest.mark.parametrize(
    "fault, cause", [("build-fails", "failed to create engine"), ("build-crashes", "signal 6")]
)
def test_a_failed_build(double, fault, cause):
    """A mode that reports on the backend fails. A game goes on."""
    double.set(fault=fault, providers="Tensorrt")
    assert re.search(
        f"error: .*has not built its engine: .*{cause}", start(double, "onnx-trt", FEW, status=1)
    )
    with Host(NET, *double.flags("onnx-trt", FEW)) as host:
        assert cause in host.ask("ucinewgame", "WARNING: cpu goes on playing in place of onnx-trt")
        assert " nodes 5 " in host.ask("go nodes 5", "bestmove")


def await_build(double):
    """Returns the number of the process that builds."""
    deadline = time.monotonic() + 120
    while not double.calls("build"):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return int(double.calls("build")[0][0])


@pytest.mark.parametrize(
    "net, backend, keys, stand_in",
    [
        (NET, "onnx-trt", FEW, "cpu"),
        (MODEL, "auto", FEW, "onnx-cuda"),
        (NET, "multiplexing", f"backend=onnx-trt,{FEW}", "cpu"),
    ],
)
def test_another_backend_plays_during_the_build(double, tmp_path, net, backend, keys, stand_in):
    """The build lasts until the test ends it, so a command that waited for it would never be answered."""
    double.set(gate=tmp_path / "gate", fault="slow-cpu" if net == MODEL else "slow-gpu")
    double.set(providers="Tensorrt,CUDA" if net == MODEL else "Tensorrt")
    with Host(net, *double.flags(backend, keys)) as host:
        assert f"(building; {stand_in} (" in host.ask("ucinewgame", "plays in its place")
        host.ask("go infinite", " nodes ")
        host.ask("isready", "readyok")
        host.ask("stop", "bestmove")
        (tmp_path / "gate").touch()
        host.ask("", "the engine of onnx-trt is ready")
        assert "plays in its place" not in host.ask("ucinewgame;isready", "calibrated").splitlines()[-1]
        double.forget()
        host.ask("go nodes 5", "bestmove")
        assert double.calls("run") and all(int(rows) <= 4 for _, rows in double.calls("run"))


def test_quit_ends_the_build_and_the_next_starts_afresh(double, tmp_path):
    double.set(gate=tmp_path / "gate", providers="Tensorrt")
    with Host(NET, *double.flags("onnx-trt", FEW)) as host:
        host.ask("ucinewgame", "onnx-trt has been building its engine for ")
        builder = await_build(double)
        print("quit", file=host.process.stdin, flush=True)
        assert host.process.wait() == 0
    with pytest.raises(ProcessLookupError):
        os.kill(builder, 0)
    (tmp_path / "gate").touch()
    assert "of no use" not in start(double, "onnx-trt", FEW)
    assert builds(double) == 2


def test_two_engines_build_once(double, tmp_path):
    double.set(gate=tmp_path / "gate")
    command = [engine(), "eval", NET, *double.flags("onnx-trt", FEW)]
    pipes = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as first, subprocess.Popen(command, **pipes) as second:
        try:
            assert all("is building" in process.stderr.readline() for process in (first, second))
            await_build(double)
        finally:
            (tmp_path / "gate").touch()
        assert first.wait() == second.wait() == 0
    assert builds(double) == 1


def test_a_benchmark_times_the_engine_and_no_stand_in(double):
    done = run("benchmark", NET, "--nodes=10", "--num-positions=1", *double.flags("onnx-trt", FEW))
    assert "on onnx-trt (fp16" in done.stderr and "in its place" not in done.stderr


# Reports.


def test_doctor_lists_and_tests_the_providers(double):
    double.set(providers="Tensorrt,Dml", fault="no-tensorrt")
    report = run("doctor", NET, *double.flags("auto")).stdout
    assert re.search(
        r"providers: Tensorrt, Dml, CPU\n  onnx-trt: .*libnvinfer.*\n  onnx-dml: its provider starts", report
    )
    assert re.findall(r"  (onnx-\w+): ok on ", report) == ["onnx-dml", "onnx-cpu"]


@pytest.mark.long
@pytest.mark.unsanitized
@pytest.mark.parametrize("net, own_rows", [(NET, True), (MODEL, False)])
def test_sysbench_times_the_providers(double, net, own_rows):
    double.set(providers="Dml", fault="slow-cpu")
    report = run("sysbench", net, *double.flags("auto")).stdout
    assert re.findall(r"\n(onnx-\w+) +\d+", report) == ["onnx-dml", "onnx-cpu"]
    assert ("\ncpu " in report) == own_rows
    assert own_rows or "Recommended: --backend=onnx-dml " in report


@pytest.mark.long
@pytest.mark.unsanitized
def test_gpucheck_times_the_providers_beside_ours(double, machine):
    double.set(providers="Dml")
    keys = f"--backend-opts=libdir='{machine.folder}:{double.folder}',max_batch=64,race=false,steps=1"
    report = run("gpucheck", NET, keys).stdout
    rates = dict(
        zip(["cuda-auto", "onnx-dml"], map(int, re.findall(r"Search: .*, (\d+) evaluations/s", report)))
    )
    assert (
        len(rates) == 2 and f"--backend={max(rates, key=rates.get)}\n" in report.split("Recommended for")[1]
    )


@pytest.mark.long
@pytest.mark.parametrize(
    "fault, status, verdict", [("", 0, "All is well"), ("wrong", 1, "FAILED: .*disagrees")]
)
def test_gpucheck_takes_a_model(double, fault, status, verdict):
    double.set(providers="Dml", fault=fault)
    assert re.search(
        f"on onnx-dml\n.*{verdict}", run("gpucheck", MODEL, *double.flags("auto"), status=status).stdout, re.S
    )
