"""Random conversations in 3- and 4-man endings. The engine has no tables; Syzygy and python-chess judge it.

LEEWARD_SEEDS=500 plays that many conversations in place of the usual few.
"""

import collections
import os
import random
import re

import chess.syzygy
import pytest
from harness import Host, chess_data

import chess

SEEDS = int(os.environ.get("LEEWARD_SEEDS", "24"))
MEN = ["Q", "R", "Q", "R", "P", "QR", "RR", "BB", "BN", "RP", "QP", "Qr", "Qp", "Rp", "Rn", "Rb", "Pp", "Rr"]


def plies_to_reset(tables, board):
    """Signed as the result without the 50-move rule. The tables may give one ply less than it takes."""
    return 0 if board.is_game_over() else tables.probe_dtz(board)


def outcomes_after(tables, board):
    """The outcomes that the last move can have for its player. There are two where there is a doubt."""
    if board.is_checkmate():
        return {1}
    plies = -plies_to_reset(tables, board)
    room = 100 - board.halfmove_clock - abs(plies)
    if not plies or room < 0:
        return {0}
    # A position that has been repeated may stand in the winner's way, which the tables cannot know.
    is_sure = room > 0 and not has_repeated(board)
    return {plies // abs(plies)} | (set() if is_sure else {0})


def has_repeated(board):
    past = board.copy()
    while past.move_stack and not past.is_repetition(2):
        past.pop()
    return bool(past.move_stack)


def is_over(board):
    return board.is_game_over() or board.halfmove_clock >= 100 or board.is_repetition(3)


def judge_line(tables, root, line, seen):
    board = root.copy()
    moves = line.split(" pv ")[1].split()
    for ply, move in enumerate(moves):
        assert not (ply and is_over(board)), "the line goes on after the end of the game"
        board.push_uci(move)
    after = root.copy()
    after.push_uci(moves[0])
    if mate := re.search(r" score mate (-?\d+)", line):
        moves_to_mate = int(mate[1])
        assert board.is_checkmate() and len(moves) == 2 * abs(moves_to_mate) - (moves_to_mate > 0)
        assert moves_to_mate // abs(moves_to_mate) in outcomes_after(tables, after)
        assert abs(plies_to_reset(tables, after)) < len(moves), "the best defence lasts longer"
        seen["wins" if moves_to_mate > 0 else "losses"] += 1
    elif score := re.search(r" score cp (-?\d+)", line):
        assert abs(int(score[1])) < 19000, "a proof has lost its line"
        if root.halfmove_clock >= 100 and after.halfmove_clock:
            assert int(score[1]) == 0
            seen["claims"] += 1


def judge_bounds(tables, root, line, seen):
    """A move's statistics end in (T) if it is proven, (W) if it cannot lose, and (L) if it cannot win."""
    if found := re.match(r"info string (\w+) .*\(WL: +(\S+)\) .* \(([TWL])\) $", line):
        after = root.copy()
        after.push_uci(found[1])
        claimed = {"T": {round(float(found[2]))}, "W": {0, 1}, "L": {-1, 0}}[found[3]]
        assert claimed & outcomes_after(tables, after)
        seen["draws"] += claimed == {0}


def random_ending(tables, chooser):
    """Mostly one that the search can solve, with a counter that only just leaves time for it, or just not."""
    men = [chess.Piece.from_symbol(symbol) for symbol in "Kk" + chooser.choice(MEN)]
    most_plies = chooser.choice([4, 8, 12, 16, 100])
    for tries in range(100000):
        board = chess.Board(None)
        squares = chooser.sample(range(64), len(men))
        board.set_piece_map(dict(zip(squares, men)))
        board.turn = chooser.random() < 0.6
        is_cornered = min(chess.square_distance(squares[1], corner) for corner in (0, 7, 56, 63)) < 3
        is_close = is_cornered and chess.square_distance(*squares[:2]) < 4
        if board.is_valid() and not board.is_game_over() and (is_close or most_plies == 100):
            plies = abs(plies_to_reset(tables, board))
            if 0 < plies <= most_plies or most_plies == 100 or tries > 2000:
                break
    edge = max(100 - plies + chooser.randint(-3, 3), 0)
    board.halfmove_clock = chooser.choice([edge, edge, chooser.randint(70, 82), chooser.randint(0, 110)])
    return board.mirror() if chooser.random() < 0.5 else board


def random_search(board, chooser):
    """The command, and what must follow it once the search has spoken."""
    nodes = chooser.choice([1, 2, 30, 300, 3000, 10000])
    some_moves = chooser.sample(list(map(str, board.legal_moves)), min(2, board.legal_moves.count()))
    return chooser.choice(
        [
            *[(f"go nodes {nodes}", "")] * 4,
            (f"go nodes {nodes} searchmoves {' '.join(some_moves)}", ""),
            (f"go depth {chooser.randint(1, 5)}", ""),
            (f"go mate {chooser.randint(1, 3)}", ""),
            (f"go mate 4 nodes {nodes}", ""),
            ("go movetime 10", ""),
            ("go wtime 500 btime 500", ""),
            ("go infinite", "stop"),
            (f"go ponder nodes {nodes}", "ponderhit"),
        ]
    )


def wander(board, line, chooser):
    step = chooser.choice(["along", "along", "astray", "back", "back", "shuffle", "counter", "stay"])
    if step == "along":
        for move in line[: chooser.randint(1, 3)]:
            board.push_uci(move)
    elif step == "astray":
        board.push(chooser.choice(list(board.legal_moves)))
    elif step == "back":
        for _ in range(min(chooser.randint(1, 3), len(board.move_stack))):
            board.pop()
    elif step == "shuffle":
        for last in board.move_stack[-2:] * 2 if len(board.move_stack) > 1 else []:
            back = chess.Move(last.to_square, last.from_square)
            if legal := [move for move in (back, last) if board.is_legal(move)]:
                board.push(legal[0])
    elif step == "counter":
        board.clear_stack()
        board.halfmove_clock = max(board.halfmove_clock + chooser.randint(-7, 7), 0)
    while not any(board.legal_moves):
        board.pop()


def converse(tables, seed, seen):
    chooser = random.Random(seed)
    board = random_ending(tables, chooser)
    flags = [f"--backend={chooser.choice(['random', 'trivial'])}", f"--threads={chooser.choice([1, 1, 3])}"]
    with Host(*flags, "--hash=32", "--verbose-move-stats", "--move-overhead=0") as host:
        for _ in range(14):
            go, sequel = random_search(board, chooser)
            commands = (
                f"setoption name MultiPV value {chooser.choice([1, 1, 2, 4, 500])};"
                f"position fen {board.root().fen()} moves {' '.join(map(str, board.move_stack))};{go}"
            )
            output = host.ask(commands, "info depth") if sequel else ""
            output += host.ask(sequel or commands, "bestmove")
            for line in output.splitlines():
                try:
                    (judge_line if " pv " in line else judge_bounds)(tables, board, line, seen)
                except (AssertionError, ValueError) as fault:
                    pytest.fail(f"seed {seed}, {flags}: {'; '.join(host.sent)}\n{line}\n{fault}")
            best = [line for line in output.splitlines() if re.match(r"(?!.* multipv (?!1 )).* pv ", line)][
                -1
            ]
            line = best.split(" pv ")[1].split()
            assert output.splitlines()[-1].split()[1] == line[0]
            wander(board, line, chooser)


@pytest.mark.unsanitized
def test_every_proof_is_true_and_every_search_ends():
    seen = collections.Counter()
    with chess.syzygy.open_tablebase(chess_data("syzygy")) as tables:
        for seed in range(SEEDS):
            converse(tables, seed, seen)
    print(seen)
    assert min(seen[kind] for kind in ("wins", "losses", "draws", "claims")) > 10
