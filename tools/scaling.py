#!/usr/bin/env python3
"""Measures processor time and peak memory on each kind of input, at a large size and at ten times that."""

import argparse
import os
import pathlib
import subprocess
import tempfile
from collections.abc import Callable

from make_net import Shape, make_net
from netfile import write_net

FEN = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1\n"
PGN = '[Event "?"]\n\n1. e4 {best by test} e5 2. Nf3 (2. f4 exf4) Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 *\n\n'
SEARCH = "go nodes 1\nwait\n"

# The arguments and the standard input of a run.
Run = tuple[list[str], str]


def written(text: str) -> str:
    pathlib.Path("input").write_text(text)
    return "input"


def book(text: str) -> Run:
    flags = ["--visits=1", "--games=1", "--checkpoint-dir=.", f"--openings-pgn={written(text)}"]
    return ["selfplay", "--backend=trivial", *flags], ""


def net(blocks: int) -> Run:
    write_net(make_net(Shape(blocks, 128)), pathlib.Path("net.pb.gz"))
    return ["--weights=net.pb.gz", "--backend=cpu", "--backend-opts=precision=fp32", "--hash=1"], SEARCH


def graph(nodes: int) -> Run:
    script = f"go nodes {nodes}\nwait\nsetoption name SaveGraph\nsetoption name LoadGraph\n"
    return ["--backend=random", "--threads=1", f"--hash={nodes // 4000}", "--graph-file=graph"], script


UCI = ["--backend=trivial", "--hash=1"]
INPUTS: dict[str, tuple[int, Callable[[int], Run]]] = {
    "plies in each of 100 games": (
        2000,
        lambda n: (UCI, f"position startpos moves {'g1f3 g8f6 f3g1 f6g8 ' * (n // 4)}\n{SEARCH}" * 100),
    ),
    "lines of a config file": (20000, lambda n: ([*UCI, "--config=" + written("cpuct=2\n" * n)], "")),
    "positions to evaluate": (10000, lambda n: (["eval", "--backend=trivial", "--threads=1"], FEN * n)),
    "openings of an EPD book": (100000, lambda n: book(FEN * n)),
    "openings of a PGN book": (20000, lambda n: book(PGN * n)),
    "blocks of a net": (10, net),
    "nodes searched, saved and loaded": (100000, graph),
}


def measure(engine: pathlib.Path, arguments: list[str], script: str) -> str:
    """A run's processor time and peak memory.

    GNU time measures them, because a direct child would count this process's peak memory as its own.
    """
    command = ["time", "--format=%U %S %M", str(engine), *arguments]
    done = subprocess.run(command, input=script, capture_output=True, text=True, check=True)
    if "ERROR" in done.stdout:
        raise RuntimeError(done.stdout)
    user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    return f"{user + system:.2f} s, {kilobytes / 1024:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", type=pathlib.Path)
    engine = parser.parse_args().engine.resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, (size, prepare) in INPUTS.items():
            results = [measure(engine, *prepare(count)) for count in (size, 10 * size)]
            print(f"| {size:,} {name} | {' | '.join(results)} |", flush=True)


if __name__ == "__main__":
    main()
