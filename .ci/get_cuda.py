#!/usr/bin/env python3
"""Puts the headers of CUDA 12, CUDA 13 and cuDNN, both NVRTCs and two tools that show
what those compile, in build/cuda12 and build/cuda13.

They come from NVIDIA's own Python packages. The other libraries in those are large, and are not kept.
"""

import pathlib
import re
import subprocess
import sys
import tempfile
import zipfile

BUILD = pathlib.Path(__file__).resolve().parent.parent / "build"
PACKAGES = {
    "nvidia-cuda-nvrtc-cu12==12.9.*": [12],
    "nvidia-cuda-runtime-cu12==12.9.*": [12],
    "nvidia-cuda-nvcc-cu12==12.9.*": [12],
    "nvidia-cuda-cccl-cu12==12.9.*": [12],
    "nvidia-cublas-cu12==12.9.*": [12],
    "nvidia-cuda-nvrtc==13.*": [13],
    "nvidia-cuda-runtime==13.*": [13],
    "nvidia-cuda-crt==13.*": [13],
    "nvidia-cuda-cccl==13.*": [13],
    "nvidia-cublas==13.*": [13],
    "nvidia-cuda-nvdisasm==13.*": [13],
    "nvidia-cuda-cuobjdump==13.*": [13],
    "nvidia-cudnn-cu12==9.*": [12, 13],  # Its headers are the same for both.
}


def unpack(package: str, majors: list[int]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--no-cache-dir", "--dest", folder]
        subprocess.check_call([sys.executable, "-m", "pip", "download", *options, package])
        with zipfile.ZipFile(next(pathlib.Path(folder).iterdir())) as wheel:
            for name in wheel.namelist():
                wanted = re.search(
                    r"/(include/.*[^/]|lib/libnvrtc(-builtins)?\.so.*|bin/(nvdisasm|cuobjdump))$", name
                )
                for path in [BUILD / f"cuda{major}" / wanted[1] for major in majors] if wanted else []:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(wheel.read(name))
                    path.chmod(0o755 if path.parent.name == "bin" else 0o644)


if __name__ == "__main__" and not (BUILD / "cuda13" / "complete").exists():
    for package, majors in PACKAGES.items():
        unpack(package, majors)
    (BUILD / "cuda13" / "complete").touch()
