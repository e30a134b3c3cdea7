"""A machine with NVIDIA's libraries, all stand-ins that compute on the CPU (see standin/standin.h)."""

import hashlib
import shutil

import harness

# What a kernel is compiled with besides its own source.
HEADERS = [
    "tests/support/standin/cuda_on_cpu.inc",
    "tests/support/standin/warp.h",
    "libs/base/half.h",
]


class Machine:
    """A folder of those libraries, and the flags that confine the engine to it."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.monkeypatch = folder, monkeypatch
        self.standin = harness.BUILD / "tests/support/libstandin.so"
        folder.mkdir()
        monkeypatch.setenv("LD_LIBRARY_PATH", str(folder))
        for name in ("libcuda.so.1", "libcudnn.so.9"):
            (folder / name).symlink_to(self.standin)
        self.install(13)
        version = hashlib.sha256(b"".join((harness.ROOT / name).read_bytes() for name in HEADERS)).hexdigest()
        cache = harness.BUILD.parent / "standin-cache" / version[:16]
        cache.mkdir(parents=True, exist_ok=True)
        self.set(cache=cache)

    def install(self, major):
        (self.folder / f"libcublasLt.so.{major}").symlink_to(self.standin)
        shutil.copy(self.standin, self.folder / f"libnvrtc.so.{major}")  # A copy knows its own name.

    def remove(self, name):
        """An empty file hides the system's library too."""
        (self.folder / name).unlink()
        (self.folder / name).touch()

    def set(self, **settings):
        for name, value in settings.items():
            self.monkeypatch.setenv(f"STANDIN_{name.upper()}", str(value))

    def flags(self, backend, keys=""):
        """Unless the keys say otherwise nothing races, and batches are small: each start tests full ones."""
        defaults = [key for key in ("max_batch=8", "race=false") if key.split("=")[0] + "=" not in keys]
        all_keys = ",".join([f"libdir='{self.folder}'", *defaults, keys])
        return [f"--backend={backend}", f"--backend-opts={all_keys}"]
