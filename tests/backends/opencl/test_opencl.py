"""The opencl backend on whatever device the machine has: in CI that is PoCL, on the CPU."""

import json
import pathlib
import re
import subprocess

import harness
import netfile
import pytest
import this_machine
from harness import NETS, TOWER, check_nets, evaluate, run, shared
from random_nets import write_net

pytestmark = pytest.mark.unsanitized
FLAGS = ["--backend=opencl", "--backend-opts=precision=fp32"]
NET = f"--weights={TOWER}"
FAST = "one_pass=true,fused_tower=true,own_product=true"
OCLGRIND = pathlib.Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")


@pytest.fixture
def device(monkeypatch):
    harness.require_backend("opencl")
    monkeypatch.delenv("OCL_ICD_VENDORS")
    monkeypatch.setenv("POCL_CACHE_DIR", str(harness.BUILD / "pocl-cache"))
    # Or PoCL compiles each kernel again for its work group's size.
    monkeypatch.setenv("POCL_WORK_GROUP_SPECIALIZATION", "0")
    if not this_machine.opencl_devices():
        pytest.skip("there is no OpenCL device")


def test_parity_of_small_nets(device):
    check_nets(NETS, *FLAGS)


@pytest.mark.long
@pytest.mark.parametrize("folder", ["third-party/nets", "reference/bench"])
def test_parity_of_larger_nets(device, folder):
    check_nets(shared(folder), *FLAGS)


@pytest.mark.long
@pytest.mark.parametrize("keys", ["precision=fp32,one_pass=true,fused_tower=true", f"precision=fp16,{FAST}"])
def test_parity_of_the_fast_paths(device, keys):
    check_nets(NETS, FLAGS[0], f"--backend-opts={keys}", reduced="fp16" in keys)


@pytest.mark.long
def test_race(device):
    output = run("describenet", NET, FLAGS[0], "--backend-opts=min_batch=8,max_batch=16").stdout
    assert "plain path: right at every batch size" in output and "DROPPED" not in output
    for name in ("one_pass", "fused_tower", "own_product", "fp16", "whole_waves"):
        assert re.search(rf"{name}: (chosen|not faster), \d+ evaluations/s", output)


@pytest.fixture
def layer(device, monkeypatch):
    """standin/opencl_layer.c"""
    harness.require_no_gpu()
    monkeypatch.setenv("OPENCL_LAYERS", str(harness.BUILD / "tests/support/libopencl_layer.so"))
    return lambda name: monkeypatch.setenv(f"LAYER_{name}", "1")


@pytest.mark.long
def test_every_batch_size_with_the_parameters_of_a_uhd_620(layer, tmp_path):
    """With those, CLBlast's batched product ignores offsets when the sizes divide by its tiles."""
    layer("UHD")
    net = write_net(tmp_path, "tower", layers=1, width=128)
    positions = [f"fen 4k3/pp3r2/8/8/8/8/1Q3PPP/4K3 w - - {count} 60" for count in range(64)]
    expected = [row["q"] for row in evaluate(positions, net, "--backend=cpu", FLAGS[1])]
    command = [harness.engine(), "eval", net, FLAGS[0], f"{FLAGS[1]},max_batch=64", "--minibatch-size=64"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as engine:
        for size in range(1, 65):  # It evaluates what has arrived, and one write arrives whole.
            engine.stdin.write("".join(f"{position}\n" for position in positions[:size]))
            engine.stdin.flush()
            found = [json.loads(engine.stdout.readline())["q"] for _ in range(size)]
            assert found == pytest.approx(expected[:size], abs=5e-4), size


@pytest.mark.long
def test_slow_gpu_starts_in_fp32_and_loses_to_the_cpu(layer, monkeypatch):
    monkeypatch.setenv("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable")  # Compiling is most of this test.
    layer("GPU")
    one_size = "--backend-opts=max_batch=1"
    assert re.search(r"on opencl \(.*, fp32\)", run("eval", NET, FLAGS[0], one_size).stderr)
    assert re.search(r"passed over.*slower than the CPU.*\n.* on cpu ", run("eval", NET, one_size).stderr)


def test_cpu_device_is_used_only_by_name(device):
    harness.require_no_gpu()
    done = run("eval", NET, "--backend-opts=gpu=0")
    assert re.search(r"passed over.*opencl.*is not a GPU\n.* on cpu ", done.stderr)


def test_failures_are_explained(device, monkeypatch, tmp_path):
    assert "no device gpu=50" in run("eval", NET, FLAGS[0], "--backend-opts=gpu=50", status=1).stderr
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    (tmp_path / "libclblast.so.1").touch()
    assert "install CLBlast" in run("eval", NET, *FLAGS, status=1).stderr
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path))
    assert "no OpenCL device; install" in run("eval", NET, *FLAGS, status=1).stderr


def test_cut_cache_entry_costs_a_recompile(device, tmp_path):
    def compiles():
        return "compiling" in run("eval", NET, *FLAGS).stderr

    assert compiles() and not compiles()
    [entry] = (tmp_path / "xdg_cache_home" / "leeward").glob("opencl-*")
    entry.write_bytes(entry.read_bytes()[:-10])
    assert compiles() and not compiles()


@pytest.mark.long
def test_tuning_shows_progress_and_keeps_parity(device):
    output = run("tune", NET, *FLAGS, "--seconds=40").stderr
    assert "plain path: right" in output or "its time is up" in output
    assert re.search(r"present settings: \d+ .*\n1 of \d+: \d+ evaluations/s.*best: ", output, re.S)
    assert ("stored tuning" in run("eval", NET, *FLAGS).stderr) == (", stored" in output)
    check_nets(NETS, *FLAGS, only="se-convpolicy-wdl-mlh.")


@pytest.mark.long
@pytest.mark.parametrize(
    "net",
    [
        "se-classicalpolicy-wdl-mish",
        "se-convpolicy-scalar",
        "attn-pedense-singlehead-nogating",
        "attn-pemap-smolgen-gating-mish",
    ],
)
def test_plain_kernels_are_clean_under_oclgrind(net, monkeypatch, tmp_path):
    (tmp_path / "libclblast.so.1").symlink_to(harness.BUILD / "tests/support/libhost_clblast.so")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    shallow = netfile.read_net(NETS / f"{net}.pb.gz")
    del shallow.weights.encoder[1:]  # The other layers would repeat the same launches.
    netfile.write_net(shallow, tmp_path / "net.pb.gz")
    assert_clean_under_oclgrind(f"--weights={tmp_path}/net.pb.gz", "precision=fp32", monkeypatch)


@pytest.mark.long
@pytest.mark.parametrize("shape, width", [("tiny", 22), ("tower", 12)])
def test_fast_kernels_are_clean_under_oclgrind(shape, width, monkeypatch, tmp_path):
    """No tile, slab or work group divides these sizes."""
    sizes = {"width": width, "ffn": 24, "position_code": 1, "smolgen": 4, "head_width": 2, "hidden": 8}
    net = write_net(tmp_path, shape, layers=1, **sizes)
    assert_clean_under_oclgrind(net, f"precision=fp16,{FAST}", monkeypatch)


def assert_clean_under_oclgrind(net, keys, monkeypatch):
    """The start's self-test runs the net, and compares it with the CPU."""
    harness.require_backend("opencl")
    if not OCLGRIND.exists():
        pytest.skip("needs Oclgrind")
    monkeypatch.setenv("OCL_ICD_VENDORS", str(OCLGRIND))
    monkeypatch.setenv("OCLGRIND_NUM_THREADS", "1")  # More of them cost more in all.
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")  # It has many page faults.
    monkeypatch.setenv("OCLGRIND_CHECK_API", "1")
    monkeypatch.setenv("OCLGRIND_DATA_RACES", "1")
    done = run("eval", net, FLAGS[0], f"--backend-opts={keys},min_batch=5,max_batch=5")
    lines = done.stderr.splitlines()
    assert [line.split()[0] for line in lines] == ["compiling", "loaded"], done.stderr[:3000]
    assert "Oclgrind" in lines[1]
