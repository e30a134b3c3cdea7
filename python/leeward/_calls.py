"""An engine of the C library, made safe for Python's threads, for Ctrl-C and for the garbage collector."""

import contextlib
import ctypes
import logging
import os
import queue
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from . import _native
from .errors import Error

T = TypeVar("T")
LOGGER = logging.getLogger("leeward")
FINISHED = object()


class Handle:
    def __init__(self) -> None:
        self.pointer = ctypes.c_void_p()
        self.process = os.getpid()
        self.turn = threading.RLock()  # Held for a whole call, so that other threads wait for theirs.
        self.is_in_call = False
        self.must_stop = False  # stop() has been called during the present call.
        self.lifetime = threading.RLock()  # Keeps stop() from an engine that is being freed.
        self.dropped_queues: list[ctypes.c_void_p] = []
        self.notice = ctypes.create_string_buffer(2048)

    @contextlib.contextmanager
    def call(self) -> Iterator[ctypes.c_void_p]:
        if os.getpid() != self.process:
            raise Error("an engine does not survive fork(); open one in each process")
        with self.turn:
            if not self.pointer:
                raise Error("the engine is closed")
            self.refuse_callback()
            try:
                self.is_in_call, self.must_stop = True, False
                self.close_dropped_queues()
                yield self.pointer
            finally:
                self.is_in_call = False
                self.log_notices()

    def refuse_callback(self) -> None:
        if self.is_in_call:
            raise Error("the engine is in another call, and can only be stopped meanwhile")

    def log_notices(self) -> None:
        while _native.next_notice(self.pointer, self.notice, len(self.notice)):
            text = self.notice.value.decode(errors="replace")
            level = logging.WARNING if text.startswith("WARNING: ") else logging.INFO
            LOGGER.log(level, "%s", text.removeprefix("WARNING: "))

    def run(self, work: Callable[[], T], reports: "Reports | None" = None) -> T:
        """Within call(), for work that may take long.

        Python handles a signal only between its own steps. So the work gets another thread, and this one is
        free to stop it on any exception, such as KeyboardInterrupt.
        """
        reports = reports or Reports(None)
        results: list[T] = []
        failures: list[BaseException] = []
        is_wanted = True

        def target() -> None:
            try:
                if is_wanted:
                    results.append(work())
            except BaseException as failure:
                failures.append(failure)
            reports.queue.put(FINISHED)

        thread = threading.Thread(target=target, name="leeward")
        try:
            thread.start()
            while reports.deliver_next():
                if self.must_stop:  # The library forgets a stop that comes before the work has reached it.
                    self.stop()
        except BaseException:
            is_wanted = False
            while thread.is_alive():
                self.stop()
                thread.join(0.01)
            raise
        if failures:
            raise failures.pop()
        return results[0]

    def stop(self) -> None:
        self.must_stop = True
        if os.getpid() == self.process:
            with self.lifetime:
                _native.stop(self.pointer)

    def drop_queue(self, pointer: ctypes.c_void_p) -> None:
        """The collector may end a generator in the middle of any call, so this never waits for its turn."""
        self.dropped_queues.append(pointer)
        if os.getpid() == self.process and self.turn.acquire(blocking=False):
            try:
                if self.pointer and not self.is_in_call:
                    self.close_dropped_queues()
            finally:
                self.turn.release()

    def close_dropped_queues(self) -> None:
        while self.dropped_queues:
            _native.queue_close(self.dropped_queues.pop())

    def close(self) -> None:
        if os.getpid() != self.process:
            return
        while not self.turn.acquire(timeout=0.01):
            self.stop()
        try:
            self.refuse_callback()
            with self.lifetime:
                # It is busy only if a second Ctrl-C has cut the wait in run() short.
                while _native.close_engine(self.pointer) == _native.Status.BUSY:
                    self.stop()
                    time.sleep(0.01)
                self.pointer.value = None
        finally:
            self.turn.release()


class Reports:
    """Takes reports from the working thread to a callback on the user's."""

    def __init__(self, callback: Callable[[Any], object] | None) -> None:
        self.callback = callback
        self.queue: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def post(self, report: object) -> None:
        if self.queue.empty():  # A slow callback misses some.
            self.queue.put(report)

    def deliver_next(self) -> bool:
        """False once the work has finished. The wait is short, since a signal may not end it."""
        try:
            report = self.queue.get(timeout=0.05)
        except queue.Empty:
            return True
        if report is not FINISHED and self.callback:
            self.callback(report)
        return report is not FINISHED
