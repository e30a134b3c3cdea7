#!/usr/bin/env python3
"""Reviews Lichess's puzzles as games, and counts the moves that are marked as a mistake or worse.

    review_puzzles.py lichess-puzzles.csv 200 build/release/leeward --weights=NET --nodes=2000

A puzzle starts with the opponent's mistake, and each move of the solver is the best. So the first share
should be high, and the second low.
"""

import csv
import io
import itertools
import subprocess
import sys

import chess.pgn

import chess

FAULTS = {chess.pgn.NAG_MISTAKE, chess.pgn.NAG_BLUNDER}


def games_of(path: str, count: int) -> str:
    games = []
    with open(path, encoding="utf-8-sig", newline="") as file:
        for puzzle in itertools.islice(csv.DictReader(file), count):
            board = chess.Board(puzzle["FEN"])
            for move in puzzle["Moves"].split():
                board.push_uci(move)
            games.append(str(chess.pgn.Game.from_board(board)))
    return "\n\n".join(games)


def count_faults(annotated: str) -> tuple[list[bool], list[bool]]:
    """Whether each first move is marked, and each of the solver's."""
    first_moves, solver_moves = [], []
    text = io.StringIO(annotated)
    while game := chess.pgn.read_game(text):
        marks = [bool(FAULTS & node.nags) for node in game.mainline()]
        first_moves.append(marks[0])
        solver_moves += marks[1::2]
    return first_moves, solver_moves


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    path, count, program, *flags = sys.argv[1:]
    done = subprocess.run(
        [program, "review", *flags], input=games_of(path, int(count)), capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    for name, marks in zip(("first moves", "solver's moves"), count_faults(done.stdout)):
        print(f"{name}: {sum(marks)} of {len(marks)} marked, {sum(marks) / len(marks):.1%}")


if __name__ == "__main__":
    main()
