#!/usr/bin/env python3
"""Times the answer to `stop`, in searches of random lengths."""

import argparse
import random
import shlex
import subprocess
import threading
import time

OPENINGS = ["", "e2e4", "d2d4 d7d5", "c2c4 e7e5 b1c3", "e2e4 c7c5 g1f3 d7d6"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", help="the program and its flags, as one argument")
    parser.add_argument("--rounds", type=int, default=500)
    args = parser.parse_args()
    chooser, delays, sent = random.Random(1), [], [0.0]
    with subprocess.Popen(
        shlex.split(args.engine), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as engine:

        def send(text: str) -> None:
            sent[0] = time.perf_counter()
            print(text, file=engine.stdin, flush=True)

        def read_until(word: str) -> None:
            next(line for line in engine.stdout or () if line.startswith(word))

        send("ucinewgame\nisready")
        read_until("readyok")
        for _ in range(args.rounds):
            send(f"position startpos moves {chooser.choice(OPENINGS)}\ngo infinite")
            threading.Timer(chooser.uniform(0, 0.08), send, ["stop"]).start()
            read_until("bestmove")
            delays.append(1000 * (time.perf_counter() - sent[0]))
    delays.sort()
    median, high = delays[len(delays) // 2], delays[len(delays) * 99 // 100]
    print(f"median {median:.2f} ms, 99th percentile {high:.2f} ms, most {delays[-1]:.2f} ms")


if __name__ == "__main__":
    main()
