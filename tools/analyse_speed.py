#!/usr/bin/env python3
"""Times `analyse` at 100 nodes against `backendbench`, in turns, and prints the medians.

    analyse_speed.py build/release/leeward positions.epd 200 --flags=--weights=NET

Each round gives both the same number of evaluations, in batches of the same size.
"""

import argparse
import itertools
import pathlib
import re
import shlex
import statistics
import subprocess

NODES = 100


def run(command: list[str], text: str = "") -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("positions", type=pathlib.Path, help="a file with one on each line")
    parser.add_argument("count", type=int, help="positions for each round")
    parser.add_argument("--flags", default="", help="for both modes")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    flags = [*shlex.split(options.flags), f"--threads={options.threads}"]
    lines = options.positions.read_text(encoding="utf-8-sig").splitlines()
    positions = "\n".join(itertools.islice(itertools.cycle(lines), options.count))
    batches = max(options.count * NODES // (options.batch * options.threads), 1)
    sizes = [f"--start-batch-size={options.batch}", f"--max-batch-size={options.batch}"]
    bench = [options.program, "backendbench", *flags, *sizes, f"--batches={batches}"]
    analyse = [options.program, "analyse", *flags, f"--nodes={NODES}", f"--minibatch-size={options.batch}"]

    rounds = []
    for _ in range(options.rounds):
        alone = float(run(bench).stdout.splitlines()[1].split(",")[1])
        remarks = run(analyse, positions).stderr
        ((rate, fullness),) = re.findall(r"(\d+) evaluations/s, in batches that were (\d+)% full", remarks)
        rounds.append((alone, float(rate), float(rate) / alone, float(fullness)))
    alone, rate, share, fullness = map(statistics.median, zip(*rounds))
    print(f"backendbench {alone:.0f}/s, analyse {rate:.0f}/s: {share:.1%}, in batches {fullness:.0f}% full")
    print("each round:", *(f"{share:.1%}" for _, _, share, _ in rounds))


if __name__ == "__main__":
    main()
