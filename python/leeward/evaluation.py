"""The net's outputs for a batch of positions."""

import ctypes

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._positions import Batch

Floats = NDArray[np.float32]


def _policy_move(index: int) -> str:
    text = ctypes.create_string_buffer(6)
    _native.policy_move(index, text)
    return text.value.decode()


#: The move at each index of the policy, on the board as the net sees it.
POLICY_MOVES: tuple[str, ...] = tuple(map(_policy_move, range(_native.POLICY_SIZE)))


def view_of(position: bytes, input_format: int, chess960: bool) -> _native.View:
    view = _native.View()
    _native.view_of(position, input_format, chess960, view)
    return view


def indices_by_move(view: _native.View) -> dict[str, int]:
    return {view.moves[i].value.decode(): view.indices[i] for i in range(view.move_count)}


class Evaluation:
    """Arrays with a row for each position. All are for the side to move. It outlives its engine."""

    q: Floats
    """[N]: the chance of a win less that of a loss."""
    d: Floats
    """[N]: the chance of a draw."""
    m: Floats
    """[N]: the plies that are left, or 0 if the net has no such head."""

    def __init__(self, batch: Batch, input_format: int, chess960: bool, policy: bool, logits: bool) -> None:
        self._batch, self._input_format, self._chess960 = batch, input_format, chess960
        self.q, self.d, self.m = (np.empty(len(batch), np.float32) for _ in range(3))
        shape = (len(batch), _native.POLICY_SIZE)
        self._policy = np.empty(shape, np.float32) if policy else None
        self._logits = np.empty(shape, np.float32) if logits else None

    def _outputs(self) -> _native.Outputs:
        arrays = (self.q, self.d, self.m, self._policy, self._logits)
        return _native.Outputs(*(None if array is None else array.ctypes.data for array in arrays))

    def __len__(self) -> int:
        return len(self.q)

    def __repr__(self) -> str:
        return f"<leeward.Evaluation of {len(self)} positions>"

    @property
    def wdl(self) -> Floats:
        """[N, 3]: the chances of a win, a draw and a loss."""
        return np.stack([(1 + self.q - self.d) / 2, self.d, (1 - self.q - self.d) / 2], axis=1).clip(0, 1)

    @property
    def policy(self) -> Floats:
        """[N, 1858]: the net's own probabilities, at temperature 1, and 0 for illegal moves."""
        if self._policy is None:
            raise AttributeError("the policy was left out by evaluate(policy=False)")
        return self._policy

    @property
    def logits(self) -> Floats:
        """[N, 1858]: the policy before its softmax, and -inf for illegal moves."""
        if self._logits is None:
            raise AttributeError("the logits need evaluate(logits=True)")
        return self._logits

    def moves(self, index: int) -> dict[str, float]:
        """The legal moves of one position with their probabilities, the likeliest first."""
        row = self.policy[index]
        index %= len(self)
        chess960 = self._chess960 or index in self._batch.chess960_boards
        indices = indices_by_move(view_of(self._batch[index], self._input_format, chess960))
        return {
            move: float(row[indices[move]]) for move in sorted(indices, key=lambda move: -row[indices[move]])
        }
