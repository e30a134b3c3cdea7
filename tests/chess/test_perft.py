import random
import re

import pytest
from harness import run, shared

import chess

SUITES = ["standard", "fischer", "perft-marcel", "ferdy_perft_enpassant_1"]


def assert_counts(cases):
    """Each case is a FEN, a depth and a count."""
    assert cases
    script = "".join(f"position fen {fen}\ngo perft {depth}\n" for fen, depth, _ in cases)
    counts = re.findall(r"^Nodes searched: (\d+)$", run(stdin=script).stdout, re.M)
    assert [(fen, depth, int(count)) for (fen, depth, _), count in zip(cases, counts, strict=True)] == cases


def suite_cases(name):
    lines = shared(f"third-party/perft/{name}.epd").read_text().splitlines()
    return [
        (line.split(";")[0].strip(), int(depth), int(count))
        for line in lines
        for depth, count in re.findall(r"D(\d+) (\d+)", line)
    ]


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
@pytest.mark.parametrize("name", SUITES)
def test_suite_to_depth_4(name):
    assert_counts([case for case in suite_cases(name) if case[1] <= 4])


@pytest.mark.long
@pytest.mark.parametrize("name", SUITES[:3])
def test_suite_sample_deeper(name):
    deep = [case for case in suite_cases(name) if case[1] > 4 and case[2] < 3e8]
    assert_counts(random.Random(1).sample(deep, 30))
