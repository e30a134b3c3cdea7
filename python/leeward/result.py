"""What a search has found. Values are for the side to move at its root, and moves are written as in UCI."""

import dataclasses
import math

from . import _native


def _wdl(q: float | None, d: float | None) -> tuple[float, float, float] | None:
    if q is None or d is None:
        return None
    return max((1 + q - d) / 2, 0.0), d, max((1 - q - d) / 2, 0.0)


@dataclasses.dataclass(slots=True)
class Move:
    move: str
    visits: int
    prior: float
    """After the policy's temperature, as the search has used it."""
    q: float | None
    """The chance of a win less that of a loss. None without a visit, as are `d` and `m`."""
    d: float | None
    m: float | None
    """The plies that are left after it. It says nothing if the net has no moves-left head."""
    mate: int | None
    """In moves: positive if it wins, negative if it loses, and None if no mate is proven."""
    pv: list[str]
    """From the move itself on."""

    @property
    def wdl(self) -> tuple[float, float, float] | None:
        return _wdl(self.q, self.d)


@dataclasses.dataclass(slots=True)
class Result:
    bestmove: str | None
    """None if there is no legal move."""
    q: float | None
    """The best move's. None only if the search has ended before the net's first evaluation."""
    d: float | None
    m: float | None
    mate: int | None
    depth: int
    seldepth: int
    nodes: int
    evaluations: int
    time: float = dataclasses.field(compare=False)
    """In milliseconds. 0 from search_many(), whose searches share their time."""
    moves: list[Move] = dataclasses.field(repr=False)
    """The best first."""

    @property
    def wdl(self) -> tuple[float, float, float] | None:
        return _wdl(self.q, self.d)

    @property
    def pv(self) -> list[str]:
        return self.moves[0].pv if self.moves else [self.bestmove] if self.bestmove else []


@dataclasses.dataclass(slots=True)
class Analysis:
    """One position of a game, with its search."""

    game: int
    """From 1. Games that could not be read count."""
    ply: int
    """The moves that have been played before it."""
    played: str | None
    """The game's next move, or None at its end."""
    position: str = dataclasses.field(repr=False)
    """With its history, as evaluate() and search() take it."""
    result: Result


def _scores(
    found: _native.Move | _native.Result,
) -> tuple[float | None, float | None, float | None, int | None]:
    q = found.q
    return (None, None, None, None) if math.isnan(q) else (q, found.d, found.m, found.mate or None)


def result_from(found: _native.Result) -> Result:
    moves = [
        Move(move.move.decode(), move.visits, move.prior, *_scores(move), move.pv.decode().split())
        for move in found.moves[: found.move_count]
    ]
    counts = (found.depth, found.seldepth, found.nodes, found.evaluations)
    return Result(found.bestmove.decode() or None, *_scores(found), *counts, found.time_ms, moves)
