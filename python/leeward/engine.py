"""The engine: a net on a backend, with a search graph."""

import collections
import ctypes
import dataclasses
import functools
import itertools
import os
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _games, _native, _positions
from ._calls import Handle, Reports
from ._games import Game, Games
from ._positions import Batch, Position
from .errors import Stopped
from .evaluation import Evaluation, Floats, indices_by_move, view_of
from .result import Analysis, Result, result_from
from .review import Review, review_game

Path = str | os.PathLike[str]
OptionValue = Path | bool | int | float | None


@dataclasses.dataclass(frozen=True)
class Info:
    backend: str
    details: str
    """Such as the device and the precision."""
    input_format: int
    """As lc0's files number it."""
    has_wdl: bool
    has_moves_left: bool


def _option_text(name: str, value: OptionValue) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, int | float | np.number):
        return str(value)
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    raise TypeError(f"{name} must be a str, a path, a number or a bool, not {type(value).__name__}")


def _options(options: dict[str, OptionValue]) -> tuple[Any, int]:
    given = [(name, _option_text(name, value)) for name, value in options.items() if value is not None]
    array = (_native.Option * len(given))(*(_native.Option(*map(_native.encode, pair)) for pair in given))
    return array, len(given)


def _count(name: str, value: int | None, most: int = 10**9) -> int:
    """The library takes 0 for no limit. ctypes would wrap a large number around."""
    if value is None:
        return 0
    if not isinstance(value, int | np.integer):
        raise TypeError(f"{name} must be an int, not {type(value).__name__}")
    if value < 1:
        raise ValueError(f"{name} must be at least 1, not {value}")
    return min(int(value), most)


def _time(name: str, value: float | None) -> float:
    """A clock that has run out still wants a move, and is not the lack of a limit."""
    if value is not None and not value >= 0:
        raise ValueError(f"{name} must be at least 0, not {value}")
    return 0 if value is None else max(value, 1e-3)


def _take_result(function: _native.Checked, *arguments: Any) -> Result:
    found = ctypes.POINTER(_native.Result)()
    try:
        function(*arguments, found)
        return result_from(found.contents)
    finally:
        _native.free(found)


class Engine:
    """Options are the program's flags, with `_` for `-`. None leaves one at its default.

    Any thread may use an engine, and calls from several take turns. Long calls release the GIL, and Ctrl-C
    ends them. The engine's remarks go to the logger "leeward".
    """

    def __init__(self, weights: Path | None = None, **options: OptionValue) -> None:
        self._handle = Handle()
        self._stops = 0  # For the generators, which may be between two calls when they are stopped.
        weakref.finalize(self, self._handle.close)
        _native.open_engine(*_options({"weights": weights, **options}), self._handle.pointer)
        with self._handle.call() as engine:
            self._read_info(engine)
            self._chess960 = bool(self._info.chess960)

    def close(self) -> None:
        """Stops another thread's call, and frees everything. Closing twice is harmless."""
        self._handle.close()

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise TypeError("an engine cannot be copied or pickled; open one in each process")

    def _read_info(self, engine: ctypes.c_void_p) -> None:
        info = _native.Info()
        _native.describe(engine, info)
        self._info = info

    def _write_castling(self, engine: ctypes.c_void_p, is_chess960_board: bool) -> None:
        """A Chess960 board of python-chess takes castling only as the king taking its rook."""
        wanted = self._chess960 or is_chess960_board
        if wanted != self._info.chess960:
            _native.set_options(engine, *_options({"chess960": wanted}))
            self._info.chess960 = wanted

    def set(self, **options: OptionValue) -> None:
        """Changes options, all or none."""
        with self._handle.call() as engine:
            self._write_castling(engine, False)
            _native.set_options(engine, *_options(options))
            self._read_info(engine)
            self._chess960 = bool(self._info.chess960)

    @property
    def info(self) -> Info:
        with self._handle.call() as engine:
            self._read_info(engine)
        info = self._info
        texts = (info.backend.decode(), info.details.decode(errors="replace"))
        return Info(*texts, info.input_format, bool(info.has_wdl), bool(info.has_moves_left))

    def calibrate(self) -> None:
        """Waits until a large net or a GPU is at its full speed, which may take half a minute."""
        with self._handle.call() as engine:
            self._handle.run(lambda: _native.calibrate(engine))

    def stop(self) -> None:
        """From another thread or a callback: a search returns what it has, and other calls raise Stopped."""
        self._stops += 1
        self._handle.stop()

    def evaluate(
        self, positions: Position | Iterable[Position], *, policy: bool = True, logits: bool = False
    ) -> Evaluation:
        """The net's outputs. The policy and the logits each take 7.4 kB for a position."""
        batch = Batch(positions)
        with self._handle.call() as engine:
            out = Evaluation(batch, self._info.input_format, self._chess960, policy, logits)
            self._handle.run(lambda: _native.evaluate(engine, batch.pointers(), len(batch), out._outputs()))
        return out

    def search(
        self,
        position: Position,
        *,
        nodes: int | None = None,
        movetime: float | None = None,
        clock: float | None = None,
        increment: float = 0,
        moves_to_go: int | None = None,
        depth: int | None = None,
        mate: int | None = None,
        infinite: bool = False,
        moves: Iterable[object] | None = None,
        progress: Callable[[Result], object] | None = None,
    ) -> Result:
        """Searches until the first limit is reached. Times are in milliseconds, as in UCI.

        The graph stays for later searches, and `nodes` counts the visits that are in it already. `clock` is
        the time left to the side to move. `moves` are the only ones to search. `progress` gets the result so
        far, on this thread, when the best move or the depth changes, and each second.
        """
        if infinite != all(limit is None for limit in (nodes, movetime, clock, depth, mate)):
            raise ValueError(
                "give nodes, movetime, clock, depth or mate; or else infinite=True, and stop() it"
            )
        listed = None if moves is None else moves if isinstance(moves, str) else " ".join(map(str, moves))
        if listed is not None and not listed.strip():
            raise ValueError("moves is empty, so there is nothing to search")
        limits = _native.Limits(
            nodes=_count("nodes", nodes, 10**15),
            movetime_ms=_time("movetime", movetime),
            clock_ms=_time("clock", clock),
            increment_ms=increment,
            moves_to_go=_count("moves_to_go", moves_to_go),
            depth=_count("depth", depth),
            mate=_count("mate", mate),
            moves=listed and _native.encode(listed),
        )
        text = _positions.encode(position)
        reports = Reports(progress)

        def post(context: object, found: Any) -> int:
            reports.post(result_from(found.contents))
            return 0

        callback = _native.Progress(post) if progress else _native.Progress()
        with self._handle.call() as engine:
            self._write_castling(engine, _positions.is_chess960(position))
            stops = self._stops
            result = self._handle.run(
                lambda: _take_result(_native.search, engine, text, limits, callback, None), reports
            )
            self._stops = stops  # A stop was for this search, and not for a search_many() around it.
        return result

    def search_many(self, positions: Position | Iterable[Position], *, nodes: int) -> Iterator[Result]:
        """Searches each position for that many nodes, in shared batches, and yields the results in order.

        Each search has a graph of its own. It reads some batches' worth of positions ahead, so memory does
        not grow with their number. A bad position raises in its turn, after the results before it.
        """
        count = _count("nodes", nodes or 0, 10**15)
        return self._search_many(enumerate(_positions.many(positions)), count)

    def _search_many(self, positions: Iterator[tuple[int, Position]], nodes: int) -> Iterator[Result]:
        queue, capacity = ctypes.c_void_p(), ctypes.c_size_t()
        pending: collections.deque[bool] = collections.deque()  # Whether each is a Chess960 board.
        failure: Exception | None = None
        stops = self._stops
        try:
            with self._handle.call() as engine:
                self._handle.run(lambda: _native.queue_open(engine, nodes, queue, capacity))
            while True:
                try:
                    while not failure and len(pending) < capacity.value and (item := next(positions, None)):
                        text = _positions.encode(item[1], item[0])
                        with self._handle.call():
                            _native.queue_put(queue, text)
                        pending.append(_positions.is_chess960(item[1]))
                except Exception as error:
                    failure = error
                if not pending:
                    break
                if self._stops != stops:
                    raise Stopped("the searches were stopped")
                with self._handle.call() as engine:
                    self._write_castling(engine, pending.popleft())
                    result = self._handle.run(lambda: _take_result(_native.queue_take, queue))
                yield result
        finally:
            self._handle.drop_queue(queue)
        if failure:
            raise failure

    def analyse(self, games: Games, *, nodes: int) -> Iterator[Analysis]:
        """search_many() for every position of every game's main line. A bad game is logged and left out."""
        read = _games.read(games, main_line_only=True, chess960=self._chess960)
        places, ahead = itertools.tee(place for game in read for place in game.places())
        results = self.search_many((place.position for place in ahead), nodes=nodes)
        return (Analysis(*place, result) for result, place in zip(results, places))

    def review(
        self,
        games: Games,
        *,
        nodes: int | None = None,
        movetime: int | None = None,
        human: Path | None = None,
    ) -> Iterator[Review]:
        """Reviews one game after another, as `leeward review` does with the flags of these names.

        It leaves the graph of search() alone. A bad game is logged, and has a review with an `error`.
        """
        if nodes is not None and movetime is not None:
            raise ValueError("give nodes or movetime, but not both")
        net = None if human is None else _native.encode(os.fspath(human))
        options = _native.ReviewOptions(_count("nodes", nodes), _count("movetime", movetime), net)
        return self._review(_games.read(games, main_line_only=False, chess960=self._chess960), options)

    def _review(self, games: Iterator[Game], options: _native.ReviewOptions) -> Iterator[Review]:
        stops = self._stops
        for game in games:
            if self._stops != stops:
                raise Stopped("the review was stopped")
            if game.fault:
                yield Review(game.number, game.pgn + "\n\n", game.fault)
                continue
            with self._handle.call() as engine:
                self._write_castling(engine, False)
                review = self._handle.run(functools.partial(review_game, engine, game, options))
            yield review

    def new_game(self) -> None:
        """Empties the graph, and forgets the time that earlier moves have saved."""
        with self._handle.call() as engine:
            _native.new_game(engine)

    def save_graph(self, path: Path) -> None:
        with self._handle.call() as engine:
            _native.save_graph(engine, _native.encode(os.fspath(path)))

    def load_graph(self, path: Path) -> None:
        with self._handle.call() as engine:
            _native.load_graph(engine, _native.encode(os.fspath(path)))

    def _view(self, position: Position) -> _native.View:
        chess960 = self._chess960 or _positions.is_chess960(position)
        return view_of(_positions.encode(position), self._info.input_format, chess960)

    def move_indices(self, position: Position) -> dict[str, int]:
        """Each legal move's index in the policy."""
        return indices_by_move(self._view(position))

    def squares(self, position: Position) -> NDArray[np.intp]:
        """[64]: the board's square for each of the net's, where a1 is 0 and b1 is 1.

        A net sees the board from the side to move, and some input formats mirror it too.
        """
        return np.array(self._view(position).squares, np.intp)

    def planes(self, positions: Position | Iterable[Position]) -> Floats:
        """[N, 112, 8, 8]: the net's input."""
        batch = Batch(positions)
        planes = np.empty((len(batch), _native.PLANES, 8, 8), np.float32)
        with self._handle.call() as engine:
            self._handle.run(lambda: _native.planes(engine, batch.pointers(), len(batch), planes.ctypes))
        return planes

    @property
    def layers(self) -> dict[str, tuple[int, ...]]:
        """The names that activations() takes, each with its shape for one position."""
        found, count = ctypes.POINTER(_native.Layer)(), ctypes.c_size_t()
        try:
            with self._handle.call() as engine:
                _native.layers(engine, found, count)
            return {layer.name.decode(): tuple(layer.shape[: layer.rank]) for layer in found[: count.value]}
        finally:
            _native.free(found)

    def activations(
        self, positions: Position | Iterable[Position], names: str | Iterable[str]
    ) -> dict[str, Floats]:
        """An array [N, ...] for each of the named layers, computed on the CPU in fp32."""
        batch = Batch(positions)
        with self._handle.turn:  # So that no other thread changes the net, and with it the shapes.
            shapes = self.layers
            arrays = {}
            for name in [names] if isinstance(names, str) else names:
                if name not in shapes:
                    raise ValueError(f"the net has no layer {name!r}; it has {', '.join(shapes)}")
                arrays[name] = np.empty((len(batch), *shapes[name]), np.float32)
            wanted = (ctypes.c_char_p * len(arrays))(*map(str.encode, arrays))
            outputs = (ctypes.c_void_p * len(arrays))(*(array.ctypes.data for array in arrays.values()))
            with self._handle.call() as engine:
                self._handle.run(
                    lambda: _native.activations(
                        engine, batch.pointers(), len(batch), wanted, outputs, len(arrays)
                    )
                )
        return arrays
