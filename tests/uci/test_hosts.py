"""Hosts that flood the engine, leave it idle, or go away."""

import pathlib
import random
import subprocess
import time

import pytest
from harness import best_moves, engine, run

import chess

OPTIONS = {
    "Hash": [1, 2],
    "MultiPV": [1, 3, 500],
    "MultiPVMinShare": [0, 20],
    "MinibatchSize": [0, 1, 64],
    "Temperature": [0, 1],
    "Contempt": [0, 100],
    "UCI_LimitStrength": ["true", "false", "false"],
    "VerboseMoveStats": ["true", "false"],
    "Backend": ["random", "trivial"],
    "ClearTree": [""],
    "SaveGraph": [""],
    "LoadGraph": [""],
}
SEARCHES = [
    "infinite",
    "nodes 300",
    "ponder movetime 5",
    "wtime 50 btime 50",
    "mate 2",
    "depth 3",
    "movetime 0",
]
INTERRUPTIONS = ["stop", "stop", "ponderhit", "isready", "ucinewgame", ""]


def wander(board, chooser):
    """As someone who analyses: on, back, or to a new game."""
    move = chooser.choice(list(board.legal_moves))
    board.push(move)
    while board.move_stack and (board.is_game_over() or chooser.random() < 0.25):
        board.pop()
    if board.ply() > 160:
        board.set_chess960_pos(chooser.randrange(960))


@pytest.mark.threads
@pytest.mark.parametrize("rounds", [500, pytest.param(10000, marks=pytest.mark.long)])
def test_each_go_gets_one_legal_move_in_a_flood_of_commands(rounds, tmp_path):
    chooser = random.Random(rounds)
    board, script, legal = chess.Board(chess960=True), [], []
    for _ in range(rounds):
        wander(board, chooser)
        name = chooser.choice(list(OPTIONS))
        search = chooser.choice([*SEARCHES, "nodes 100\nwait", "nodes 100\nwait"])
        script += [
            f"setoption name {name} value {chooser.choice(OPTIONS[name])}",
            f"position fen {board.root().fen()} moves {' '.join(map(str, board.move_stack))}",
            f"go {search}",
            chooser.choice(INTERRUPTIONS),
        ]
        legal.append({move.uci() for move in board.legal_moves})
    flags = ["--backend=random", "--threads=8", "--hash=1", "--chess960", f"--graph-file={tmp_path}/graph"]
    moves = best_moves(run(*flags, stdin="\n".join(script)).stdout)
    assert [move for move, allowed in zip(moves, legal, strict=True) if move not in allowed] == []


@pytest.fixture
def start():
    """Starts the engine, sends commands, and reads up to a line that starts with `until`."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    process = subprocess.Popen([engine(), "--backend=random", "--hash=8"], **pipes)

    def send(commands, until):
        print(commands, file=process.stdin, flush=True)
        next(line for line in process.stdout if line.startswith(until))
        return process

    yield send
    process.kill()
    process.wait()


@pytest.mark.parametrize("pipe", ["stdin", "stdout"])
def test_closed_pipe_ends_an_endless_search(start, pipe):
    process = start("go infinite", until="info depth")
    getattr(process, pipe).close()
    assert process.wait(60) == 0


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "commands, until",
    [
        ("go nodes 100", "bestmove"),
        ("position fen k7/8/1K6/8/8/8/8/7R w - - 0 1\ngo infinite searchmoves h1h8", "info depth"),
    ],
    ids=["between moves", "in a solved analysis"],
)
def test_idle_engine_never_wakes(start, commands, until):
    tasks = pathlib.Path(f"/proc/{start(commands, until).pid}/task")

    def nanoseconds_run():
        return [path.read_text().split()[0] for path in tasks.glob("*/schedstat")]

    def rests():
        before = nanoseconds_run()
        time.sleep(1.2)
        return before and before == nanoseconds_run()

    time.sleep(0.3)
    assert any(rests() for _ in range(10))
