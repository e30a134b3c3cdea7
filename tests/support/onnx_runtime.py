"""The real ONNX Runtime of the tests' Python, and a double of one with GPU providers."""

import importlib.util
import pathlib
import shutil

import harness

# Found without an import, which would load the runtime into the tests' own process.
SITE_PACKAGES = pathlib.Path(importlib.util.find_spec("onnxruntime").origin).parents[1]
(LIBRARY,) = (SITE_PACKAGES / "onnxruntime" / "capi").glob("libonnxruntime.*")

MODELS = harness.ROOT / "tests" / "data" / "onnx"
WRAPPED = MODELS / "wrapped-se-input5.pb.gz"


def onnx_flags(backend="onnx-cpu", keys="", folder=SITE_PACKAGES):
    """Flags that confine the engine to the runtime in that folder."""
    return [f"--backend={backend}", f"--backend-opts=libdir='{folder}',{keys}"]


class RuntimeDouble:
    """See tests/backends/onnx/runtime_double.c for its settings and faults."""

    ALL_PROVIDERS = "Tensorrt,CUDA,MIGraphX,ROCM,Dml,CoreML"

    def __init__(self, folder, monkeypatch):
        self.folder, self.monkeypatch = folder, monkeypatch
        self.log = folder / "calls"
        folder.mkdir()
        shutil.copy(
            harness.BUILD / "tests/backends/onnx/libruntime_double.so", folder / "libonnxruntime.so.1"
        )
        self.set(real=LIBRARY, log=self.log, providers=self.ALL_PROVIDERS)

    def set(self, **settings):
        for name, value in settings.items():
            self.monkeypatch.setenv(f"DOUBLE_{name.upper()}", str(value))

    def flags(self, backend, keys=""):
        return onnx_flags(backend, keys, self.folder)

    def calls(self, kind=None):
        """The calls so far, each as a list of its fields. With a kind, only those, and without that field."""
        calls = [line.split("\t") for line in self.log.read_text().splitlines()] if self.log.exists() else []
        return [call[1:] for call in calls if call[0] == kind] if kind else calls

    def forget(self):
        self.log.unlink()

    def sessions(self):
        """For each session on a GPU: its own settings, and the options of each provider in their order."""
        found = []
        for kind, *fields in self.calls():
            if kind == "options":
                settings, providers = {}, {}
            elif kind == "set":
                settings[fields[0]] = fields[1]
            elif kind == "option":
                providers.setdefault(fields[0], {})[fields[1]] = fields[2]
            elif kind == "session":
                found.append((settings, providers))
        return found
