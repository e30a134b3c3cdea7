#!/usr/bin/env python3
"""Prints the search signature: hashes of the root's visit counts in a fixed set of searches.

Each search has one thread, a node limit and the `random` backend, whose outputs depend on the position alone,
so it visits the same nodes every time. A change that is meant to keep the search's behaviour must leave the
output as it is in tests/mcts/signature.txt.
"""

import argparse
import hashlib
import re
import subprocess

MIDDLEGAME = "position fen r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
PAWNS = "position fen 8/k7/3p4/p2P1p2/P2P1P2/8/8/K7 w - - 0 1"
MATE_IN_4 = "position fen r1bk3r/pppq1ppp/5n2/4N1N1/2Bp4/Bn6/P4PPP/4R1K1 w - - 1 1"
ROOK_ENDING = "position fen 8/8/7R/k7/8/8/8/2K5 w - - {} 80"
SHUFFLE = "position startpos moves g1f3 g8f6 f3g1 f6g8 g1f3 g8f6"

# The flags of each case, and its UCI commands, which `;` divides.
CASES = {
    "single-visits": ("--minibatch-size=1", "position startpos; go nodes 3000"),
    "small-batches": ("--minibatch-size=8", f"{MIDDLEGAME}; go nodes 20000"),
    "large-batches": ("--minibatch-size=256", f"{MIDDLEGAME}; go nodes 60000"),
    "in-order": ("--minibatch-size=32 --no-out-of-order-eval", f"{PAWNS}; go nodes 10000"),
    "transpositions": ("--minibatch-size=32", f"{PAWNS}; go nodes 30000"),
    "repetitions": ("--minibatch-size=8 --draw-score=0.3", f"{SHUFFLE}; go nodes 8000"),
    "reuse-and-step-back": (
        "--minibatch-size=8",
        "position startpos; go nodes 4000; position startpos moves e2e4 e7e5; go nodes 6000; "
        "position startpos moves e2e4; go nodes 100; position startpos; go nodes 1; go nodes 9000",
    ),
    "collector": ("--minibatch-size=32 --hash=1", f"{MIDDLEGAME}; go nodes 60000; go nodes 70000"),
    "multipv": ("--minibatch-size=8 --multipv=4 --multipv-min-share=15", f"{MIDDLEGAME}; go nodes 6000"),
    "searchmoves": ("--minibatch-size=8", "position startpos; go nodes 3000 searchmoves a2a3 h2h4 e2e4"),
    "depth": ("--minibatch-size=8", "position startpos; go depth 5"),
    "mates": ("--minibatch-size=8 --multipv=2", f"{MATE_IN_4}; go nodes 20000; go mate 4"),
    "fifty-moves": (
        "--minibatch-size=8",
        "; ".join(f"{ROOK_ENDING.format(clock)}; go nodes 8000" for clock in (0, 72, 79, 96, 104)),
    ),
    "contempt": ("--minibatch-size=8 --contempt=150", "position startpos moves d2d4; go nodes 5000"),
    "noise": (
        "--minibatch-size=8 --noise-epsilon=0.25 --temperature=1 --seed=5",
        "position startpos; go nodes 2000; position startpos moves c2c4; go nodes 2000",
    ),
    "kld-gain": ("--minibatch-size=8 --minimum-kldgain-per-node=0.00002", f"{MIDDLEGAME}; go nodes 50000"),
}

# Self-play drives the search by steps, on a tree, and here with smart pruning.
SELFPLAY = "selfplay --games=2 --visits=60 --parallelism=1 --seed=7 --smart-pruning-factor=1.3"

# Each root move with its visits, each answer, and the moves of each self-play game.
RESULTS = re.compile(r"^info string (\w+) .*? N: +(\d+)|^(bestmove .*)|^gameready .*? (moves .*)", re.M)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def hash_of_run(engine: str, flags: str, commands: str = "") -> str:
    lines = [line.strip() for line in commands.split(";")]
    script = "".join(f"{line}\nwait\n" if line.startswith("go") else f"{line}\n" for line in lines)
    command = [engine, *flags.split(), "--backend=random", "--threads=1", "--config="]
    output = subprocess.run(command, input=script, capture_output=True, text=True, check=True).stdout
    results = RESULTS.findall(output)
    if not results or "error" in output:
        raise SystemExit(f"{' '.join(command)} gave no result:\n{output}")
    return digest(repr(results))


def signature(engine: str) -> str:
    """A line for each case, which shows where a change acts, and a last line for all of them."""
    hashes = {
        name: hash_of_run(engine, f"{flags} --verbose-move-stats", commands)
        for name, (flags, commands) in CASES.items()
    }
    hashes["selfplay"] = hash_of_run(engine, SELFPLAY)
    lines = "".join(f"{value} {name}\n" for name, value in hashes.items())
    return f"{lines}{digest(lines)} signature\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", help="the program")
    print(signature(parser.parse_args().engine), end="")


if __name__ == "__main__":
    main()
