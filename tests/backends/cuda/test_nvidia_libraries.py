"""How NVIDIA's libraries are found with `libdir`, when the system's loader knows nothing of them."""

import ctypes
import re
import subprocess

import pytest
from harness import ROOT, require_backend, run

# Like the real one, it opens what it needs by name alone, and ends the process if that fails.
CUDNN = r"""
#include <dlfcn.h>
#include <stdlib.h>
static void need(const char *name, const char *symbol) {
    void *library = dlopen(name, RTLD_NOW);
    if (!library || !dlsym(library, symbol))
        abort();
}
size_t cudnnGetCudartVersion(void) {
    need("libcudnn_graph.so.9", "from_libdir");
    return 12090;
}
size_t cudnnGetVersion(void) {
    need("libcudnn_ops.so.9", "from_libdir");
    need("libcudnn_cnn.so.9", "from_libdir");
    need("libcublasLt.so.12", "from_libdir");
    return 90100;
}
"""


@pytest.fixture(autouse=True)
def no_library_path(monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)


def report_on(library, *folders):
    keys = f"--backend-opts=libdir='{':'.join(map(str, folders))}'"
    output = run("doctor", "--weights=/none", keys, status=1).stdout
    return re.search(f"  {library}: (.*)", output)[1]


def link(file, folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / file.name).symlink_to(file)
    return folder


def real_nvrtc(major):
    require_backend("cuda")
    folder = ROOT / "build" / f"cuda{major}" / "lib"
    if not folder.exists():
        pytest.skip("needs .ci/get_cuda.py")
    return folder / f"libnvrtc.so.{major}", next(folder.glob("libnvrtc-builtins.so.*"))


def build_library(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["cc", "-x", "c", "-", "-shared", "-fPIC", f"-Wl,-soname,{path.name}", "-o", path]
    subprocess.run(command, input=source, text=True, check=True)


@pytest.mark.unsanitized
@pytest.mark.parametrize("major", [12, 13])
def test_nvrtc_is_fine_only_with_its_builtins(tmp_path, major):
    """Some versions look in their own folder and some do not. With the files apart, none finds it unaided."""
    nvrtc, builtins = real_nvrtc(major)
    folders = link(nvrtc, tmp_path / "a"), link(builtins, tmp_path / "b")
    assert re.fullmatch(r"version [\d.]+, for sm_\d+ to sm_\d+", report_on(f"NVRTC {major}", *folders))
    try:
        ctypes.CDLL(builtins.name)
    except OSError:  # The system has no copy to fall back on.
        assert re.search(f"cannot compile: .*{builtins.name}", report_on(f"NVRTC {major}", folders[0]))


@pytest.mark.unsanitized
@pytest.mark.parametrize("major, below", [(12, "cuda_nvrtc/lib"), (13, "cu13/lib")])
def test_libdir_may_be_pips_folder(tmp_path, major, below):
    for file in real_nvrtc(major):
        link(file, tmp_path / "nvidia" / below)
    assert ", for sm_" in report_on(f"NVRTC {major}", tmp_path / "nvidia")


def test_a_broken_file_is_named_and_not_the_folder_before_it(tmp_path):
    require_backend("cuda")
    (tmp_path / "libcublasLt.so.12").write_text("cut short")
    assert report_on("cuBLASLt 12", tmp_path / "none", tmp_path).startswith(f"{tmp_path}/libcublasLt.so.12: ")


def test_cudnn_gets_its_parts_and_its_cublas_from_libdir(tmp_path):
    require_backend("cudnn")
    functions = set(re.findall(r"X\((cudnn\w+)\)", (ROOT / "src/backends/cuda/convolve.c").read_text()))
    functions |= {f"cudnn{part}VersionCheck" for part in ("Graph", "Ops", "Cnn")}
    stubs = "".join(f"void {name}(void) {{}}\n" for name in functions if f"{name}(" not in CUDNN)
    folders = tmp_path / "cudnn" / "lib", tmp_path / "cublas" / "lib"
    build_library(folders[0] / "libcudnn.so.9", CUDNN + stubs)
    build_library(folders[1] / "libcublasLt.so.12", "int from_libdir;")
    for part in ("graph", "ops", "cnn"):
        build_library(folders[0] / f"libcudnn_{part}.so.9", "int from_libdir;")
    assert report_on("cuDNN", *folders) == report_on("cuDNN", tmp_path) == "version 90100, for CUDA 12"
    (folders[0] / "libcudnn_ops.so.9").unlink()
    assert re.match("cuDNN is missing.*libcudnn_ops.so.9", report_on("cuDNN", *folders))
