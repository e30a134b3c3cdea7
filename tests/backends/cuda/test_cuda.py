"""The host code of the CUDA backends, on stand-ins that compute on the CPU (see standin/standin.h).

None of this is a result on a GPU.
"""

import re
import subprocess

import harness
import pytest
from harness import NETS, ROOT, TOWER, TRANSFORMER, best_moves, check_nets, evaluate, run, uci

NET = f"--weights={TOWER}"


@pytest.mark.long
@pytest.mark.parametrize("backend, largest_batch", [("cuda", 16), ("cuda-fp16", 64)])
def test_parity(machine, backend, largest_batch):
    check_nets(NETS, *machine.flags(backend, f"max_batch={largest_batch}"), reduced="fp16" in backend)


@pytest.mark.long
@pytest.mark.parametrize("backend, largest_batch", [("cudnn", 64), ("cudnn-fp16", 16)])
def test_parity_with_cudnn(machine, tmp_path, backend, largest_batch):
    """cuDNN serves only convolutions, so one transformer stands for all."""
    for pattern in ("se-*", "classical-*", "attn-pedense-multihead.*"):
        for path in NETS.glob(pattern):
            (tmp_path / path.name).symlink_to(path)
    check_nets(tmp_path, *machine.flags(backend, f"max_batch={largest_batch}"), reduced="fp16" in backend)


@pytest.mark.long
def test_parity_of_trained_nets_in_fp16(machine):
    check_nets(harness.shared("third-party/nets"), *machine.flags("cuda-fp16"), reduced=True, only="meangirl")


@pytest.mark.parametrize("plain", [0, 1])
@pytest.mark.parametrize(
    "backend, net", [("cudnn", "classical-convpolicy"), ("cuda-fp16", "attn-pedense-enc")]
)
def test_parity_with_and_without_fusion_and_graphs(machine, backend, net, plain):
    machine.set(plain=plain)
    check_nets(
        NETS, *machine.flags(backend, "graph_capture=true,max_batch=24"), reduced="fp16" in backend, only=net
    )


@pytest.mark.parametrize(
    "settings, missing, keys, message",
    [
        ({}, "libcuda.so.1", "", "no NVIDIA driver.*install"),
        ({"cards": ""}, None, "", "finds no card"),
        ({"driver": 12080}, None, "", r"up to CUDA 12\.8, and the toolkit is 13\.0; update the driver"),
        ({}, "libnvrtc.so.13", "", "NVRTC is missing; install"),
        ({}, "libcublasLt.so.13", "", "cuBLAS is missing; install.*libcublasLt.so.13"),
        ({}, "libcudnn.so.9", "", "cuDNN is missing; install.*libcudnn.so.9"),
        ({"cards": 52}, None, "", r"Stand-in 0 \(sm_52\) is too old for CUDA 13\.0.*install CUDA 12"),
        ({}, None, "gpu=1", "no device gpu=1"),
        ({"megabytes": 0}, None, "", "net does not fit in the memory"),
        ({"wrong": 32}, None, "", "fails its self-test.*disagrees with the CPU"),
        ({"nan": 0}, None, "", "fails its self-test.*not finite"),
    ],
)
def test_failure_to_start_is_explained(machine, settings, missing, keys, message):
    machine.set(**settings)
    if missing:
        machine.remove(missing)
    assert re.search(message, run("eval", NET, *machine.flags("cudnn", keys), status=1).stderr)
    output = uci("position startpos; go nodes 1; isready", NET, *machine.flags("cudnn", keys))
    assert re.search(f"info string ERROR: .*{message}.*\nbestmove 0000\nreadyok", output)


@pytest.mark.parametrize("settings, precision", [({"cards": 52}, "fp32"), ({"driver": 12020}, "fp16")])
def test_cuda_12_serves_where_13_cannot(machine, settings, precision):
    machine.set(**settings)
    machine.install(12)
    assert f"on cuda-auto (Stand-in 0, {precision})" in run("eval", NET, *machine.flags("auto")).stderr


def test_help_names_the_backends_that_have_a_card(machine):
    assert "cudnn-auto" in run("--help").stdout
    machine.remove("libcuda.so.1")
    assert "cuda" not in run("--help").stdout


def test_selfplay_with_the_clients_flags(machine):
    keys = f"--backend-opts=backend=cudnn-auto,max_batch=32,race=false,libdir='{machine.folder}'"
    output = run("selfplay", NET, keys, "--visits=2", "--games=2", "--resign-percentage=100").stdout
    assert "\nGPU: Stand-in 0, fp16\n" in output and "tournamentstatus final" in output


def test_card_newer_than_the_toolkit(machine):
    machine.set(cards=130)
    assert "(Stand-in 0, fp32)" in run("eval", NET, *machine.flags("cuda")).stderr


def test_auto_backs_off_step_by_step(machine):
    machine.set(wrong=16)
    assert re.search(
        r"falling back to fp32.*on cuda-auto \(Stand-in 0, fp32",
        run("eval", NET, *machine.flags("auto")).stderr,
        re.S,
    )
    machine.set(wrong=32)
    assert re.search(
        r"passed over.*cuda-auto.*disagrees.* on (cpu|opencl) ",
        run("eval", NET, *machine.flags("auto")).stderr,
        re.S,
    )


def test_too_little_memory_shrinks_the_batch(machine):
    machine.set(megabytes=70)
    flags = machine.flags("cuda", "max_batch=64")
    assert re.search(r"room for batches of \d, not 64", run("eval", NET, *flags).stderr)
    check_nets(NETS, *flags, only=TOWER.name.split(".")[0] + ".")


def test_batch_size_in_lc0s_grammar(machine):
    keys = f"--backend-opts=libdir='{machine.folder}',max_batch=32,cudnn(minibatch-size=512)"
    done = run("eval", NET, "--threads=1", keys, stdin="startpos\n" * 100)
    assert "on cudnn " in done.stderr and "WARNING" not in done.stderr
    assert "batches 5 and 0" in done.stderr  # Four for the self-test, and one for all the positions.


def test_search_keeps_two_batches_in_flight_and_replays_graphs(machine):
    done = run(
        f"--weights={TRANSFORMER}",
        *machine.flags("cuda", "graph_capture=true,max_batch=32,minibatch-size=4"),
        "--max-collision-visits-scaling-end=0",
        stdin="go nodes 200\nwait\n",
    )
    assert " nodes 200 " in done.stdout
    assert re.search(r"graph launches [1-9]\d*, most in flight 2\n", done.stderr)


@pytest.mark.parametrize("fault", ["lost", "nan"])
@pytest.mark.parametrize("wrapper", ["multiplexing", "roundrobin", "demux"])
def test_search_outlives_one_of_two_cards(machine, wrapper, fault):
    machine.set(cards="90,86", **{fault: 7})
    output = uci("go nodes 300", NET, *machine.flags(wrapper, "backend=cuda,(gpu=0),(gpu=1)"))
    assert output.count(f"{wrapper} drops its child 1, cuda: ") == 1
    assert " nodes 300 " in output and "nan" not in output and "ERROR" not in output


def test_auto_goes_on_with_the_cpu_when_its_only_card_is_lost(machine):
    machine.set(lost=7)
    output = uci("go nodes 300; isready; go nodes 300", NET, *machine.flags("auto"))
    assert re.search(r"ERROR: CUDA error 719.*passed over.* nodes 300 ", output, re.S)
    assert len(best_moves(output)) == 2 and "0000" not in best_moves(output)


def test_kernel_cache_survives_anything(machine, tmp_path, monkeypatch):
    def compiles():
        return "compiling" in run("eval", NET, *machine.flags("cuda"), stdin="startpos").stderr

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    command = [harness.engine(), "eval", NET, *machine.flags("cuda")]
    assert [
        engine.wait() for engine in [subprocess.Popen(command, stdin=subprocess.DEVNULL) for _ in range(2)]
    ] == [0, 0]
    assert not compiles()
    [entry] = (tmp_path / "cache" / "leeward").glob("cuda-*")
    whole = entry.read_bytes()
    entry.write_bytes(whole[:1000] + bytes(100) + whole[1100:])
    assert compiles() and not compiles()
    monkeypatch.setenv("XDG_CACHE_HOME", "/dev/null/cache")
    assert compiles()
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.delenv("HOME", raising=False)
    assert compiles()


def test_result_does_not_depend_on_padding(machine):
    alone = evaluate(["startpos"], NET, *machine.flags("cuda"))
    assert (
        evaluate(
            ["startpos moves e2e4"] * 6 + ["startpos"],
            NET,
            *machine.flags("cuda", "min_batch=16,max_batch=16"),
        )[-1:]
        == alone
    )


@pytest.mark.long
def test_gpu_script_runs(machine):
    options = [
        "--no-sanitizer",
        "--only=se-convpolicy-scalar",
        "--shapes=tiny",
        "--batch-size=4",
        "--batches=2",
    ]
    harness.run_checker(
        ROOT / "tools" / "check_gpu.py",
        f"--build={harness.BUILD}",
        f"--keys=libdir='{machine.folder}',max_batch=32,race=false",
        *options,
    )
