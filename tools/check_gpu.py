#!/usr/bin/env python3
"""The whole check of the CUDA backends, on a machine with an NVIDIA card.

    ./build.sh test && build/venv/bin/python tools/check_gpu.py

It runs `leeward gpucheck`, and adds what that cannot do by itself: parity with lc0's recorded outputs in
fp32, in fp16 and on the fast paths, compute-sanitizer, and the card's busy share in a search. It gives up
after a quarter of an hour. Speed has no part in the exit code.
"""

import argparse
import pathlib
import re
import shutil
import statistics
import subprocess
import sys
import time

TOOLS = pathlib.Path(__file__).resolve().parent
SMALL_NETS = TOOLS.parent / "tests" / "data" / "nets"
SANITIZED_NETS = ["se-convpolicy-wdl-mlh-mish", "attn-pedense-multihead"]
SECONDS = 900


class Check:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.engine = args.build / "leeward"
        self.deadline = time.monotonic() + SECONDS
        self.failures = 0

    def run(self, *command: object, stdin: str = "") -> str:
        """Runs a command and returns its output. A failure is counted and printed, and returns ""."""
        words = [str(word) for word in command]
        try:
            left = max(self.deadline - time.monotonic(), 0.001)
            done = subprocess.run(words, input=stdin, capture_output=True, text=True, timeout=left)
            problem = done.returncode and (done.stdout + done.stderr)[-1500:] + f"exit {done.returncode}"
        except (OSError, subprocess.TimeoutExpired) as error:
            problem = str(error)
        if problem:
            self.failures += 1
            print(f"FAILED: {' '.join(words)}\n{problem}", flush=True)
        return "" if problem else done.stdout

    def flags(self, backend: str, *keys: str) -> list[str]:
        all_keys = ",".join(filter(None, [*keys, self.args.keys]))
        return [f"--backend={backend}", f"--backend-opts={all_keys}"]

    def parity(self, backend: str, *keys: str) -> None:
        options = [*["--reduced"] * ("fp16" in backend), f"--only={self.args.only}"]
        # cuDNN takes a second or so to start, and runs nothing but the towers' convolutions.
        options += ["--only=se-conv"] * ("cudnn" in backend and not self.args.only)
        folders = [SMALL_NETS, *self.args.folders]
        output = self.run(
            sys.executable,
            TOOLS / "check_nets.py",
            self.engine,
            *folders,
            *options,
            "--",
            *self.flags(backend, *keys),
        )
        if output:
            print(f"{backend:12} {output.splitlines()[-1]}", *keys, flush=True)

    def sanitize(self, tool: str, net: str, keys: str) -> None:
        command = [self.engine, "eval", f"--weights={SMALL_NETS / net}.pb.gz", *self.flags("cuda-fp16", keys)]
        if self.run(
            "compute-sanitizer", f"--tool={tool}", "--error-exitcode=9", *command, stdin="startpos\n"
        ):
            print(f"{tool:12} {net}: clean", keys, flush=True)

    def search(self, net: pathlib.Path) -> str:
        """A search's speed, and how busy nvidia-smi found the card in the later part of that search."""
        query = [
            "nvidia-smi",
            "--query-gpu=utilization.gpu",
            "--format=csv,noheader,nounits",
            "-i",
            "0",
            "-lms",
            "100",
        ]
        sampler = (
            subprocess.Popen(query, stdout=subprocess.PIPE, text=True) if shutil.which(query[0]) else None
        )
        script = "position startpos\nisready\ngo movetime 6000\nwait\n"
        output = self.run(
            self.engine, f"--weights={net}", "--show-eps", *self.flags("cuda-fp16"), stdin=script
        )
        busy = "unknown"
        if sampler:
            sampler.terminate()
            samples = [int(word) for word in sampler.communicate()[0].split() if word.isdigit()][-50:-15]
            busy = f"{statistics.mean(samples):.0f}%" if samples else busy
        rates = re.findall(r" eps (\d+)", output)
        return f"{rates[-1] if rates else '?'} evaluations/s, card busy {busy}"

    def speed(self, shape: str) -> None:
        # In a subfolder, since the engine would take a net beside the program as its default.
        net = self.args.build / "tests" / f"random-{shape}.pb.gz"
        if not net.exists():
            self.run(sys.executable, TOOLS / "make_net.py", shape, net)
        size = self.args.batch_size
        sizes = [f"--start-batch-size={size}", f"--max-batch-size={size}", f"--batches={self.args.batches}"]
        seconds = f"--seconds={SECONDS // 9}"
        report = self.run(self.engine, "gpucheck", f"--weights={net}", seconds, *self.flags("cuda-fp16"))
        print(report[report.find("Net ") :], flush=True)
        products = float((re.findall(r"Bare products: (\d+)", report) or ["nan"])[0])
        for backend in ["cuda-fp16", "cudnn-fp16"] if shape == "tower" else ["cuda-fp16"]:
            if output := self.run(
                self.engine, "backendbench", f"--weights={net}", *sizes, *self.flags(backend)
            ):
                rate = float(output.splitlines()[-1].split(",")[1])
                print(f"{shape:6} {backend:11} {rate:8.0f}/s, {rate / products:.0%} of GEMM's {products:.0f}")
        print(f"{shape:6} search      {self.search(net)}", flush=True)


def fast_paths_of(report: str) -> str:
    """Backend keys that force those of our own kernels that every card in doctor's report can run."""
    capability = min(map(int, re.findall(r"CUDA gpu=.*, sm_(\d+),", report)), default=0)
    names = ["one_pass", "fused_tower"]
    if capability >= 80:
        names += ["tensor_attention", "own_product"]
    return ",".join(f"{name}=true" for name in names)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="*", type=pathlib.Path, help="more nets with recorded outputs")
    parser.add_argument("--build", type=pathlib.Path, default=TOOLS.parent / "build" / "release")
    parser.add_argument("--keys", default="", help="backend options, such as gpu=1")
    parser.add_argument("--only", default="", help="parity only for nets whose name contains this")
    parser.add_argument("--shapes", nargs="+", default=["tower", "t1", "bt4"])
    parser.add_argument("--batch-size", type=int, default=256)
    parser.add_argument("--batches", type=int, default=200)
    parser.add_argument("--no-sanitizer", action="store_true")
    check = Check(parser.parse_args())
    report = check.run(check.engine, "doctor", *check.flags("auto"))
    print(*re.findall(r"(?:NVIDIA driver|CUDA gpu|NVRTC|cuDNN).*", report), sep="\n")
    fast_paths = fast_paths_of(report)
    for backend in ("cuda", "cuda-fp16", "cudnn", "cudnn-fp16"):
        check.parity(backend)
    check.parity("cuda-fp16", fast_paths)
    for shape in check.args.shapes:
        check.speed(shape)
    for tool in [] if check.args.no_sanitizer else ["memcheck", "racecheck"]:
        for net in SANITIZED_NETS:
            for keys in ("", fast_paths):
                check.sanitize(tool, net, keys)
    print(
        f"{check.failures} steps failed"
        + (", and compute-sanitizer was not run" if check.args.no_sanitizer else "")
    )
    return int(check.failures > 0)


if __name__ == "__main__":
    sys.exit(main())
