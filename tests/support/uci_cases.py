"""Plays scripted UCI conversations, which tests/uci/cases/ holds.

Each case has a fresh engine that has been sent `uci`, `ucinewgame` and `isready`. Its lines are:

    case NAME          Starts a case.
    > TEXT             Sends the text. \\t and \\r are unescaped; {tmp} and {syzygy} become folders.
    best MOVES [MS]    Awaits a bestmove, for at most MS after the last go, stop or ponderhit. MOVES is
                       `legal`, `none`, `=a2a3,a2a4` for one of those, or `!a2a3,a2a4` for none of them.
    quiet MS           No bestmove may come for that long.
    ready [MS]         Sends isready, and awaits the answer.
    saw REGEX          A line of the latest search, or of the start before the first search, matches.
    never REGEX        None of those lines matches.
    last FIELD OP N    Compares a number of the latest score line of the first PV. OP is =, <= or >=.

Besides, every PV, bestmove and ponder move must be legal, each go gets one bestmove, and `quit` ends the
engine with status 0. SLACK_MS in the environment lengthens each deadline, for a busy machine.
"""

import collections
import os
import re
import select
import subprocess
import time

import chess

SLACK_SECONDS = int(os.environ.get("SLACK_MS", "0")) / 1000


def read_cases(path):
    """The steps of each case, by its name."""
    cases = {}
    for line in path.read_text().splitlines():
        if line.startswith("case "):
            assert line[5:] not in cases, f"{path} has {line} twice"
            steps = cases[line[5:]] = []
        elif line and not line.startswith("#"):
            steps.append(line)
    return cases


def after_moves(board, moves):
    """Raises ValueError at an illegal or null move. Castling may be written in either way."""
    board = board.copy(stack=False)
    for text in moves:
        move = chess.Move.from_uci(text)
        if text in ("e1g1", "e1c1", "e8g8", "e8c8") and board.king(board.turn) == move.from_square:
            move = chess.Move.from_uci(text.replace("g", "h").replace("c", "a"))
        if not board.is_legal(move):
            raise ValueError(f"{text} is illegal in {board.fen()}")
        board.push(move)
    return board


def board_of(words):
    """The board that these words after `position` set up, or None if they are in error."""
    end = words.index("moves") if "moves" in words else len(words)
    fen = chess.STARTING_FEN if words[:end] == ["startpos"] else " ".join(words[1:end])
    try:
        return after_moves(chess.Board(fen, chess960=True), words[end + 1 :])
    except ValueError:
        return None


class Player:
    """The host's side of one case."""

    def __init__(self, process, folders):
        self.process, self.folders = process, folders
        self.unread = b""
        self.lines = []  # What `saw`, `never` and `last` look at.
        self.board = chess.Board(chess960=True)
        self.unanswered = collections.deque()  # The board of each go that still awaits its bestmove.
        self.clock_start = time.monotonic()

    def send(self, text):
        for name, folder in self.folders.items():
            text = text.replace(f"{{{name}}}", str(folder))
        text = text.replace("\\t", "\t").replace("\\r", "\r")
        command, *words = text.split() or [""]
        if command == "position":
            self.board = board_of(words)
        elif command == "go":
            self.unanswered.append(self.board)
        if command in ("go", "stop", "ponderhit"):
            self.clock_start = time.monotonic()
        self.process.stdin.write(f"{text}\n".encode())

    def next_line(self, deadline):
        """None once the deadline has passed."""
        while b"\n" not in self.unread:
            if not select.select([self.process.stdout], [], [], max(deadline - time.monotonic(), 0))[0]:
                return None
            arrived = self.process.stdout.read(1 << 16)
            assert arrived, "the engine has ended"
            self.unread += arrived
        line, self.unread = self.unread.split(b"\n", 1)
        return line.decode(errors="replace").rstrip()

    def assert_legal(self, moves, line):
        assert self.unanswered and self.unanswered[0], f"no position is being searched: {line}"
        try:
            after_moves(self.unanswered[0], moves)
        except ValueError as error:
            raise AssertionError(f"{error}: {line}") from None

    def listen(self, awaited, deadline):
        """The words of the first line whose first word is `awaited`, or None if none comes in time."""
        if self.lines and self.lines[-1].startswith("bestmove"):
            self.lines = []
        while (line := self.next_line(deadline)) is not None:
            self.lines.append(line)
            if line.split()[:1] == [awaited]:
                return line.split()
            assert not line.startswith("bestmove"), f"too early, or one too many: {line}"
            if found := re.match(r"info (?!string ).*\bpv (.*)", line):
                self.assert_legal(found[1].split(), line)
        return None

    def best(self, wanted, milliseconds="30000"):
        words = self.listen("bestmove", self.clock_start + int(milliseconds) / 1000 + SLACK_SECONDS)
        assert words, f"no bestmove within {milliseconds} ms"
        assert len(words) == 2 or (len(words) == 4 and words[2] == "ponder"), f"malformed: {words}"
        if wanted == "none":
            assert words[1:] == ["0000"], f"it plays {words[1]}"
        else:
            self.assert_legal(words[1::2], " ".join(words))
        if wanted not in ("none", "legal"):
            must_be_listed = {"=": True, "!": False}[wanted[0]]
            assert (words[1] in wanted[1:].split(",")) == must_be_listed, f"it plays {words[1]}"
        self.unanswered.popleft()

    def quiet(self, milliseconds):
        assert not self.listen("bestmove", time.monotonic() + int(milliseconds) / 1000), "an early bestmove"

    def ready(self, milliseconds="10000"):
        self.send("isready")
        deadline = time.monotonic() + int(milliseconds) / 1000 + SLACK_SECONDS
        assert self.listen("readyok", deadline), f"no readyok within {milliseconds} ms"

    def last(self, field, relation, bound):
        scored = [line for line in self.lines if re.match(r"info (?!.* multipv (?!1 )).* score ", line)]
        found = scored and re.search(rf" {field} (-?\d+)", scored[-1])
        assert found, f"no {field} in {scored[-1:]}"
        excess = int(found[1]) - int(bound)
        assert {"=": excess == 0, "<=": excess <= 0, ">=": excess >= 0}[relation], scored[-1]

    def take(self, step):
        verb, _, rest = step.partition(" ")
        if verb == ">":
            self.send(rest)
        elif verb in ("saw", "never"):
            matching = [line for line in self.lines if re.search(rest, line)]
            assert bool(matching) == (verb == "saw"), f"the lines that match are {matching}"
        else:
            {"best": self.best, "quiet": self.quiet, "ready": self.ready, "last": self.last}[verb](
                *rest.split()
            )

    def quit(self):
        assert not self.unanswered, "the case leaves a search unanswered"
        rest, _ = self.process.communicate(b"quit\n", timeout=5 + SLACK_SECONDS)
        assert b"bestmove" not in self.unread + rest, "one bestmove too many"
        assert self.process.returncode == 0, f"status {self.process.returncode} after quit"


def play(command, steps, **folders):
    """Raises an AssertionError that names the step, if the engine fails the case."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        try:
            player = Player(process, folders)
            player.send("uci")
            assert player.listen("uciok", time.monotonic() + 10), "no uciok"
            for number, step in enumerate(["> ucinewgame", "ready", *steps], start=-1):
                try:
                    player.take(step)
                except AssertionError as error:
                    raise AssertionError(f"step {number}, `{step}`: {error}") from None
            player.quit()
        finally:
            process.kill()
