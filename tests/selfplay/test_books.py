"""Opening books as people type them: read rightly, or refused with the line."""

import pytest
from harness import ROOT, run
from training import games_in

import chess

BOOKS = ROOT / "tests" / "data" / "books"
FLAGS = ["--backend=trivial", "--visits=1", "--games=-2", "--parallelism=1", "--resign-percentage=100"]
PAWN_FENS = [f"4k3/8/8/8/8/8/{rank}/4K3 w - - 0 1" for rank in ("4P3", "3P4", "2P5")]
PROMOTING = "4k3/P7/8/8/8/8/8/4K3 w - - 0 1"
KNIGHTS = "e4 e5 Nf3 Nc6"
ITALIAN = "e4 e5 Nf3 Nc6 Bc4 Bc5 O-O"
FORKED = "d4 Nf6 c4 e6 Nc3 Bb4 Bd2 Bxc3"  # Both the pawn and the bishop can take back.


def play(path, status=0):
    return run("selfplay", *FLAGS, f"--openings-pgn={path}", status=status)


def openings(path):
    """Each in SAN, after its FEN if that is not the usual one."""
    found = []
    for game in games_in(play(path).stdout):
        board = chess.Board(game.fen, chess960=True)
        words = [] if game.fen == chess.STARTING_FEN else [game.fen]
        words += [board.san_and_push(board.parse_uci(move)) for move in game.moves[: game.book]]
        found.append(" ".join(words))
    return found


def book(folder, text):
    (folder / "book").write_text(text, encoding="utf-8")
    return folder / "book"


@pytest.mark.parametrize(
    "name, expected",
    [
        ("coordinate-castling.pgn", [ITALIAN]),
        ("empty-fen-tag.pgn", ["e4 e5"]),
        ("en-dash-result.pgn", [KNIGHTS]),
        ("fen-and-moves.epd", ["e4 e5"]),
        ("figurine-after-ellipsis.pgn", ["e4 Nf6"]),
        ("lower-case.pgn", [KNIGHTS]),
        ("no-results.pgn", ["e4 e5", "d4 d5", "c4 c5"]),
        ("only-fen-tags.pgn", PAWN_FENS),
        ("promotion-in-brackets.pgn", [f"{PROMOTING} a8=Q+ Ke7"]),
    ],
)
def test_sample_is_read(name, expected):
    assert openings(BOOKS / name) == expected


@pytest.mark.parametrize("name, move", [("cyrillic-letters.pgn", "Кf3"), ("font-figurines.pgn", "¤f3")])
def test_sample_in_another_alphabet_is_refused(name, move):
    assert f"{name}, line 1: '{move}' has a sign that is not" in play(BOOKS / name, status=1).stderr


@pytest.mark.parametrize(
    "text, expected",
    [
        ("1.♙e4 ♟\ufe0ee5 2.♘f3 ♞c6", [KNIGHTS]),
        ("1. E4 E5 2. NF3 NC6 3. BC4 BC5 4. O-O", [ITALIAN]),
        ("1.e4,e5 2.nf3,nc6 3.bc4,bc5 4.0–0 1 : 0", [ITALIAN]),
        ("1. e2–e4 e7-e5 2. Ng1f3 b8c6 3. f1c4 f8c5 4. Ke1-h1", [ITALIAN]),
        ("1. e4 e5 2. Bb5 a6 3. Ba4 b5 4. bb3", ["e4 e5 Bb5 a6 Ba4 b5 Bb3"]),
        (f"{FORKED} bxc3 *", [f"{FORKED} bxc3"]),
        ("1. e4 d5 2. Pxd5 Q×d5", ["e4 d5 exd5 Qxd5"]),
        ("1. e4 1. ... e5 2 . Nf3 N 2… Nc6² ∞", [KNIGHTS]),
        ("1. e4 1. e5 2. Nf3 2. Nc6", [KNIGHTS]),
        ("1. e4\n1. d4\n1. c4 c5 1. e4", ["e4", "d4", "c4 c5", "e4"]),
        ("1. e4 1/2 - 1/2\n1. d4 1-0 *\n1. c4 ½–½\n0-1\n", ["e4", "d4", "c4"]),
        ("e2e4 e7e5\ne2e4 c7c5\n", ["e4 e5", "e4 c5"]),
        ("e4 e5\nNf3 Nc6 *", [KNIGHTS]),
        ("7\n1. e4 *\n8", ["e4"]),
        (
            '[FEN "4k3/8/8/8/8/8/8/R3K3 b - - 0 1"]\n0... Kd7 1. Kd2',
            ["4k3/8/8/8/8/8/8/R3K3 b - - 0 1 Kd7 Kd2"],
        ),
        ("# Mine\n1. e4 e5", ["e4 e5"]),
        (f'[FEN "{PROMOTING}"]\n[Event "a"]\n1. a8=(N) (1. a8(Q)) *', [f"{PROMOTING} a8=N"]),
        (f'[FEN "{PROMOTING}"]\n40. a8♖+ Ke7\n\n1. e4', [f"{PROMOTING} a8=R+ Ke7", "e4"]),
        ("".join(f'[SetUp "1"]\n[FEN "{fen}"]\n' for fen in PAWN_FENS), PAWN_FENS),
        ('[ECO "A"]\n[ECO "B"]\n[FEN "?"]\n\n1. e4', ["e4"]),
        (f'[FEN "{chess.STARTING_FEN} moves e2e4"]\n1... e5', ["e4 e5"]),
        ("position startpos moves e2e4 e7e5\nstartpos moves d4 d5", ["e4 e5", "d4 d5"]),
        (f'{PAWN_FENS[2][:-4]} c3 "a comment";\n{PAWN_FENS[1]} ;D4 99', PAWN_FENS[:0:-1]),
        (f"fen {PROMOTING}; moves a7a8q; id 1", [f"{PROMOTING} a8=Q+"]),
    ],
)
def test_other_spellings(tmp_path, text, expected):
    assert openings(book(tmp_path, text)) == expected


@pytest.mark.parametrize(
    "text, message",
    [
        ("1. e4 e5\n2. К f3", "line 2: 'К f3' could be a piece's move or a pawn's"),
        ("1. e4 e5 2. N f3", "line 1: 'N f3' could be"),
        ("1. e4 e5 2. ♘ f3", "line 1: '♘ f3' could be"),
        ("1. e4 e5 2. xf3", "line 1: 'xf3' is not a legal move"),
        ("1. e4 e5 2. Sf3", "line 1: 'Sf3' is not a legal move"),
        (f"{FORKED.lower()}\nbxc3\nd5 *", "line 2: 'bxc3' could be a pawn's move or a bishop's"),
        ("e4 e5\nd4 d5\n", "line 2: 'd4' could start a game or continue one"),
        ("1. e4 2. e5", "line 1: '2.' stands where Black's move 1 is due"),
        ("1. e4 e5 2. Nf3 Nc6\n2. Bc4", "line 2: '2.' stands where White's move 3 is due"),
        (f"{chess.STARTING_FEN} e2e4 e7e5", "line 1: expected 'moves' after the position, not 'e2e4'"),
        (f"{chess.STARTING_FEN} 1. e4", "line 1: expected 'moves'"),
        (f"{PROMOTING}\n{PROMOTING} moves a7a6", "line 2: 'a7a6' is not a legal move"),
        (f"{PROMOTING}; {PROMOTING}", "line 1: there are two positions on one line"),
    ],
)
def test_doubtful_book_is_refused(tmp_path, text, message):
    assert message in play(book(tmp_path, text), status=1).stderr


@pytest.mark.parametrize(
    "text, message",
    [
        ("1. e4 e5\n3. Nf3", "line 2: WARNING: move 2 is numbered 3"),
        (f"{PROMOTING}\n{chess.STARTING_FEN[:40]}", "line 2: WARNING: the FEN gives 61 of the 64 squares"),
    ],
)
def test_warning_names_the_line(tmp_path, text, message):
    assert message in play(book(tmp_path, text)).stderr
