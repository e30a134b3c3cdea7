import re
import shutil
import subprocess

import pytest
from harness import TOWER, require_backend, run
from onnx_runtime import WRAPPED, onnx_flags

NET = f"--weights={TOWER}"
BAD_DRIVER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
__attribute__((constructor)) static void start(void) { %s; }
"""


@pytest.fixture
def bad_driver(tmp_path, monkeypatch):
    """Installs an OpenCL library that runs a statement as it loads, and gives flags that hide CUDA's."""
    require_backend("opencl")

    def install(statement):
        command = ["cc", "-x", "c", "-", "-shared", "-fPIC", "-o", tmp_path / "libOpenCL.so.1"]
        subprocess.run(command, input=BAD_DRIVER % statement, text=True, check=True)
        monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
        return f"--backend-opts=libdir='{tmp_path}'"

    return install


def test_doctor_names_the_files_and_tests_the_backends(tmp_path):
    (tmp_path / "my.config").write_text(NET)
    output = run("doctor", f"--config={tmp_path}/my.config").stdout
    assert f"Config: {tmp_path}/my.config\n" in output and f"Net: {TOWER} (" in output
    assert f"Cache: {tmp_path}/xdg_cache_home/leeward" in output
    assert "  cpu: ok on " in output and "The engine can play" in output


def test_doctor_exits_by_whether_the_engine_can_play():
    assert "can play, on cpu" in run("doctor").stdout
    assert "cannot play: cannot load the net /none" in run("doctor", "--weights=/none", status=1).stdout


@pytest.mark.parametrize(
    "statement, result",
    [
        ('printf("last words"); fflush(stdout); abort()', "it crashed with signal 6"),
        ('printf("last words"); exit(0)', "it crashed with exit status 0"),
    ],
)
def test_doctor_reports_a_driver_that_ends_the_process(bad_driver, statement, result):
    done = run("doctor", NET, "--backend=cpu", bad_driver(statement))
    assert f"  The libraries of opencl: {result}" in done.stdout and f"  opencl: {result}" in done.stdout
    assert "  cpu: ok on " in done.stdout and "can play, on cpu" in done.stdout
    assert "last words" in done.stderr


def test_help_and_nets_outlive_a_driver_that_crashes(bad_driver):
    bad_driver("abort()")
    assert "cpu, " in run("--help").stdout
    done = run("nets", "list")
    assert "leeward nets get t1" in done.stdout and "crashed with signal 6" in done.stderr


@pytest.mark.parametrize("statement", ["sleep(900)", "close(1); sleep(900)"])
def test_doctor_stops_a_driver_that_hangs(bad_driver, monkeypatch, statement):
    monkeypatch.setenv("LEEWARD_SILENCE_SECONDS", "0.3")
    output = run("doctor", NET, "--backend=opencl", bad_driver(statement), status=1).stdout
    for step in ("The libraries of opencl", "opencl", "The engine cannot play"):
        assert f"  {step}: it hung, and was stopped after 0.3 s" in output


@pytest.mark.unsanitized
def test_the_limit_is_on_silence_and_not_on_the_whole_time(bad_driver, monkeypatch):
    monkeypatch.setenv("LEEWARD_SILENCE_SECONDS", "2")
    chatter = 'for (int i = 0; i < 25; i++) { puts("busy"); fflush(stdout); usleep(100000); } abort()'
    output = run("doctor", "--weights=/none", bad_driver(chatter), status=1).stdout
    assert "The libraries of opencl: it crashed with signal 6" in output


def test_a_bad_limit_is_named(monkeypatch):
    monkeypatch.setenv("LEEWARD_SILENCE_SECONDS", "soon")
    assert "LEEWARD_SILENCE_SECONDS is 'soon'" in run("doctor", status=1).stderr


@pytest.mark.unsanitized
def test_doctor_finishes_without_an_environment():
    """PoCL, if it is installed, aborts when it finds no linker."""
    assert "can play, on cpu" in run("doctor", env={"CUDA_VISIBLE_DEVICES": ""}).stdout


def test_settings_from_the_config_file_reach_the_children(tmp_path):
    net = shutil.copy(TOWER, tmp_path / 'my "best" сеть.pb.gz')
    (tmp_path / "my.config").write_text(f"weights={net}\nbackend=cpu\nbackend-opts=isa=c,precision=fp32")
    assert f"loaded {net} (" in (output := run("doctor", f"--config={tmp_path}/my.config").stdout)
    assert "on cpu (c, " in output


@pytest.mark.unsanitized
def test_sysbench_outlives_a_driver_that_crashes(bad_driver, tmp_path):
    (tmp_path / "libopenblas.so.0").touch()  # One backend less to wait for.
    output = run("sysbench", NET, bad_driver("abort()")).stdout
    assert re.search(r"\nopencl +it crashed with signal 6.*\ncpu +\d+ +\d+.*Recommended", output, re.S)


@pytest.mark.unsanitized
def test_sysbench_recommends_flags_that_work():
    output = run("sysbench", NET).stdout
    assert re.search(r"Move generation +\d+.*Search alone.*\ncpu +\d+ +\d+", output, re.S)
    assert run("eval", NET, *output.split("Recommended:")[1].split(), stdin="startpos").stdout.startswith(
        '{"q"'
    )


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    """Hides this machine's GPUs. The function adds a PCI device of that class and maker, with no driver."""
    (tmp_path / "libcuda.so.1").touch()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    monkeypatch.setenv("LEEWARD_PCI_DEVICES", str(tmp_path / "pci"))

    def add(kind, maker):
        (folder := tmp_path / "pci" / f"{kind}-{maker}").mkdir(parents=True)
        (folder / "class").write_text(f"{kind:#08x}\n")
        (folder / "vendor").write_text(f"{maker:#06x}\n")

    add(0x020000, 0x8086)  # A network card.
    add(0x030000, 0x1A03)  # A server's display adapter.
    return add


def passed_over(*flags):
    remarks = run("eval", NET, *flags).stderr
    return re.findall(r"passed over: .*?(cuda-auto|opencl)", remarks)


@pytest.mark.parametrize(
    "device, missed",
    [
        ((0x040300, 0x10DE), []),  # NVIDIA's sound.
        ((0x030200, 0x10DE), ["cuda-auto", "opencl"]),
        ((0x030000, 0x1002), ["opencl"]),
        ((0x030000, 0x8086), ["opencl"]),
    ],
)
def test_auto_speaks_only_of_a_gpu_that_is_missed(plug_in, device, missed):
    plug_in(*device)
    assert passed_over() == missed


def test_without_a_gpu_the_reasons_are_there_for_those_who_ask(plug_in, tmp_path):
    assert passed_over("--backend-opts=gpu=0") == ["cuda-auto", "opencl"]
    run(NET, f"--logfile={tmp_path}/log", stdin="go nodes 1\nwait\n")
    assert (tmp_path / "log").read_text().count("passed over: ") == 2
    require_backend("cuda")
    assert "  cuda-auto: cannot start the cuda-auto backend: no NVIDIA driver" in run("doctor", NET).stdout


@pytest.mark.parametrize("maker, package", [(0x10DE, "onnxruntime-gpu"), (0x1002, "onnxruntime-migraphx")])
def test_the_runtime_that_is_advised_suits_the_gpu(plug_in, tmp_path, maker, package):
    plug_in(0x030000, maker)
    without = run("eval", f"--weights={WRAPPED}", *onnx_flags("auto", folder=tmp_path), status=1).stderr
    assert package in without and without.count("\n") == 1
    with_cpu_only = run("eval", f"--weights={WRAPPED}", *onnx_flags("auto")).stderr
    assert re.fullmatch(f"passed over: .*{package}.*\nloaded .* on onnx-cpu .*\n", with_cpu_only)
