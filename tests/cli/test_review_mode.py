"""The files of `review`: what it refuses to write, and how it goes on after a kill."""

import os
import re
import subprocess

import pytest
from games import LASKER, QUICK, read_games, review, sample
from harness import TOWER, engine, on_terminal, run

MIXED = (
    sample("lichess") + "1. e4 e4 *\n\n1. d4 d4 *\n\n" + '[Event "Open"]\n1. e4 {\n\n' + sample("chessbase")
)


@pytest.fixture
def games(tmp_path):
    (tmp_path / "games.pgn").write_text(MIXED)
    return tmp_path / "games.pgn"


def test_it_goes_on_from_wherever_the_output_ends(games, tmp_path):
    output, page = tmp_path / "out.pgn", tmp_path / "out.html"
    command = ["review", games, *QUICK, f"--output={output}", f"--html={page}"]
    assert run(*command, status=1).stdout == ""
    whole, whole_page = output.read_bytes(), page.read_bytes()
    ends = [found.end() for found in re.finditer(rb"(1-0|0-1|\*)\n\n", whole)]
    cuts = {*range(0, len(whole), 701), *(end - back for end in ends for back in (0, 1, 3))}
    for cut in sorted(cuts):
        output.write_bytes(whole[:cut])
        page.unlink()
        done = run(*command, status=1)
        assert output.read_bytes() == whole and page.read_bytes() == whole_page, cut
        assert ("game 1: " in done.stderr) == (cut < ends[0])
    assert "has all the games already" in done.stderr and "visits a move" not in done.stderr


def test_a_kill_loses_only_the_present_game(tmp_path):
    (tmp_path / "games.pgn").write_text("1. e4 *\n\n" + LASKER.read_text())
    command = ["review", tmp_path / "games.pgn", *QUICK, f"--output={tmp_path / 'out.pgn'}"]
    slow = [engine(), *command, "--backend-opts=delay=20"]
    with subprocess.Popen(slow, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline().startswith("game 1: ")
        assert "another program is writing it" in run(*command, status=1).stderr
        process.kill()
    assert "going on with game 2" in run(*command).stderr
    assert [game.end().ply() for game in read_games((tmp_path / "out.pgn").read_text())] == [1, 35]


@pytest.mark.parametrize(
    "held",
    [
        lambda: "my notes\n",
        lambda: "1. e4 e5 *\n\n",
        lambda: review("1. e4 c5 *"),
        lambda: review("1. e4 e5 * 1. d4 *"),
        lambda: review("1. e4 e5 * 1. d4 *").replace("1... e5", "( 1... e5"),
    ],
)
def test_a_file_with_anything_else_is_left_alone(held, tmp_path):
    (tmp_path / "out.pgn").write_text(held())
    done = run("review", *QUICK, f"--output={tmp_path / 'out.pgn'}", stdin="1. e4 e5 *", status=1)
    assert "name another --output" in done.stderr and (tmp_path / "out.pgn").read_text() == held()


def test_the_input_is_never_written(games, tmp_path):
    (tmp_path / "link").symlink_to(games)
    os.link(games, tmp_path / "twin")
    for flag in ("--output", "--html"):
        for name in (games, tmp_path / "link", tmp_path / "twin"):
            assert "that is the input" in run("review", games, f"{flag}={name}", status=1).stderr
    with games.open() as reading, games.open("a") as appending:
        for arguments in (["review", games], ["review"], ["analyse"], ["eval", f"--pgn={games}"]):
            done = subprocess.run(
                [engine(), *arguments], stdin=reading, stdout=appending, stderr=subprocess.PIPE
            )
            assert done.returncode == 1 and b"that is the input" in done.stderr
            reading.buffer.raw.seek(0)
    assert games.read_bytes() == MIXED.encode()


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["missing.pgn"], "cannot read missing.pgn: No such file"),
        (["."], "cannot read .: Is a directory"),
        ([], "standard input holds no game"),
        ([LASKER, "--nodes", "100"], "a flag's value follows an ="),
        ([LASKER, f"--pgn={LASKER}"], "either by itself or with --pgn"),
        ([LASKER, "--nodes=9", "--movetime=9"], "either nodes or movetime"),
        ([LASKER, "--human=missing.pb.gz", "--html=page"], "the human net: "),
        ([LASKER, "--output=missing/out.pgn"], "cannot write missing/out.pgn"),
        ([LASKER, "--html=missing/page.html"], "cannot write missing/page.html"),
        ([LASKER, "--html=."], "not a plain file"),
        ([LASKER, "--output=both", "--html=both"], "the annotated games go there"),
        ([LASKER, "--nodes=9", "--output=/dev/full"], "No space left"),
    ],
)
def test_a_failure_names_its_cause(arguments, cause, tmp_path):
    assert cause in run("review", "-b", "random", *arguments, cwd=tmp_path, status=1).stderr
    assert [path.name for path in tmp_path.iterdir() if path.name != "both"] == []


def test_only_a_terminal_gets_the_progress():
    flags = ["review", LASKER, "--backend=random", "--movetime=20"]
    assert re.search(r"\rgame 1: \d+% done, 0:00:\d\d left", on_terminal(*flags))
    assert "\r" not in run(*flags).stderr


@pytest.mark.threads
def test_many_threads_and_a_full_graph():
    flags = ["--backend=random", "--threads=4", "--hash=1", "--nodes=4000", f"--human={TOWER}"]
    assert read_games(review("1. e4 e5 2. Nf3 Nc6 *", *flags))[0].end().eval()
