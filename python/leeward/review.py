"""What a review finds. Values are for the player of each move."""

import ctypes
import dataclasses
from collections.abc import Iterable

from . import _native
from ._games import Game


@dataclasses.dataclass(slots=True)
class Line:
    moves: list[str]
    q: float
    d: float
    mate: int | None


@dataclasses.dataclass(slots=True)
class Verdict:
    move: str
    san: str
    grade: str | None
    """One of brilliant, good, inaccuracy, mistake and blunder."""
    drop: float
    """The points of expected score, of 100, that the move has lost."""
    q: float
    d: float
    mate: int | None
    alternative: Line | None
    """The best of the other moves, which is the better one if `drop` is above 0."""
    human_played: float | None
    """The share of players who would play the move. None without a human net, as are the other two shares."""
    human_alternative: float | None
    trap: list[str]
    """The line after a natural move that would have been a blunder, if there is one."""
    human_trap: float | None


@dataclasses.dataclass(slots=True)
class Review:
    game: int
    """From 1."""
    pgn: str = dataclasses.field(repr=False)
    """With the annotations. A game that could not be read is as it was."""
    error: str | None = None
    """Why it could not be read."""
    white_accuracy: float | None = None
    """From 0 to 100. None for a player without a move."""
    black_accuracy: float | None = None
    moves: list[Verdict] = dataclasses.field(default_factory=list, repr=False)


def _verdict_from(found: _native.Verdict, has_human: bool) -> Verdict:
    line = Line(found.line.decode().split(), found.line_q, found.line_d, found.line_mate or None)
    return Verdict(
        move=found.move.decode(),
        san=found.san.decode(),
        grade=found.grade.decode() or None,
        drop=found.drop,
        q=found.q,
        d=found.d,
        mate=found.mate or None,
        alternative=line if line.moves else None,
        human_played=found.human_played if has_human else None,
        human_alternative=found.human_line if has_human else None,
        trap=found.trap.decode().split(),
        human_trap=found.human_trap if has_human else None,
    )


def review_game(engine: ctypes.c_void_p, game: Game, options: _native.ReviewOptions) -> Review:
    pointer = ctypes.POINTER(_native.Review)()
    try:
        _native.review_game(engine, game.pgn.encode(), options, pointer)
        found = pointer.contents
        white, black = (
            None if value < 0 else value for value in (found.white_accuracy, found.black_accuracy)
        )
        moves = [_verdict_from(verdict, bool(options.human)) for verdict in found.moves[: found.move_count]]
        return Review(game.number, found.pgn.decode(), None, white, black, moves)
    finally:
        _native.free(pointer)


def review_page(reviews: Review | Iterable[Review]) -> str:
    """One HTML page for those games, which needs no network. Save it as UTF-8."""
    games = [reviews] if isinstance(reviews, Review) else reviews
    texts = [game.pgn.encode() for game in games if not game.error]
    html = ctypes.c_void_p()
    try:
        _native.review_page((ctypes.c_char_p * len(texts))(*texts), len(texts), html)
        return ctypes.string_at(html).decode()
    finally:
        _native.free(html)
