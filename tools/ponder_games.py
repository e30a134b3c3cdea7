#!/usr/bin/env python3
"""Plays the engine against itself under python-chess, with both sides pondering.

    ponder_games.py "build/release/leeward --threads=1" BOOK.epd --games 100

python-chess raises an error on an illegal move or a crash. This script also keeps the clocks, fails on
a loss on time, and counts the hits: the moves that the opponent had pondered on.
"""

import argparse
import collections
import concurrent.futures
import functools
import pathlib
import shlex
import sys
import time

from chess.engine import Limit, SimpleEngine

import chess


def play(args: argparse.Namespace, opening: str) -> collections.Counter[str]:
    board = chess.Board.from_epd(opening)[0]
    counts = collections.Counter(games=1)
    clocks = dict.fromkeys(chess.COLORS, args.seconds)
    expected = None
    command = shlex.split(args.engine)
    with SimpleEngine.popen_uci(command) as white, SimpleEngine.popen_uci(command) as black:
        for engine in white, black:  # A first search loads the net before the clocks start.
            engine.play(board, Limit(nodes=1))
        while not board.is_game_over(claim_draw=True):
            limit = Limit(
                white_clock=clocks[chess.WHITE],
                black_clock=clocks[chess.BLACK],
                white_inc=args.increment,
                black_inc=args.increment,
            )
            start = time.monotonic()
            result = (white if board.turn else black).play(board, limit, ponder=True)
            clocks[board.turn] -= time.monotonic() - start
            if clocks[board.turn] < 0 or not result.move:
                counts["faults"] += 1
                print(f"{'no move' if not result.move else 'lost on time'} at {board.fen()}")
                break
            clocks[board.turn] += args.increment
            counts.update(moves=1, hits=result.move == expected)
            expected = result.ponder
            board.push(result.move)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("engine", help="the program and its flags, as one argument")
    parser.add_argument("book", type=pathlib.Path)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--increment", type=float, default=0.02)
    parser.add_argument("--concurrency", type=int, default=1)
    args = parser.parse_args()
    lines = args.book.read_text(encoding="utf-8-sig").splitlines()
    openings = [" ".join(line.split()[:4]) for line in lines if line.strip()][: args.games]
    with concurrent.futures.ThreadPoolExecutor(args.concurrency) as pool:
        counts = sum(pool.map(functools.partial(play, args), openings), collections.Counter[str]())
    print(", ".join(f"{counts[name]} {name}" for name in ("games", "moves", "hits", "faults")))
    sys.exit(counts["faults"] > 0 or counts["games"] < args.games)


if __name__ == "__main__":
    main()
