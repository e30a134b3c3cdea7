"""Move generation, by the number of move sequences from a position."""

import random
import re

import pytest
from harness import chess_data, run, shared, stockfish

import chess

SUITES = ["chess960", "random", "tricky", "standard.epd", "ferdy_perft_enpassant_1.epd"]


def counts_of(cases, program=None):
    script = "".join(f"position fen {fen}\ngo perft {depth}\n" for fen, depth, *_ in cases)
    output = run(stdin=script, program=program).stdout
    return list(map(int, re.findall(r"^Nodes searched: (\d+)$", output, re.M)))


def assert_counts(cases):
    """Each case is a FEN, a depth and a count."""
    assert cases
    assert [(*case[:2], count) for case, count in zip(cases, counts_of(cases), strict=True)] == cases


def suite_cases(name):
    if name.endswith(".epd"):
        records = shared(f"third-party/perft/{name}").read_text().splitlines()
    else:
        records = chess_data(f"perft/{name}.perft").read_text().split("\nepd ")[1:]
    return [
        (re.match(r"[^;\n]*", record)[0].strip(), int(depth), int(count))
        for record in records
        for depth, count in re.findall(r"(?:\bD|\nperft )(\d+) (\d+)", record)
    ]


def after_a_double_step(chooser):
    """A pawn may be taken en passant, or only seem to: the pieces around it often pin the taker, or check."""
    while True:
        board = chess.Board(None)
        file = chooser.randrange(1, 7)
        start, end = chess.square(file, 1), chess.square(file, 3)
        men = "Kk" + "".join(chooser.choices("QRBRBNqrb", k=4))
        placed = dict(zip(chooser.sample(range(64), len(men)), men))
        placed |= {start: "P"} | {end + side: "p" for side in chooser.choice([[-1], [1], [-1, 1]])}
        board.set_piece_map({square: chess.Piece.from_symbol(man) for square, man in placed.items()})
        if board.is_valid() and board.is_legal(chess.Move(start, end)):
            board.push(chess.Move(start, end))
            return (board.mirror() if chooser.random() < 0.5 else board).fen(en_passant="fen")


def test_start_position():
    assert_counts([(chess.STARTING_FEN, 0, 1), (chess.STARTING_FEN, 5, 4865609)])


def test_random_chess960_games_agree_with_python_chess():
    chooser = random.Random(1)
    cases = []
    for _ in range(12):
        board = chess.Board.from_chess960_pos(chooser.randrange(960))
        while not board.is_game_over() and board.ply() < 120:
            count = 0
            for move in list(board.legal_moves):
                board.push(move)
                count += board.legal_moves.count()
                board.pop()
            cases.append((chooser.choice([board.fen, board.shredder_fen])(), 2, count))
            board.push(chooser.choice(list(board.legal_moves)))
    assert_counts(cases)


@pytest.mark.long
def test_en_passant_agrees_with_stockfish():
    chooser = random.Random(1)
    cases = [(after_a_double_step(chooser), 3) for _ in range(2000)]
    assert_counts([(*case, count) for case, count in zip(cases, counts_of(cases, stockfish()), strict=True)])


@pytest.mark.long
@pytest.mark.parametrize("name", SUITES)
def test_suite_to_depth_4(name):
    assert_counts([case for case in suite_cases(name) if case[1] <= 4])


@pytest.mark.long
@pytest.mark.parametrize("name", ["chess960", "random", "standard.epd"])
def test_suite_sample_deeper(name):
    deep = [case for case in suite_cases(name) if case[1] > 4 and case[2] < 3e8]
    assert_counts(random.Random(1).sample(deep, 30))
