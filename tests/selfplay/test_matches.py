"""Matches and PGN files, through kills and full disks."""

import collections
import io
import os
import pathlib
import random
import re
import resource
import shutil
import struct
import subprocess
import time
import zlib

import chess.pgn
import pytest
from harness import ROOT, engine, run
from training import games_in

SAMPLES = ROOT / "tests" / "data" / "matches"
OPENINGS = ["a2a3", "b2b3", "c2c3", "d2d3", "e2e3", "f2f3"]
# The book's name is relative, since it is part of what tells one match from another.
FLAGS = ["selfplay", "--backend=trivial", "--visits=6", "--openings-pgn=book"]
FLAGS += ["--resign-percentage=50", "--resign-earliest-move=25"]  # A game that drags on is dropped.
FLAGS += ["--mirror-openings", "--openings-mode=shuffled", "--checkpoint-dir=kept", "--pgn=out.pgn"]
FLAGS += ["--games=-2", "--parallelism=3", "--move-thinking", "--tournament-results-file=score"]


@pytest.fixture(autouse=True)
def in_folder_with_book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_book(OPENINGS)


def write_book(openings):
    with open("book", "w") as file:
        file.writelines(f"1. {opening} *\n" for opening in openings)


def kill_after(word, count, *flags):
    """A small pipe keeps it from running far ahead of what has been read."""
    with subprocess.Popen(
        [engine(), *FLAGS, *flags], stdout=subprocess.PIPE, bufsize=0, pipesize=4096
    ) as process:
        while count:
            line = process.stdout.readline()
            assert line
            count -= line.startswith(word)
        process.kill()


def written_games():
    with open("out.pgn") as file:
        text = file.read()
    stream = io.StringIO(text)
    games = list(iter(lambda: chess.pgn.read_game(stream), None))
    assert len(re.findall(r"[ \n](1-0|0-1|1/2-1/2)\n\n", text)) == len(games) == text.count("[Event ")
    assert not any(game.errors for game in games)
    return games


def check_match(output, openings=OPENINGS, plies=1):
    """Each opening once with each colour, a score that covers them all, and nothing left over."""
    games = written_games()
    played = [
        (" ".join(move.uci() for move in list(game.mainline_moves())[:plies]), game.headers["White"])
        for game in games
    ]
    assert sorted(played) == [(opening, white) for opening in openings for white in ("player1", "player2")]
    assert sorted(int(game.headers["Round"]) for game in games) == list(range(1, len(games) + 1))
    results = collections.Counter((game.headers["White"], game.headers["Result"]) for game in games)
    first, second = (
        [results[white, r] for r in ("1-0", "0-1", "1/2-1/2")] for white in ("player1", "player2")
    )
    score = f"P1-W: +{first[0]} -{first[1]} ={first[2]} P1-B: +{second[1]} -{second[0]} ={second[2]} "
    assert output.splitlines()[-1].startswith("tournamentstatus final") and score in output.splitlines()[-1]
    with open("score") as file:
        summary = re.findall(r'Results "(.*)"', file.read())
    assert summary[-2:] == [" ".join(map(str, counts)) for counts in (first, second)]
    # A file that was killed before its first entry is left to expire.
    assert [file.name for file in os.scandir("kept") if file.stat().st_size > 16] == []


@pytest.mark.parametrize("games", [-2, 12])
def test_killed_match_goes_on_where_it_was(games):
    kill_after(b"gameready", 3, f"--games={games}")
    output = run(*FLAGS, f"--games={games}", "--parallelism=2").stdout
    finished = int(re.search(r"the match goes on after (\d+) of its 12 games", output)[1])
    assert 3 <= finished < 12 and len(games_in(output)) <= 13 - finished
    check_match(output)
    os.remove("out.pgn")
    output = run(*FLAGS).stdout
    assert "goes on" not in output and len(games_in(output)) == 12


@pytest.mark.threads
def test_kills_at_any_moment_neither_repeat_nor_lose_a_game():
    """Games of one search spend most of their time being stored, so that is where the kills fall."""
    openings = [f"{a}2{a}{r} {b}7{b}{s}" for a in "abcdefgh" for r in "34" for b in "abcd" for s in "56"]
    write_book(openings)
    flags = [*FLAGS, "--resign-percentage=100", "--resign-earliest-move=0", "--workers=2"]
    chooser = random.Random()
    for _ in range(25):
        with subprocess.Popen(
            [engine(), *flags], stdout=subprocess.PIPE, bufsize=0, pipesize=4096
        ) as process:
            line = b"id"
            while line and not line.startswith(b"tournamentstatus"):
                line = process.stdout.readline()
            time.sleep(chooser.uniform(0, 0.002))
            process.kill()
        if len(written_games()) > len(openings):
            break
    check_match(run(*flags).stdout, openings, plies=2)


def test_another_book_is_another_match():
    kill_after(b"gameready", 1)
    write_book(OPENINGS[:2])
    output = run(*FLAGS).stdout
    assert "goes on" not in output and len(games_in(output)) == 4


def test_games_left_without_a_ledger_take_their_places_in_the_match():
    """The sample is from a version that had no ledger, killed before it had finished a game."""
    shutil.copytree(SAMPLES / "checkpoints-1", "kept")
    output = run(*FLAGS).stdout
    assert "resumed 3 games" in output
    check_match(output)


def test_ledger_of_format_1_and_checkpoints_of_format_2_resume():
    """The sample's disk was full when its third game was to be written."""
    shutil.copytree(SAMPLES / "ledger-1", ".", dirs_exist_ok=True)
    output = run(*FLAGS).stdout
    assert "goes on after 2 of its 12 games" in output and "resumed 3 games" in output
    check_match(output)


@pytest.mark.parametrize("is_in_ledger", [False, True])
def test_game_that_was_stored_just_before_a_kill_is_reported_and_not_stored_again(is_in_ledger):
    shutil.copytree(SAMPLES / "ledger-1", ".", dirs_exist_ok=True)
    with open("out.pgn", "a") as file:
        file.write((SAMPLES / "third-game.pgn").read_text())
    if is_in_ledger:
        tags = written_games()[-1].headers
        outcome = {"1-0": 1, "0-1": -1, "1/2-1/2": 0}[tags["Result"]]
        entry = struct.pack(
            "<6i2q", 2, 32, int(tags["Round"]) - 1, tags["Black"] == "player1", outcome, 0, 1, 1
        )
        with next(pathlib.Path("kept").glob("match-*")).open("ab") as file:
            file.write(entry + struct.pack("<I", zlib.crc32(entry)))
    output = run(*FLAGS).stdout
    assert f"goes on after {2 + is_in_ledger} of" in output and len(games_in(output)) == 10
    check_match(output)


def limit_files_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_full_disk_leaves_whole_games_and_loses_none():
    limit = 1 << 20
    with open("out.pgn", "w") as file:
        file.write("\n" * (limit - 1200))
    failed = run(*FLAGS, status=1, preexec_fn=limit_files_to(limit))
    assert "cannot write out.pgn: File too large" in failed.stderr
    assert len(written_games()) == len(games_in(failed.stdout))
    check_match(run(*FLAGS).stdout)


def test_full_disk_loses_no_game_outside_a_match():
    flags = [*FLAGS, "--no-mirror-openings", "--games=1"]
    failed = run(*flags, "--pgn=/dev/full", status=1).stdout
    [game] = games_in(run(*flags).stdout)
    assert not games_in(failed) and game.moves[1:] == re.findall(r"bestmove (\w+)", failed)
    assert len(written_games()) == 1


def test_full_disk_leaves_no_part_of_the_summary():
    with open("score", "w") as file:
        file.write("\n" * ((1 << 20) - 20))
    run(*FLAGS, status=1, preexec_fn=limit_files_to(1 << 20))
    assert os.path.getsize("score") == (1 << 20) - 20
    check_match(run(*FLAGS).stdout)


def test_game_is_set_apart_from_one_that_was_cut_short():
    with open("out.pgn", "w") as file:
        file.write('[Event "a"]\n\n1. e4 e')
    assert "out.pgn does not end with a blank line" in run(*FLAGS, "--games=2").stderr
    with open("out.pgn") as file:
        assert '1. e4 e\n\n[Event "Self-play"]' in file.read()
