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
    output = run("neon*", program=emulated("tests/unit", "max")).stdout
    assert all(f"OK ] {isa}_kernels" in output for isa in ("neon", "neondot", "neoni8mm"))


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


def test_i8mm_gives_exactly_what_dot_products_give(emulated):
    flags = [f"--weights={NETS / 'attn-pemap-smolgen-gating-mish.pb.gz'}", "--backend-opts=precision=int8"]
    by_dots, by_blocks = (
        run("eval", *flags, stdin="startpos", program=emulated("leeward", cpu))
        for cpu in ("neoverse-n1", "max")
    )
    assert by_dots.stdout == by_blocks.stdout and "% int8" in by_blocks.stderr


@pytest.mark.parametrize(
    "cpu, isa", [("cortex-a72", "neon"), ("neoverse-n1", "neondot"), ("max", "neoni8mm")]
)
def test_instruction_set_is_chosen_at_run_time(emulated, cpu, isa):
    flags = [f"--weights={TOWER}", "--backend-opts=precision=int8"]
    assert (
        f"on cpu ({isa}, " in run("eval", *flags, stdin="startpos", program=emulated("leeward", cpu)).stderr
    )
