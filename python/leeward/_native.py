"""leeward.h and package.h, for ctypes, which releases the GIL during each call."""

import ctypes
import enum
import os
import pathlib
import sys
from ctypes import POINTER, c_char, c_char_p, c_double, c_float, c_int, c_int64, c_size_t, c_void_p
from typing import Any

from .errors import Error, Stopped

POLICY_SIZE, PLANES, MAX_MOVES = 1858, 112, 416


class Status(enum.IntEnum):
    OK = 0
    FAILED = 1
    BAD_OPTION = 2
    BAD_POSITION = 3
    BAD_ARGUMENT = 4
    BUSY = 5
    STOPPED = 6


def fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Failure(ctypes.Structure):
    _fields_ = [("code", c_int), ("message", c_char * 1024)]


class Option(ctypes.Structure):
    _fields_ = fields(c_char_p, "name value")


class Info(ctypes.Structure):
    _fields_ = [
        ("backend", c_char * 64),
        ("details", c_char * 512),
        *fields(c_int, "input_format has_wdl has_moves_left chess960"),
    ]


class Outputs(ctypes.Structure):
    _fields_ = fields(c_void_p, "q d m policy logits")


class View(ctypes.Structure):
    _fields_ = [
        ("move_count", c_int),
        ("moves", c_char * 6 * MAX_MOVES),
        ("indices", ctypes.c_uint16 * MAX_MOVES),
        ("squares", ctypes.c_uint8 * 64),
    ]


class Limits(ctypes.Structure):
    _fields_ = [
        ("nodes", c_int64),
        *fields(c_double, "movetime_ms clock_ms increment_ms"),
        *fields(c_int, "moves_to_go depth mate"),
        ("moves", c_char_p),
    ]


class Move(ctypes.Structure):
    _fields_ = [
        ("move", c_char * 6),
        ("visits", ctypes.c_uint32),
        *fields(c_float, "prior q d m"),
        ("mate", c_int),
        ("pv", c_char_p),
    ]


class Result(ctypes.Structure):
    _fields_ = [
        ("bestmove", c_char * 6),
        *fields(c_float, "q d m"),
        *fields(c_int, "mate depth seldepth move_count"),
        *fields(c_int64, "nodes evaluations"),
        ("time_ms", c_double),
        ("moves", POINTER(Move)),
    ]


class Layer(ctypes.Structure):
    _fields_ = [("name", c_char * 48), ("rank", c_int), ("shape", c_int * 3)]


class Pgn(ctypes.Structure):
    _fields_ = [*fields(c_char_p, "path text"), ("size", c_size_t), *fields(c_int, "main_line_only chess960")]


class Game(ctypes.Structure):
    _fields_ = [("number", c_int64), *fields(c_char_p, "pgn fault fen moves")]


class ReviewOptions(ctypes.Structure):
    _fields_ = [*fields(c_int, "nodes movetime"), ("human", c_char_p)]


class Verdict(ctypes.Structure):
    _fields_ = [
        ("move", c_char * 6),
        *fields(c_char * 16, "san grade"),
        *fields(c_char * 128, "line trap"),
        *fields(c_float, "drop q d line_q line_d human_played human_line human_trap"),
        *fields(c_int, "mate line_mate"),
    ]


class Review(ctypes.Structure):
    _fields_ = [
        ("pgn", c_char_p),
        *fields(c_float, "white_accuracy black_accuracy"),
        ("move_count", c_int),
        ("moves", POINTER(Verdict)),
    ]


Progress = ctypes.CFUNCTYPE(c_int, c_void_p, POINTER(Result))

SUFFIX = {"win32": "dll", "darwin": "dylib"}.get(sys.platform, "so")
library = ctypes.CDLL(str(pathlib.Path(__file__).with_name(f"libleeward.{SUFFIX}")))


def declare(name: str, result: Any, *arguments: Any) -> Any:
    function = library[f"leeward_{name}"]
    function.restype, function.argtypes = result, arguments
    return function


class Checked:
    """A function whose last argument is a leeward_error. A call leaves that out, and raises in its place."""

    def __init__(self, name: str, *arguments: Any) -> None:
        self.function = declare(name, c_int, *arguments, POINTER(Failure))

    def __call__(self, *arguments: Any) -> None:
        failure = Failure()
        status = self.function(*arguments, failure)
        if status == Status.OK:
            return
        message = failure.message.decode(errors="replace")
        if status in (Status.BAD_OPTION, Status.BAD_POSITION, Status.BAD_ARGUMENT):
            raise ValueError(message)
        raise (Stopped if status == Status.STOPPED else Error)(message)


def encode(text: str) -> bytes:
    """As the C library takes the names of files."""
    if "\0" in text:
        raise ValueError(f"{text!r} has a null character")
    return text.encode("mbcs") if sys.platform == "win32" else os.fsencode(text)


VERSION: str = declare("version", c_char_p)().decode()
free = declare("free", None, c_void_p)

open_engine = Checked("open", POINTER(Option), c_size_t, POINTER(c_void_p))
close_engine = declare("close", c_int, c_void_p)
set_options = Checked("set", c_void_p, POINTER(Option), c_size_t)
calibrate = Checked("calibrate", c_void_p)
stop = declare("stop", None, c_void_p)
next_notice = declare("next_notice", c_int, c_void_p, c_char_p, c_size_t)
describe = Checked("describe", c_void_p, POINTER(Info))

evaluate = Checked("evaluate", c_void_p, c_void_p, c_size_t, POINTER(Outputs))
view_of = Checked("view_of", c_char_p, c_int, c_int, POINTER(View))
policy_move = declare("policy_move", None, c_int, c_char_p)

search = Checked("search", c_void_p, c_char_p, POINTER(Limits), Progress, c_void_p, POINTER(POINTER(Result)))
new_game = Checked("new_game", c_void_p)
save_graph = Checked("save_graph", c_void_p, c_char_p)
load_graph = Checked("load_graph", c_void_p, c_char_p)

queue_open = Checked("queue_open", c_void_p, c_int64, POINTER(c_void_p), POINTER(c_size_t))
queue_put = Checked("queue_put", c_void_p, c_char_p)
queue_take = Checked("queue_take", c_void_p, POINTER(POINTER(Result)))
queue_close = declare("queue_close", c_int, c_void_p)

planes = Checked("planes", c_void_p, c_void_p, c_size_t, c_void_p)
layers = Checked("layers", c_void_p, POINTER(POINTER(Layer)), POINTER(c_size_t))
activations = Checked(
    "activations", c_void_p, c_void_p, c_size_t, POINTER(c_char_p), POINTER(c_void_p), c_size_t
)

games_open = Checked("games_open", POINTER(Pgn), POINTER(c_void_p))
games_next = Checked("games_next", c_void_p, POINTER(Game))
games_close = declare("games_close", None, c_void_p)
review_game = Checked("review_game", c_void_p, c_char_p, POINTER(ReviewOptions), POINTER(POINTER(Review)))
review_page = Checked("review_page", POINTER(c_char_p), c_size_t, POINTER(c_void_p))
