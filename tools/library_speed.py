#!/usr/bin/env python3
"""Time the Python package against `backendbench`, in turns, and give the memory that evaluate() takes.

    PYTHONPATH=build/release/python tools/library_speed.py NET

The FENs come from random games. Each call is compared with the mean of the runs of `backendbench` just before
and after it. The rates are in evaluations per second.
"""

import argparse
import pathlib
import random
import re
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


def evaluate_rate(engine: leeward.Engine, fens: list[str]) -> float:
    start = time.perf_counter()
    out = engine.evaluate(fens)
    return len(out) / (time.perf_counter() - start)


def search_rate(engine: leeward.Engine, fens: list[str]) -> float:
    start = time.perf_counter()
    count = sum(result.evaluations for result in engine.search_many(fens[: len(fens) // 100], nodes=100))
    return count / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("net")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--positions", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--search", action="store_true", help="time search_many() at 100 nodes instead")
    args = parser.parse_args()
    fens = random_fens(args.positions)
    options = "precision=auto"  # By default, backendbench and searches may use fewer bits than evaluate().
    flags = [f"--weights={args.net}", f"--threads={args.threads}", f"--backend-opts={options}"]
    with leeward.Engine(args.net, threads=args.threads, backend_opts=options) as engine:
        engine.calibrate()
        resident = megabytes("VmRSS")
        before = backendbench(flags, args.threads, len(fens) // 2)
        for _ in range(args.rounds):
            rate = (search_rate if args.search else evaluate_rate)(engine, fens)
            after = backendbench(flags, args.threads, len(fens) // 2)
            share = 2 * rate / (before + after)
            print(f"{rate:.0f}, {share:.0%} of backendbench's {before:.0f} and {after:.0f}", flush=True)
            before = after
    print(f"peak memory grew by {megabytes('VmHWM') - resident:.0f} MB")
    if not args.search:
        print(f"the outputs take {len(fens) * (len(leeward.POLICY_MOVES) + 3) * 4 / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
