"""Reading self-play's output as its consumers do. It shares nothing with the engine but the format."""

import dataclasses
import gzip
import pathlib
import re

import numpy as np
from train.records import POLICY as MOVES
from train.records import RECORD

import chess

GAMEREADY = re.compile(
    r"gameready(?: trainingfile (?P<file>.+))? gameid (?P<id>\d+) play_start_ply (?P<book>\d+) "
    r"player1 (?P<player1>white|black) result (?P<result>whitewon|blackwon|draw)"
    r"(?: moves(?P<moves>(?: [a-h1-8qrbn]{4,5})+))?(?: from_fen (?P<fen>\S+(?: \S+){5}))?"
)


PIECES = [chess.QUEEN, chess.ROOK, chess.BISHOP, None]
POLICY = [(start, end, PIECES[piece]) for start, end, piece in MOVES]
INDEX = {move: index for index, move in enumerate(POLICY)}


def index_of(board, move):
    flip = 0 if board.turn else 56
    return INDEX[
        move.from_square ^ flip,
        move.to_square ^ flip,
        None if move.promotion == chess.KNIGHT else move.promotion,
    ]


def planes_of(board):
    sets = [
        board.pieces_mask(piece, color)
        for color in (board.turn, not board.turn)
        for piece in chess.PIECE_TYPES
    ]
    return [chess.flip_horizontal(mask if board.turn else chess.flip_vertical(mask)) for mask in sets]


@dataclasses.dataclass
class Game:
    id: int
    file: str | None
    book: int
    player1: str
    result: str
    moves: list[str]
    fen: str

    @classmethod
    def parse(cls, line):
        m = GAMEREADY.fullmatch(line)
        assert m, line
        moves = (m["moves"] or "").split()
        return cls(
            int(m["id"]),
            m["file"],
            int(m["book"]),
            m["player1"],
            m["result"],
            moves,
            m["fen"] or chess.STARTING_FEN,
        )

    def board(self, plies=None):
        board = chess.Board(self.fen, chess960=True)
        for move in self.moves[:plies]:
            board.push_uci(move)
        return board

    def records(self):
        return read_records(pathlib.Path(self.file).read_bytes())


def games_in(output):
    return [Game.parse(line) for line in output.splitlines() if line.startswith("gameready")]


def read_records(packed):
    """With the rescorer's checks that need no board."""
    records = np.frombuffer(gzip.decompress(packed), RECORD)
    assert len(records) and (records["version"] == 6).all() and (records["format"] == 1).all()
    p = records["probabilities"]
    assert ((p == -1) | ((p >= 0) & (p <= 1))).all() and np.allclose(p.clip(0).sum(axis=1), 1, atol=0.01)
    for stem in ("root", "best", "played", "orig", "result"):
        assert (abs(records[f"{stem}_q"]) <= 1).all() and (abs(records[f"{stem}_d"] - 0.5) <= 0.5).all()
    assert all(
        (records[name] >= 0).all() for name in ("root_m", "best_m", "played_m", "orig_m", "plies_left")
    )
    assert (records["clock"] <= 100).all() and (records["castling"] <= 1).all() and (records["kld"] > 0).all()
    return records


def check_game(game):
    """Replays it with python-chess, beside its records."""
    board = game.board(game.book)
    records = game.records()
    white_score = {"whitewon": 1, "draw": 0, "blackwon": -1}[game.result]
    for left, record, text in zip(
        range(len(records) - 1, -1, -1), records, game.moves[game.book :], strict=True
    ):
        move = board.parse_uci(text)
        legal = sorted(index_of(board, move) for move in board.legal_moves)
        assert list(np.flatnonzero(record["probabilities"] >= 0)) == legal
        assert record["played"] == index_of(board, move) and record["best"] in legal
        assert list(record["planes"][:12]) == planes_of(board) and bool(
            record["planes"][12]
        ) <= board.is_repetition(2)
        assert (record["black"], record["clock"]) == (not board.turn, board.halfmove_clock)
        rights = (board.has_queenside_castling_rights, board.has_kingside_castling_rights)
        assert list(record["castling"]) == [
            has(color) for color in (board.turn, not board.turn) for has in rights
        ]
        assert (record["result_q"], record["result_d"]) == (
            white_score if board.turn else -white_score,
            not white_score,
        )
        assert abs(record["plies_left"] - records[-1]["best_m"] - left) < 1e-3
        board.push(move)
    is_over = board.is_game_over() or board.is_repetition(3) or board.halfmove_clock >= 100
    assert ((records["marks"] & 32 == 0) == is_over).all()
    if is_over:
        assert white_score == (0 if not board.is_checkmate() else -1 if board.turn else 1)
    return records
