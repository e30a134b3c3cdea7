"""A squeeze-excite tower with an attention policy head, as lc0's format can hold it.

It sees only the present position. The planes of the history get weights of zero in the file, which makes the
net far cheaper to train, and the same for each order of moves.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from train.records import NO_MOVE, PLAIN, POLICY

# Those of lc0's 112 input planes that the net sees: the pieces and the repetition flag, the castling rights,
# the 50-move counter, and the plane of ones.
SEEN_PLANES = [*range(13), *range(104, 108), 109, 111]
CLOCK_INPUT, CLOCK_SCALE = 17, 0.01
HEAD_WIDTH, VALUE_CHANNELS, VALUE_HIDDEN = 32, 8, 64

# Each move's from-square, to-square and promotion, by policy index. NO_MOVE (-1) picks an extra last entry.
STARTS, ENDS, PROMOTIONS = torch.tensor([*POLICY, (0, 0, PLAIN)]).T
INDEX = {move: index for index, move in enumerate(POLICY)}
MIRRORED = np.array([*(INDEX[start ^ 7, end ^ 7, piece] for start, end, piece in POLICY), NO_MOVE])


def inputs_of(samples: Any, mirrored: Any) -> tuple[Tensor, Tensor]:
    """The input planes and the legal moves. `mirrored` says which samples to flip left to right."""
    count = len(samples)
    men = np.unpackbits(np.ascontiguousarray(samples["board"]).view(np.uint8), axis=1).reshape(
        count, 13, 8, 8
    )
    men[mirrored] = men[mirrored, :, :, ::-1]
    numbers = np.column_stack([samples["castling"], samples["clock"] * CLOCK_SCALE, np.ones(count)])
    planes = torch.cat(
        [
            torch.from_numpy(men).float(),
            torch.from_numpy(numbers).float()[:, :, None, None].expand(-1, -1, 8, 8),
        ],
        1,
    )
    moves = np.where(mirrored[:, None], MIRRORED[samples["moves"]], samples["moves"])
    return planes.contiguous(memory_format=torch.channels_last), torch.from_numpy(moves)


class Convolution(nn.Module):
    """A convolution and its batch norm. The weights are kept as a matrix, since Muon takes matrices."""

    def __init__(self, inputs: int, outputs: int, window: int = 3) -> None:
        super().__init__()
        self.window = window
        self.weight = nn.Parameter(torch.randn(outputs, inputs * window**2) / math.sqrt(inputs * window**2))
        self.norm = nn.BatchNorm2d(outputs)

    def filters(self) -> Tensor:
        return self.weight.view(len(self.weight), -1, self.window, self.window)

    def forward(self, x: Tensor) -> Any:
        return self.norm(functional.conv2d(x, self.filters(), padding=self.window // 2))


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = Convolution(width, width), Convolution(width, width)
        self.squeeze, self.excite = nn.Linear(width, width // 2), nn.Linear(width // 2, 2 * width)

    def excitation(self, means: Tensor) -> tuple[Tensor, Tensor]:
        gate, shift = self.excite(self.squeeze(means).relu()).chunk(2, 1)
        return gate.sigmoid(), shift

    def forward(self, x: Tensor) -> Any:
        y = self.second(self.first(x).relu())
        gate, shift = (part[:, :, None, None] for part in self.excitation(y.mean((2, 3))))
        return (x + gate * y + shift).relu()


class Tower(nn.Module):
    def __init__(self, blocks: int, width: int) -> None:
        super().__init__()
        self.input = Convolution(len(SEEN_PLANES), width)
        self.blocks = nn.Sequential(*(Block(width) for _ in range(blocks)))
        self.embedding = nn.Linear(width, width)
        self.query, self.key = nn.Linear(width, HEAD_WIDTH), nn.Linear(width, HEAD_WIDTH)
        self.promotion = nn.Linear(HEAD_WIDTH, 4, bias=False)
        self.value = Convolution(width, VALUE_CHANNELS, 1)
        self.value_hidden, self.wdl = nn.Linear(64 * VALUE_CHANNELS, VALUE_HIDDEN), nn.Linear(VALUE_HIDDEN, 3)

    def policy(self, body: Tensor, moves: Tensor) -> Any:
        squares = functional.selu(self.embedding(body.flatten(2).transpose(1, 2)))
        keys = self.key(squares)
        pairs = (self.query(squares) @ keys.transpose(1, 2)).float().flatten(1)
        offsets = self.promotion(keys).float()
        offsets = functional.pad(offsets[:, :, :PLAIN] + offsets[:, :, PLAIN:], (0, 1)).flatten(1)
        starts, ends, promotions = (table.to(moves.device)[moves] for table in (STARTS, ENDS, PROMOTIONS))
        logits = pairs.gather(1, 64 * starts + ends) / math.sqrt(HEAD_WIDTH)
        logits = logits + offsets.gather(1, 4 * ends + promotions)
        return logits.masked_fill(moves == NO_MOVE, -1e4)

    def heads(self, body: Tensor, moves: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of the moves, and those of a win, a draw and a loss."""
        hidden = self.value_hidden(self.value(body).relu().flatten(1)).relu()
        return self.policy(body, moves), self.wdl(hidden).float()

    def forward(self, planes: Tensor, moves: Tensor) -> tuple[Tensor, Tensor]:
        return self.heads(self.blocks(self.input(planes).relu()), moves)
