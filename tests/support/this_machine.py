"""What the machine has, by asking the system: a test that asked the engine would skip when it should fail."""

import ctypes
import functools
import os
import pathlib
import platform
import subprocess
import sys

# The flags of /proc/cpuinfo that each of the engine's instruction sets needs; any one of its lists will do.
AVX512 = "avx512f avx512bw avx512vl"
ISA_FLAGS = {
    "c": [""],
    "avx2": ["avx2 fma"],
    "avxvnni": ["avx2 fma avx_vnni", f"{AVX512} avx512_vnni"],
    "avx512": [AVX512],
    "avx512vnni": [f"{AVX512} avx512_vnni"],
    "avx512bf16": [f"{AVX512} avx512_vnni avx512_bf16"],
    "neon": ["asimd"],
    "neondot": ["asimd asimddp"],
    "neoni8mm": ["asimd asimddp i8mm"],
}


@functools.cache
def processor_flags():
    if sys.platform != "darwin":
        return set(pathlib.Path("/proc/cpuinfo").read_text().split())
    if platform.machine() == "arm64":
        has_i8mm = subprocess.getoutput("sysctl -n hw.optional.arm.FEAT_I8MM") == "1"
        return {"asimd", "asimddp", *["i8mm"] * has_i8mm}
    return set(subprocess.check_output(["sysctl", "machdep.cpu"], text=True).lower().split())


def has_isa(isa):
    return any(set(flags.split()) <= processor_flags() for flags in ISA_FLAGS[isa])


@functools.cache
def opencl_devices():
    """The kinds of device that the system has: "gpu", "other", both or neither. A child loads the drivers."""
    environment = {name: value for name, value in os.environ.items() if name != "OCL_ICD_VENDORS"}
    return set(subprocess.check_output([sys.executable, __file__], env=environment, text=True).split())


def print_opencl_devices():
    try:
        library = ctypes.CDLL("libOpenCL.so.1")
    except OSError:
        return
    platforms, count = (ctypes.c_void_p * 16)(), ctypes.c_uint()
    library.clGetPlatformIDs(len(platforms), platforms, None)
    for handle in filter(None, platforms):
        for kind, device_type in (("gpu", 4), ("other", 2 | 8)):  # CL_DEVICE_TYPE_GPU; _CPU and _ACCELERATOR.
            arguments = ctypes.c_void_p(handle), ctypes.c_uint64(device_type), 0, None, ctypes.byref(count)
            if library.clGetDeviceIDs(*arguments) == 0 and count.value:
                print(kind)


if __name__ == "__main__":
    print_opencl_devices()
