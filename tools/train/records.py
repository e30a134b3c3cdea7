"""V6 training records, and the part of them that the trainer keeps in memory."""

import gzip
import pathlib
import zlib
from typing import Any

import numpy as np

FLOATS = "root_q best_q root_d best_d root_m best_m plies_left result_q result_d played_q played_d played_m"
RECORD = np.dtype(
    [("version", "<u4"), ("format", "<u4"), ("probabilities", "<f4", 1858), ("planes", "<u8", 104)]
    + [("castling", "u1", 4), ("black", "u1"), ("clock", "u1"), ("marks", "u1"), ("unused", "u1")]
    + [(name, "<f4") for name in [*FLOATS.split(), "orig_q", "orig_d", "orig_m"]]
    + [("visits", "<u4"), ("played", "<u2"), ("best", "<u2"), ("kld", "<f4"), ("reserved", "<f4")]
)

# A sample keeps this many moves. If a position has more legal moves, the least likely are left out.
MOVE_SLOTS = 64
NO_MOVE = -1
SAMPLE = np.dtype(
    [("board", "<u8", 13), ("castling", "u1", 4), ("clock", "u1"), ("q", "<f2"), ("d", "<f2")]
    + [("moves", "<i2", MOVE_SLOTS), ("policy", "<f2", MOVE_SLOTS)]
)

# A move's promotion is 0, 1 or 2 for a queen, a rook or a bishop, and otherwise this. In lc0's policy, a
# promotion to a knight has the index of the plain move.
PLAIN = 3


def reaches(start: int, end: int) -> bool:
    files, ranks = abs(start % 8 - end % 8), abs(start // 8 - end // 8)
    return start != end and (files == ranks or files * ranks in (0, 2))


# By policy index: the from-square, the to-square and the promotion, as the mover sees the board.
POLICY = [(start, end, PLAIN) for start in range(64) for end in range(64) if reaches(start, end)] + [
    (48 + start, 56 + end, piece)
    for start in range(8)
    for end in range(max(start - 1, 0), min(start + 2, 8))
    for piece in range(PLAIN)
]


def read_records(path: pathlib.Path) -> Any:
    try:
        data = gzip.decompress(path.read_bytes())
    except (EOFError, OSError, zlib.error) as error:
        raise ValueError(f"{path}: {error}") from error
    if not data or len(data) % RECORD.itemsize:
        raise ValueError(f"{path}: it is not a whole number of V6 records")
    records = np.frombuffer(data, RECORD)
    if (records["version"] != 6).any() or (records["format"] != 1).any():
        raise ValueError(f"{path}: its records are not V6 with input format 1")
    return records


def samples_of(records: Any, result_share: float) -> Any:
    """Records as samples. The value target is the search's value, mixed with the game's result."""
    samples = np.zeros(len(records), SAMPLE)
    samples["board"] = records["planes"][:, :13]
    samples["castling"], samples["clock"] = records["castling"], records["clock"]
    for name in "qd":
        samples[name] = (
            result_share * records[f"result_{name}"] + (1 - result_share) * records[f"best_{name}"]
        )
    probabilities = records["probabilities"]
    rows, moves = np.nonzero(probabilities >= 0)
    order = np.lexsort((-probabilities[rows, moves], rows))
    rows, moves = rows[order], moves[order]
    slots = np.arange(len(rows)) - np.searchsorted(rows, rows)
    rows, moves, slots = (column[slots < MOVE_SLOTS] for column in (rows, moves, slots))
    samples["moves"] = NO_MOVE
    samples["moves"][rows, slots] = moves
    samples["policy"][rows, slots] = probabilities[rows, moves]
    return samples
