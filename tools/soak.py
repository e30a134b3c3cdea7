#!/usr/bin/env python3
"""Plays the engine against itself under fastchess, in each kind of game, and counts what goes wrong.

    soak.py results/soak build/release/leeward BOOK CHESS960_BOOK TABLES --games 2000

A kind of game is a time control, standard chess or Chess960, and one or two threads. No game is
adjudicated. If the run is interrupted, the same command resumes at the first unfinished kind.
"""

import argparse
import itertools
import pathlib
import re
import subprocess
import sys

CLOCKS = ["1+0.01", "2+0", "40/2"]


def play(args: argparse.Namespace, pgn: pathlib.Path, clock: str, is_960: bool, threads: int) -> str:
    book = args.chess960_book if is_960 else args.book
    options = [f"Threads={threads}", "Hash=16", f"SyzygyPath={args.tables.resolve()}"]
    pgn.unlink(missing_ok=True)
    command = [
        *[
            args.fastchess,
            "-strict",
            "-check-mate-pvs",
            "-concurrency",
            args.concurrency,
            "-force-concurrency",
        ],
        *["-engine", "name=first", "-engine", "name=second", "-each", f"cmd={args.engine.resolve()}"],
        *[f"tc={clock}", *(f"option.{option}" for option in options)],
        *["-variant", "fischerandom" if is_960 else "standard"],
        *[
            "-openings",
            f"file={book.resolve()}",
            f"format={book.suffix[1:]}",
            "order=random",
            "-srand",
            threads,
        ],
        *["-rounds", -(-args.games // (8 * len(CLOCKS))), "-repeat", "-pgnout", f"file={pgn.resolve()}"],
    ]
    done = subprocess.run(
        list(map(str, command)), cwd=args.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    return done.stdout + (f"Error: fastchess exited with {done.returncode}\n" if done.returncode else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("folder", "engine", "book", "chess960_book", "tables"):
        parser.add_argument(name, type=pathlib.Path)
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--concurrency", type=int, default=2)
    parser.add_argument("--fastchess", default="fastchess")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    games = faults = 0
    for clock, is_960, threads in itertools.product(CLOCKS, (False, True), (1, 2)):
        name = f"{clock.replace('/', 'in')}-{'chess960' if is_960 else 'standard'}-{threads}"
        log, pgn = args.folder / f"{name}.log", args.folder / f"{name}.pgn"
        if not log.exists():
            log.write_text(play(args, pgn, clock, is_960, threads))
        endings = re.findall(r'\[Termination "(.*)"\]', pgn.read_text() if pgn.exists() else "")
        complaints = re.findall(r"^.*(?:warning|error|fatal).*", log.read_text(), re.M | re.I)
        complaints += [ending for ending in endings if ending != "normal"]
        print(f"{name}: {len(endings)} games", *complaints, sep="\n  ", flush=True)
        games, faults = games + len(endings), faults + len(complaints)
    print(f"{games} games, {faults} faults")
    sys.exit(faults > 0 or games < args.games)


if __name__ == "__main__":
    main()
