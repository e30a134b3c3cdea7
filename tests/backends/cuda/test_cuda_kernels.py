"""The CUDA fast paths: results and launches on the stand-ins, and what the real NVRTC makes of them."""

import re
import subprocess

import harness
import netfile
import numpy as np
import pytest
from harness import NETS, ROOT, check_nets, evaluate, run
from random_nets import write_net

FUSED = "one_pass=true,fused_tower=true"
TENSOR = f"{FUSED},tensor_attention=true,own_product=true"
ONE_SIZE = "min_batch=16,max_batch=16"  # So that the candidates that need a race have a short one.

# Between them they force every candidate, and every way in which two change each other's kernels.
PATHS = {
    "fused in fp32": ("cuda", 90, f"{FUSED},graph_capture=true,max_batch=16"),
    "tensor cores": ("cuda-fp16", 90, f"{TENSOR},max_batch=64"),
    "Turing, half sums": ("cuda-fp16", 75, f"{FUSED},tensor_attention=true,half_sums=true,pedantic=true"),
    "own int8": ("cuda-fp16", 89, f"{ONE_SIZE},own_int8=true,own_product=true,half_sums=true"),
    "int8, tuned": ("cuda-fp16", 90, f"{ONE_SIZE},int8=true,whole_waves=true,timed_algorithms=true"),
}


def check_path(machine, path, **options):
    backend, card, keys = PATHS[path]
    machine.set(cards=card)
    check_nets(NETS, *machine.flags(backend, keys), reduced="fp16" in backend, **options)


@pytest.mark.long
@pytest.mark.parametrize("path", PATHS)
def test_parity(machine, path):
    check_path(machine, path)


@pytest.mark.parametrize(
    "path, net", [("tensor cores", "attn-pemap-smolgen-gating"), ("fused in fp32", "wdl-mlh-mish")]
)
def test_parity_of_one_net(machine, path, net):
    check_path(machine, path, only=net)


def assert_like_cpu(net, *flags):
    positions = ["startpos", "startpos moves e2e4 c7c5 g1f3", "8/8/7R/k7/8/8/8/2K5 w - - 12 80"]
    on_cpu = evaluate(positions, net, "--backend=cpu", "--backend-opts=precision=fp32")
    for want, got in zip(on_cpu, evaluate(positions, net, *flags), strict=True):
        assert got["q"] == pytest.approx(want["q"], abs=0.04)
        assert got["policy"] == pytest.approx(want["policy"], abs=0.03)


@pytest.mark.long
@pytest.mark.parametrize(
    "shape, sizes, keys",
    [
        ("tiny", {"width": 256, "heads": 8, "ffn": 384, "smolgen": 256}, TENSOR),
        ("tiny", {"width": 192, "heads": 3, "ffn": 200}, f"{TENSOR},half_sums=true"),
        ("tiny", {"width": 72, "heads": 3, "ffn": 1536}, "own_int8=true,tensor_attention=true"),
        ("tiny", {"width": 30, "heads": 2, "ffn": 45}, TENSOR),
        ("tower", {"width": 192}, FUSED),
    ],
)
def test_shapes_that_the_reference_nets_lack(machine, tmp_path, shape, sizes, keys):
    """Deeper heads, several tiles and slabs, rows that span warps, and widths that no vector divides."""
    net = write_net(tmp_path, shape, layers=1, head_width=8, **sizes)
    assert_like_cpu(net, *machine.flags("cuda-fp16", f"{keys},min_batch=3,max_batch=3"))


@pytest.mark.parametrize("keys", ["", "tensor_attention=true"])
def test_smolgen_bias_beyond_fp16(machine, tmp_path, keys):
    def attend_only_to_oneself(weights):
        smolgen = weights.encoder[0].mha.smolgen
        netfile.store(smolgen.ln2_gammas, np.zeros(64))
        netfile.store(smolgen.ln2_betas, np.full(64, 1000.0))
        netfile.store(weights.smolgen_w, np.outer(np.eye(64).ravel(), np.full(32, 4.0)))

    net = write_net(tmp_path, "tiny", attend_only_to_oneself, layers=1, head_width=8)
    assert_like_cpu(net, *machine.flags("cuda-fp16", f"max_batch=4,{keys}"))


@pytest.mark.parametrize(
    "shape, keys, launches",
    [("tiny", "", 16), ("tiny", TENSOR, 13), ("tower", "", 10), ("tower", FUSED, 4)],
)
def test_launches_of_a_layer(machine, tmp_path, shape, keys, launches):
    """The tiny transformer has BT4's layers, at another width."""

    def count(layers):
        net = write_net(tmp_path, shape, layers=layers, width=32, head_width=8)
        trace = run("eval", net, *machine.flags("cuda-fp16", f"max_batch=1,{keys}")).stderr
        return trace.count("stand-in: launch ") / trace.count("stand-in: launch policy")

    machine.set(trace=1)
    assert count(3) - count(2) == launches


def compile_for(major, capability, net, keys, folder, *kernel):
    libraries = ROOT / "build" / f"cuda{major}" / "lib"
    if not (ROOT / "build" / "cuda13" / "bin").exists():
        pytest.skip("needs .ci/get_cuda.py")
    program = harness.BUILD / "tests/backends/cuda/compile_kernels"
    subprocess.check_call([program, libraries, str(major), str(capability), net, keys, folder, *kernel])
    images = sorted(folder.glob("*.cubin"))
    assert images
    return images


def inspect(tool, *arguments):
    return subprocess.check_output([ROOT / "build" / "cuda13" / "bin" / tool, *arguments], text=True)


def usage_of(image):
    """Registers, and bytes that have spilt to the stack."""
    [(registers, stack)] = re.findall(r"REG:(\d+) STACK:(\d+)", inspect("cuobjdump", "-res-usage", image))
    return int(registers), int(stack)


@pytest.mark.long
@pytest.mark.parametrize("capability", [75, 86, 89, 90, 120])
def test_attention_is_on_tensor_cores_and_in_registers(capability, tmp_path):
    keys = "tensor_attention=true"
    [image] = compile_for(13, capability, "<random t1>", keys, tmp_path, "tensor_attention")  # BT4's depth.
    registers, stack = usage_of(image)
    assert "HMMA" in inspect("nvdisasm", image) and registers <= 128 and stack == 0


@pytest.mark.long
@pytest.mark.parametrize(
    "major, capability, keys, instruction",
    [(13, 80, "own_product=true", "HMMA"), (12, 89, "own_int8=true", "IMMA")]
    + [(13, 120, "own_product=true,half_sums=true", r"HMMA\.16816\.F16")],
)
def test_own_product_is_on_tensor_cores_and_in_registers(major, capability, keys, instruction, tmp_path):
    for image in compile_for(
        major, capability, "<random small-transformer>", keys, tmp_path, "tensor_product"
    ):
        assert re.search(instruction, inspect("nvdisasm", image)) and usage_of(image)[1] == 0


@pytest.mark.long
def test_one_pass_has_wide_accesses_and_no_branch(tmp_path):
    keys = "precision=fp16,one_pass=true"
    images = compile_for(13, 90, "<random t1>", keys, tmp_path, "finish_row")
    # The one branch is the loop after a kernel's end.
    code = [inspect("nvdisasm", image) for image in images]
    assert (
        sum(text.count(" BRA ") == 1 and "LDG.E.U16" not in text and "STG.E.128" in text for text in code)
        >= 2
    )


@pytest.mark.long
@pytest.mark.parametrize(
    "major, capability, precision",
    # Cards differ in what they can do in fp16. For fp32, the oldest and the newest stand for those between.
    [(13, capability, "fp16") for capability in (75, 80, 86, 89, 90, 120)]
    + [(13, 75, "fp32"), (13, 120, "fp32"), (12, 52, "fp32"), (12, 90, "fp16")],
)
def test_real_nvrtc_compiles_every_portable_kernel(major, capability, precision, tmp_path):
    images = compile_for(
        major, capability, "<random small-tower>", f"precision={precision},{FUSED}", tmp_path
    )
    code = b"".join(image.read_bytes() for image in images)
    sources = [path for path in (ROOT / "src/backends/gpu/kernels").glob("*.cl") if path.stem != "product"]
    kernels = [name for path in sources for name in re.findall(r"^KERNEL\((\w+)\)", path.read_text(), re.M)]
    assert len(kernels) > 12
    assert [name for name in kernels if f".text.{name}\0".encode() not in code] == []
