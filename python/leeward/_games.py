"""Games from PGN, read by the engine's own reader."""

import ctypes
import os
from collections.abc import Iterator
from typing import IO, Any, NamedTuple, Protocol

from . import _native
from ._calls import LOGGER
from .errors import Error


class PgnGame(Protocol):
    """What marks python-chess's pgn.Game, whose str() is its PGN."""

    def mainline_moves(self) -> Any: ...


#: A str is PGN if it has a line break, and otherwise a path.
Games = str | os.PathLike[str] | IO[str] | IO[bytes] | PgnGame


class Place(NamedTuple):
    game: int
    ply: int
    played: str | None
    position: str


class Game(NamedTuple):
    number: int
    pgn: str
    fault: str | None
    fen: str
    moves: list[str]

    def places(self) -> Iterator[Place]:
        position = f"{self.fen} moves"
        for ply, played in enumerate([] if self.fault else [*self.moves, None]):
            yield Place(self.number, ply, played, position)
            position += f" {played}"


def read(games: Games, *, main_line_only: bool, chess960: bool) -> Iterator[Game]:
    """An open file is read at once, since its `with` may close it before the first game is asked for."""
    source = _native.Pgn(main_line_only=main_line_only, chess960=chess960)
    if isinstance(games, os.PathLike) or (isinstance(games, str) and "\n" not in games):
        source.path = _native.encode(os.fspath(games))
        return _read(source, f"the file '{os.fspath(games)}'")
    if hasattr(games, "read"):
        text = games.read()
    elif isinstance(games, str) or hasattr(games, "mainline_moves"):
        text = str(games)
    else:
        raise TypeError(
            f"the games must be a path, PGN text, a file or a chess.pgn.Game, not {type(games).__name__};"
            " search() and search_many() take positions"
        )
    data = text.encode(errors="replace") if isinstance(text, str) else text
    source.text, source.size = data, len(data)
    return _read(source, "the PGN")


def _read(source: _native.Pgn, name: str) -> Iterator[Game]:
    reader, game = ctypes.c_void_p(), _native.Game()
    try:
        _native.games_open(source, reader)
        _native.games_next(reader, game)
        if not game.number:
            raise ValueError(f"{name} holds no game")
        while game.number:
            fault = game.fault and game.fault.decode(errors="replace")
            if fault:
                LOGGER.warning("game %d of %s cannot be read: %s", game.number, name, fault)
            text = game.pgn.decode(errors="replace")
            yield Game(game.number, text, fault, game.fen.decode(), game.moves.decode().split())
            _native.games_next(reader, game)
    except Error as error:
        raise Error(f"cannot read {name}: {error}") from None
    finally:
        _native.games_close(reader)
