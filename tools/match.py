#!/usr/bin/env python3
"""Plays a match of two engines under fastchess. If it is interrupted, the same command resumes it.

    match.py results/fpu NET BOOK "build/release/leeward FpuValue=0.4" build/release/leeward --sprt

Each engine is one argument: the program, followed by its UCI options as NAME=VALUE. The first argument
is a folder, which gets the games and fastchess's state.
"""

import argparse
import json
import os
import pathlib
import shlex
import shutil
import sys


def engine_arguments(name: str, text: str, net: pathlib.Path) -> list[str]:
    program, *options = shlex.split(text)
    return [
        "-engine",
        f"name={name}",
        f"cmd={pathlib.Path(program).resolve()}",
        f"option.WeightsFile={net.resolve()}",
        *(f"option.{o}" for o in options),
    ]


def limit_arguments(args: argparse.Namespace) -> list[str]:
    if args.tc:
        return [f"tc={args.tc}"]
    if args.movetime:
        # Under a simulated GPU's virtual clock, a move's real time is of no account.
        return [f"st={args.movetime / 1000}", "timemargin=60000"]
    # Smart pruning would make the two sides' nodes unequal.
    return [f"nodes={args.nodes}", "option.SmartPruningFactor=0"]


def match_arguments(args: argparse.Namespace) -> list[str]:
    return [
        *engine_arguments("first", args.first, args.net),
        *engine_arguments("second", args.second, args.second_net or args.net),
        *["-each", "option.Threads=1", *limit_arguments(args)],
        *["-openings", f"file={args.book.resolve()}", f"format={args.book.suffix[1:]}", "order=sequential"],
        *["-rounds", str(args.games // 2), "-repeat", "-concurrency", str(args.concurrency)],
        *[
            "-resign",
            "movecount=4",
            "score=700",
            "twosided=true",
            "-pgnout",
            "file=games.pgn",
            "-autosaveinterval",
            "2",
        ],
        *["-sprt", "elo0=0", "elo1=20", "alpha=0.05", "beta=0.05", "model=logistic"] * args.sprt,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("folder", "net", "book"):
        parser.add_argument(name, type=pathlib.Path)
    parser.add_argument("first")
    parser.add_argument("second")
    parser.add_argument("--second-net", type=pathlib.Path, help="another net for the second engine")
    parser.add_argument("--nodes", type=int, default=200)
    parser.add_argument("--tc", help="a clock in place of nodes, such as 10+0.1")
    parser.add_argument("--movetime", type=int, help="milliseconds a move in place of nodes")
    parser.add_argument("--games", type=int, default=600)
    parser.add_argument("--sprt", action="store_true", help="stop once a gain of 0 or of 20 Elo is ruled out")
    parser.add_argument("--concurrency", type=int, default=2)
    parser.add_argument("--fastchess", default="fastchess")
    args = parser.parse_args()

    arguments = match_arguments(args)
    args.folder.mkdir(parents=True, exist_ok=True)
    record = args.folder / "arguments.json"
    if (args.folder / "config.json").exists():
        if not record.exists() or json.loads(record.read_text()) != arguments:
            sys.exit(f"{args.folder} holds another match")
        arguments = ["-config", "file=config.json"]
    else:
        record.write_text(json.dumps(arguments))
    program = pathlib.Path(
        shutil.which(args.fastchess) or sys.exit("name fastchess with --fastchess")
    ).resolve()
    os.chdir(args.folder)
    os.execv(program, [str(program), *arguments])


if __name__ == "__main__":
    main()
