"""The CPU backends against lc0's recorded outputs."""

import pytest
from harness import NETS, check_nets, require_backend, require_isa, shared

FOLDERS = [
    pytest.param(None, id="small"),
    pytest.param("third-party/nets", marks=pytest.mark.unsanitized),
    pytest.param("reference/bench", marks=pytest.mark.unsanitized),
]


@pytest.mark.parametrize("folder", FOLDERS)
@pytest.mark.parametrize("isa", ["c", "avx2", "avx512", "neon"])
def test_cpu_in_fp32(isa, folder):
    require_isa(isa)
    check_nets(
        shared(folder) if folder else NETS, "--backend=cpu", f"--backend-opts=isa={isa},precision=fp32"
    )


@pytest.mark.parametrize("folder", FOLDERS)
def test_blas(folder):
    require_backend("blas")
    check_nets(shared(folder) if folder else NETS, "--backend=blas")
