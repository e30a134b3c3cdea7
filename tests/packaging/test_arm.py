"""The Arm build, under qemu-user. CI cross-builds it in build/arm64."""

import shutil

import pytest
from harness import NETS, ROOT, TOWER, check_nets, run

pytestmark = pytest.mark.long


@pytest.fixture
def emulated(tmp_path):
    def wrap(name, cpu="neoverse-n1"):
        program = ROOT / "build" / "arm64" / name
        if not program.exists() or not shutil.which("qemu-aarch64"):
            pytest.skip("needs build/arm64 and qemu-user")
        script = tmp_path / cpu
        script.write_text(f'#!/bin/sh\nexec qemu-aarch64 -cpu {cpu} "{program}" "$@"\n')
        script.chmod(0o755)
        return script

    return wrap


def test_kernels(emulated):
    output = run("neon*", program=emulated("tests/unit")).stdout
    assert "OK ] neon_kernels" in output and "OK ] neondot_kernels" in output


@pytest.mark.parametrize("net", ["se-convpolicy-wdl-mlh-mish", "attn-pemap-smolgen-gating-mish"])
@pytest.mark.parametrize("precision", ["fp32", "int16", "auto"])
def test_parity(emulated, net, precision):
    check_nets(
        NETS,
        f"--backend-opts=precision={precision}",
        only=net,
        reduced=precision != "fp32",
        program=emulated("leeward"),
    )


@pytest.mark.parametrize("cpu, isa", [("cortex-a72", "neon"), ("neoverse-n1", "neondot")])
def test_instruction_set_is_chosen_at_run_time(emulated, cpu, isa):
    flags = [f"--weights={TOWER}", "--backend-opts=precision=int8"]
    assert (
        f"on cpu ({isa}, " in run("eval", *flags, stdin="startpos", program=emulated("leeward", cpu)).stderr
    )
