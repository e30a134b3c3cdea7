#!/usr/bin/env python3
"""Scores a UCI engine on test positions.

    suite.py puzzles lichess-puzzles.csv "build/release/leeward -w NET" --nodes 1000
    suite.py mates mates2000.epd "build/release/leeward -w NET" --seconds 2 --most 4
    suite.py endings KRk "build/release/leeward -w NET" --defender stockfish

puzzles: how often the first move is right, for a file in the format of Lichess's puzzles.
mates:   how many `go mate` finds. It fails on a mate that is too short to be true, or whose PV does not mate.
endings: from how many random positions with those pieces White mates, and in how many moves.
"""

import argparse
import csv
import random
import re
import shlex
import statistics
import sys

import chess.engine
from chess.engine import Limit, SimpleEngine

import chess


def solve_puzzles(engine: SimpleEngine, args: argparse.Namespace) -> None:
    with open(args.what, encoding="utf-8-sig", newline="") as file:
        puzzles = list(csv.DictReader(file))
    right = 0
    for puzzle in puzzles:
        board = chess.Board(puzzle["FEN"])
        opponent, answer = puzzle["Moves"].split()[:2]
        board.push_uci(opponent)
        move = engine.play(board, Limit(nodes=args.nodes), game=object()).move
        right += move == board.parse_uci(answer)
    print(f"{right} of {len(puzzles)} right")


def solve_mates(engine: SimpleEngine, args: argparse.Namespace) -> None:
    with open(args.what, encoding="utf-8-sig") as file:
        problems = [(line.split()[:4], int(m[1])) for line in file if (m := re.search(r"bm #(-?\d+)", line))]
    problems = [(fen, moves) for fen, moves in problems if not args.most or 0 < moves <= args.most]
    found = wrong = 0
    for fen, moves in problems:
        board = chess.Board(" ".join(fen))
        limit = Limit(mate=moves if moves > 0 else None, time=args.seconds)
        info = engine.analyse(board, limit, game=object())
        claim = info["score"].relative.mate()
        if claim is None:
            continue
        for move in info["pv"]:
            board.push(move)
        plies = 2 * claim - 1 if claim > 0 else -2 * claim
        is_true = claim / moves >= 1 and board.is_checkmate() and len(info["pv"]) == plies
        found += is_true and claim == moves
        wrong += not is_true
        if not is_true:
            print(f"mate {claim} for {moves}: {' '.join(fen)}")
    print(f"{found} of {len(problems)} found, {wrong} false")
    sys.exit(wrong > 0)


def random_ending(men: str, chance: random.Random) -> chess.Board:
    """A legal position with these pieces, in which White is to move and has no piece under attack."""
    while True:
        board = chess.Board(None)
        board.set_piece_map(
            dict(zip(chance.sample(chess.SQUARES, len(men)), map(chess.Piece.from_symbol, men), strict=True))
        )
        hangs = any(board.is_attacked_by(chess.BLACK, s) for s in chess.SquareSet(board.occupied_co[True]))
        if board.is_valid() and not hangs and not board.is_game_over():
            return board


def play_endings(engine: SimpleEngine, args: argparse.Namespace) -> None:
    chance = random.Random(1)
    lengths = []
    with SimpleEngine.popen_uci(shlex.split(args.defender)) as defender:
        for game in range(args.games):
            board = random_ending(args.what, chance)
            while not (board.is_game_over() or board.is_fifty_moves() or board.is_repetition()):
                player, nodes = (engine, args.nodes) if board.turn else (defender, 5000)
                board.push(player.play(board, Limit(nodes=nodes), game=game).move or chess.Move.null())
            lengths += [board.fullmove_number] * (board.result() == "1-0")
    print(f"{len(lengths)} of {args.games} mated, in {statistics.mean(lengths or [0]):.1f} moves on average")


def main() -> None:
    suites = {"puzzles": solve_puzzles, "mates": solve_mates, "endings": play_endings}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suite", choices=suites)
    parser.add_argument("what", help="a file, or an ending's pieces, with Black's in lower case")
    parser.add_argument("engine", help="the program and its flags, as one argument")
    parser.add_argument("--nodes", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--most", type=int, help="only mates by the side to move, in at most this many moves")
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--defender", default="stockfish")
    args = parser.parse_args()
    with SimpleEngine.popen_uci(shlex.split(args.engine)) as engine:
        suites[args.suite](engine, args)


if __name__ == "__main__":
    main()
