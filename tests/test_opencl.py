"""The opencl backend on whatever device the machine has: in CI that is PoCL, on the CPU."""

import pathlib
import re

import harness
import pytest
from harness import NETS, TOWER, check_nets, run, shared

pytestmark = pytest.mark.unsanitized
FLAGS = ["--backend=opencl", "--backend-opts=precision=fp32"]
NET = f"--weights={TOWER}"
OCLGRIND = pathlib.Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")


@pytest.fixture
def device(monkeypatch):
    harness.require_backend("opencl")
    monkeypatch.delenv("OCL_ICD_VENDORS")
    monkeypatch.setenv("POCL_CACHE_DIR", str(harness.BUILD / "pocl-cache"))
    # Without a net it tests no backend, and so compiles nothing.
    if not (line := re.search("OpenCL gpu=0: .*", run("doctor", "--weights=/none", status=1).stdout)):
        pytest.skip("there is no OpenCL device")
    return line[0]


def test_parity_of_small_nets(device):
    check_nets(NETS, *FLAGS)


@pytest.mark.long
@pytest.mark.parametrize("folder", ["third-party/nets", "reference/bench"])
def test_parity_of_larger_nets(device, folder):
    check_nets(shared(folder), *FLAGS)


def test_cpu_device_is_used_only_by_name(device):
    if "not a GPU" not in device:
        pytest.skip("the device is a GPU")
    assert re.search(r"passed over.*opencl.*is not a GPU\n.* on cpu ", run("eval", NET).stderr)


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
def test_kernels_are_clean_under_oclgrind(net, monkeypatch):
    """The start's self-test runs the net, and compares it with the CPU."""
    harness.require_backend("opencl")
    if not OCLGRIND.exists():
        pytest.skip("needs Oclgrind")
    monkeypatch.setenv("OCL_ICD_VENDORS", str(OCLGRIND))
    monkeypatch.setenv("OCLGRIND_CHECK_API", "1")
    monkeypatch.setenv("OCLGRIND_DATA_RACES", "1")
    done = run("eval", f"--weights={NETS / net}.pb.gz", *FLAGS)
    lines = done.stderr.splitlines()
    assert [line.split()[0] for line in lines] == ["compiling", "loaded"], done.stderr[:3000]
    assert "Oclgrind" in lines[1]
