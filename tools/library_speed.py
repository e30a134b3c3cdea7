#!/usr/bin/env python3
"""Time the Python package against `backendbench`, in turns, and give the memory that evaluate() takes.

    PYTHONPATH=build/release/python tools/library_speed.py NET

The FENs come from random games. The rates are medians, in evaluations per second.
"""

import argparse
import pathlib
import random
import re
import statistics
import subprocess
import sys
import time

import leeward

import chess


def random_fens(count: int) -> list[str]:
    """No more than 10,000 differ, since python-chess is slow and evaluate() has no cache."""
    generator, board = random.Random(1), chess.Board()
    fens: list[str] = []
    while len(fens) < min(count, 10_000):
        board.push(generator.choice(list(board.legal_moves)))
        if board.is_game_over() or board.ply() > 120:
            board.reset()
        fens.append(board.fen())
    return [fens[i % len(fens)] for i in range(count)]


def megabytes(name: str) -> float:
    found = re.findall(rf"{name}:\s*(\d+)", pathlib.Path("/proc/self/status").read_text())
    return int(found[0]) * 1024 / 1e6


def backendbench(flags: list[str], threads: int, count: int) -> float:
    sizes = ["--start-batch-size=32", "--max-batch-size=32", f"--batches={count // 32 // threads}"]
    command = [sys.executable, "-m", "leeward", "backendbench", *flags, *sizes]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return float(output.splitlines()[-1].split(",")[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("net")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--positions", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    fens = random_fens(args.positions)
    options = "precision=auto"  # So that all three compute alike.
    flags = [f"--weights={args.net}", f"--threads={args.threads}", f"--backend-opts={options}"]
    rates: dict[str, list[float]] = {"backendbench": [], "evaluate": [], "search_many": []}
    with leeward.Engine(args.net, threads=args.threads, backend_opts=options) as engine:
        engine.calibrate()
        before = megabytes("VmRSS")
        for _ in range(args.rounds):
            rates["backendbench"].append(backendbench(flags, args.threads, len(fens)))
            start = time.perf_counter()
            out = engine.evaluate(fens)
            rates["evaluate"].append(len(fens) / (time.perf_counter() - start))
            size = sum(array.nbytes for array in (out.q, out.d, out.m, out.policy)) / 1e6
            del out
            start = time.perf_counter()
            count = sum(
                result.evaluations for result in engine.search_many(fens[: len(fens) // 100], nodes=100)
            )
            rates["search_many"].append(count / (time.perf_counter() - start))
    for name, found in rates.items():
        share = statistics.median(rate / bench for rate, bench in zip(found, rates["backendbench"]))
        print(f"{name}: {statistics.median(found):.0f}, {share:.0%} of backendbench")
    print(f"peak memory grew by {megabytes('VmHWM') - before:.0f} MB, for outputs of {size:.0f} MB")


if __name__ == "__main__":
    main()
