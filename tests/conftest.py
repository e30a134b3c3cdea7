"""Options, fixtures, and the closing count."""

import os
import pathlib

import harness
import pytest
from nvidia_machine import Machine

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Or ONNX Runtime reports its use to its makers.


def pytest_addoption(parser):
    parser.addoption("--build", default="build/release", help="the build folder to test")
    parser.addoption("--fuzz-seconds", type=int, help="for each target, in place of a short seeded run")


def pytest_configure(config):
    harness.BUILD = pathlib.Path(config.getoption("--build")).resolve()


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test may find the user's nets, config or GPU, or leave anything in their cache."""
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path / "no-opencl-vendors"))
    monkeypatch.setenv("LEEWARD_PCI_DEVICES", str(tmp_path / "no-pci-devices"))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    for name in ("XDG_CONFIG_HOME", "XDG_CONFIG_DIRS", "XDG_DATA_HOME", "XDG_DATA_DIRS", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """An NVIDIA card that is a stand-in."""
    harness.require_backend("cudnn")
    return Machine(tmp_path / "nvidia", monkeypatch)


def pytest_unconfigure(config):
    if hasattr(config, "workerinput"):  # The process that has started it counts for all.
        return
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    passed, failed, errors, skipped = (
        len(stats.get(key, [])) for key in ("passed", "failed", "error", "skipped")
    )
    print(f"{passed} passed, {failed + errors} failed" + (f", {skipped} skipped" if skipped else ""))
