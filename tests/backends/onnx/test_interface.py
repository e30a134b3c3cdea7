"""Our own declarations of ONNX Runtime's interface, against the runtime itself."""

import subprocess

import pytest
from harness import ROOT, TOWER, run
from onnx_runtime import RuntimeDouble

COMPARISON = r"""
#include <stddef.h>
#include <onnxruntime_c_api.h>
#include "backends/onnx/slots.h"

#define CHECK_FUNCTION(place, result, name, parameters) \
    _Static_assert(offsetof(OrtApi, name) == (place) * sizeof(void *), "the place of " #name); \
    _Static_assert(__builtin_types_compatible_p(__typeof__(((OrtApi *)0)->name), result (*) parameters), \
                   "the type of " #name);
#define CHECK_CONSTANT(name, value, original) _Static_assert((value) == (original), "the value of " #name);
ORT_FUNCTIONS(CHECK_FUNCTION)
ORT_CONSTANTS(CHECK_CONSTANT)
"""


def compare_with_header(more=""):
    headers = list((ROOT / "build" / "onnxruntime" / "include").rglob("onnxruntime_c_api.h"))
    if not headers:
        pytest.skip("needs ONNX Runtime's header")
    command = ["cc", "-fsyntax-only", f"-I{headers[0].parent}", f"-I{ROOT / 'src'}", "-x", "c", "-"]
    return subprocess.run(command, input=COMPARISON + more, text=True, capture_output=True)


def test_places_types_and_constants_are_the_headers():
    done = compare_with_header()
    assert done.returncode == 0, done.stderr


def test_the_comparison_notices_a_mistake():
    complaints = compare_with_header("CHECK_FUNCTION(94, void, ReleaseStatus, (OrtEnv *))").stderr
    assert "the place of ReleaseStatus" in complaints and "the type of ReleaseStatus" in complaints


@pytest.mark.parametrize(
    "backend, name",
    [
        ("cuda", "CUDA"),
        ("trt", "TensorRT"),
        ("rocm", "ROCM"),
        ("dml", "DML"),
        ("coreml", "CoreML"),
        ("migraphx", "MIGraphX"),
    ],
)
def test_the_real_runtime_knows_which_provider_is_asked_for(backend, name, tmp_path, monkeypatch):
    """It answers a wrong place with another provider's name, and a wrong name with "Unknown provider"."""
    double = RuntimeDouble(tmp_path / "runtime", monkeypatch)
    double.set(fault="only-claims")
    complaint = run("eval", f"--weights={TOWER}", *double.flags(f"onnx-{backend}"), status=1).stderr
    assert f"does not start: {name} execution provider is not " in complaint
