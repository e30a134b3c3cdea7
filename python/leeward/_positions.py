"""From the forms that a position may have in Python to the text that the library reads."""

from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np


class Board(Protocol):
    """What is used of python-chess's Board, which need not be installed."""

    chess960: bool
    move_stack: list[Any]

    def root(self) -> Any: ...


Position = str | Board


def is_position(thing: object) -> bool:
    return isinstance(thing, str) or hasattr(thing, "move_stack")


def is_chess960(position: Position) -> bool:
    return not isinstance(position, str) and position.chess960


def text_of(position: Position, index: int | None = None) -> str:
    which = "bad position" if index is None else f"bad position at index {index}"
    if isinstance(position, str):
        if "\0" in position:
            raise ValueError(f"{which}: it has a null character")
        return position
    if not is_position(position):
        raise TypeError(f"{which}: it must be a str or a chess.Board, not {type(position).__name__}")
    if (variant := getattr(position, "uci_variant", "chess")) != "chess":
        raise ValueError(f"{which}: Leeward does not play {variant}")
    fen = position.root().fen(shredder=position.chess960, en_passant="fen")
    return " ".join([fen, "moves", *(move.uci() for move in position.move_stack)])


def encode(position: Position, index: int | None = None) -> bytes:
    return text_of(position, index).encode(errors="replace")


def many(positions: Position | Iterable[Position]) -> Iterable[Position]:
    """One position counts as a list of one, and not as its letters."""
    if isinstance(positions, bytes) or hasattr(positions, "mainline_moves"):  # Both can be iterated.
        raise TypeError(f"a position must be a str or a chess.Board, not {type(positions).__name__}")
    return [positions] if is_position(positions) else positions  # type: ignore[list-item, return-value]


class Batch:
    """Positions as C strings, one after another in one block."""

    def __init__(self, positions: Position | Iterable[Position]) -> None:
        texts: list[Any] = list(many(positions))
        self.chess960_boards = set()
        if set(map(type, texts)) != {str} or "\0" in "".join(texts):  # Plain FENs are spared Python's loop.
            for index, position in enumerate(texts):
                texts[index] = text_of(position, index)
                if is_chess960(position):
                    self.chess960_boards.add(index)
        self.block = "\0".join(["", *texts, ""]).encode(errors="replace")
        self.starts = np.flatnonzero(np.frombuffer(self.block, np.uint8) == 0) + 1

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> bytes:
        return self.block[self.starts[index] : self.starts[index + 1] - 1]

    def pointers(self) -> Any:
        """A `const char *const *`, which is valid while it and the batch live."""
        address = np.frombuffer(self.block, np.uint8).ctypes.data
        return (self.starts.astype(np.uintp) + np.uintp(address)).ctypes
