"""Games for `review`, and its output as python-chess reads it."""

import io
import re

import chess.pgn
from harness import ROOT, run

GAMES = ROOT / "tests" / "data" / "games"
LASKER = GAMES / "lasker-thomas.pgn"
EXPORTS = ["lichess", "chess-com", "chessbase", "tcec"]

# For tests that do not depend on what the net thinks.
QUICK = ["--backend=random", "--nodes=20", "--threads=1", "--hash=8"]
# The built-in net, with results that are the same each time.
REAL = ["--backend-opts=precision=fp32", "--threads=1", "--hash=16"]


def sample(name):
    return (GAMES / f"{name}.pgn").read_bytes().decode("cp1252" if name == "chessbase" else "utf-8")


def read_games(text):
    stream, games = io.StringIO(text, newline=None), []
    while game := chess.pgn.read_game(stream):
        assert game.errors == []
        games.append(game)
    return games


def review(text, *flags, **options):
    return run("review", *(flags or QUICK), stdin=text, **options).stdout


def nodes_by_move(game):
    """By names such as 11.Qxh7+ and 10...Qe7."""
    return {
        f"{(node.ply() + 1) // 2}{'.' if node.ply() % 2 else '...'}{node.san()}": node
        for node in game.mainline()
    }


def remark(node):
    """The review's comment."""
    (comment,) = [comment for comment in node.comments if "[%wdl" in comment]
    return comment


def grade(node):
    found = re.search(r"\[%grade (\w+)", remark(node))
    return found[1] if found else "none"


def white_score(node):
    """The expected score, in per cent."""
    win, draw, _ = map(int, re.search(r"\[%wdl (.*?)\]", remark(node))[1].split())
    return (win + draw / 2) / 10
