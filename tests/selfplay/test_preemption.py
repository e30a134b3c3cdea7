"""Self-play that gets killed."""

import os
import random
import re
import resource
import shutil
import subprocess
import time

import pytest
from harness import ROOT, checkpoints_in, engine, run
from training import check_game, games_in, read_records

FLAGS = ["selfplay", "--backend=trivial", "--visits=30", "--training=true", "--resign-percentage=5"]
SAMPLES = ROOT / "tests" / "data" / "checkpoints"


def start(folder, *flags):
    return subprocess.Popen(
        [engine(), *FLAGS, f"--training-dir={folder}", *flags], stdout=subprocess.PIPE, text=True
    )


def kill_after(process, last_line, count=1):
    """All that it has printed."""
    with process:
        output = ""
        while output.count(last_line) < count:
            line = process.stdout.readline()
            assert line
            output += line
        process.kill()
        return output + process.stdout.read()


def resumed(output):
    return int(found[1]) if (found := re.search(r"^info string resumed (\d+) games$", output, re.M)) else 0


def test_killed_games_go_on_from_their_last_move(tmp_path):
    flags = ["--parallelism=4", "--move-thinking"]
    before = kill_after(start(tmp_path, *flags), "bestmove", 40)
    after = run(*FLAGS, f"--training-dir={tmp_path}", *flags, "--games=4").stdout
    done = {game.id for game in games_in(before)}
    begun = {}
    for move, number in re.findall(r"bestmove (\w+) player \d gameid (\d+)", before):
        begun.setdefault(int(number), []).append(move)
    starts = [moves[:-1] for number, moves in begun.items() if number not in done and len(moves) > 1]
    finished = games_in(after)
    assert (
        starts
        and resumed(after) >= len(starts)
        and all(len(check_game(game)) for game in finished if game.file)
    )
    assert sum(any(game.moves[: len(moves)] == moves for game in finished) for moves in starts) >= len(
        starts
    ) - (4 - len(finished))
    assert checkpoints_in(tmp_path) == []


def test_game_from_a_book_resumes_with_its_opening(tmp_path):
    book = tmp_path / "book.pgn"
    book.write_text(
        '[FEN "rnbqkbnr/ppp1pppp/8/8/3pP3/8/PPPP1PPP/RNBQKBNR b KQkq e3 0 3"]\n3... dxe3 4. a3 *\n'
    )
    flags = [f"--openings-pgn={book}", "--games=1", "--move-thinking"]
    flags += ["--resign-percentage=100", "--resign-earliest-move=30"]  # A game that drags on is dropped.
    before = kill_after(start(tmp_path, *flags, "--backend=random", "--backend-opts=delay=20"), "bestmove", 3)
    after = run(*FLAGS, f"--training-dir={tmp_path}", *flags, "--backend=random").stdout
    played = re.findall(r"bestmove (\w+)", before)[:2]
    assert resumed(after) == 1 and games_in(after)[0].moves[:4] == ["d4e3", "a2a3", *played]


def test_search_in_progress_is_not_lost(tmp_path):
    """The random backend's seed changes its answers but not the run's identity, so old answers show."""
    first = ["selfplay", "--backend=random", "--visits=5000", "--games=1", "--training=true"]
    first += [f"--training-dir={tmp_path}", "--resign-percentage=100", "--resign-earliest-move=2"]
    with subprocess.Popen(
        [engine(), *first, "--backend-opts=seed=1,delay=50"], stdout=subprocess.DEVNULL
    ) as process:
        while sum(file.stat().st_size for file in tmp_path.glob("checkpoints/*")) < 1000:
            assert process.poll() is None
            time.sleep(0.01)
        time.sleep(0.01)
        process.kill()
    values = [
        games_in(run(*first, f"--backend-opts=seed={seed}").stdout)[0].records()[0]["orig_q"]
        for seed in (2, 1, 2)
    ]
    assert values[0] == values[1] != values[2]


@pytest.mark.parametrize("kills", [5, pytest.param(50, marks=pytest.mark.long)])
def test_random_kills_leave_no_corrupt_file_and_no_duplicate(tmp_path, kills):
    chooser = random.Random()
    outputs = []
    for _ in range(kills):
        pair = [start(tmp_path), start(tmp_path)]  # Both look for checkpoints at once.
        for process in pair:
            time.sleep(chooser.uniform(0, 0.2))
            process.kill()
        outputs += [process.communicate()[0] for process in pair]
    outputs.append(run(*FLAGS, f"--training-dir={tmp_path}", "--games=40").stdout)
    games = [game for output in outputs for game in games_in(output)]
    starts = [
        tuple(game.moves[:16]) for game in games if len(game.moves) >= 16
    ]  # Shorter ones can recur by chance.
    assert len(set(starts)) == len(starts) and sum(map(resumed, outputs)) > 0
    files = {str(file): read_records(file.read_bytes()) for file in tmp_path.glob("data-*/*.gz")}
    starts = [records["played"][:16].tobytes() for records in files.values() if len(records) >= 16]
    assert len(set(starts)) == len(starts)
    assert {game.file for game in games} <= set(files)
    for game in chooser.sample(games, 10):
        check_game(game)


def test_checkpoints_are_only_for_the_same_flags_and_expire(tmp_path):
    kill_after(start(tmp_path, "--move-thinking"), "bestmove", 20)
    fresh, stale, *_ = (tmp_path / "checkpoints").iterdir()
    mine = tmp_path / "checkpoints" / "game-notes.txt"
    mine.touch()
    for file in (stale, mine):
        os.utime(file, (0, 0))
    assert resumed(run(*FLAGS, f"--training-dir={tmp_path}", "--games=1", "--cpuct=3").stdout) == 0
    assert fresh.exists() and mine.exists() and not stale.exists()


def test_empty_checkpoint_is_left_until_it_expires(tmp_path):
    """Another process may have only just made it."""
    empty = tmp_path / next(SAMPLES.glob("game-*")).name
    empty.touch()
    flags = [*FLAGS, f"--checkpoint-dir={tmp_path}", "--games=1"]
    assert resumed(run(*flags).stdout) == 0 and empty.exists()
    os.utime(empty, (0, 0))
    assert resumed(run(*flags).stdout) == 0 and not empty.exists()


@pytest.mark.parametrize("cut", [0, 5])
def test_checkpoint_of_format_1_resumes(tmp_path, cut):
    """The sample was written with FLAGS. A cut one has lost its last entry."""
    [sample] = SAMPLES.glob("game-*")
    for _ in range(5):  # It has no seed, and about one game in 70 drags on until it is dropped.
        os.truncate(shutil.copy(sample, tmp_path), sample.stat().st_size - cut)
        output = run(*FLAGS, f"--checkpoint-dir={tmp_path}", "--games=1").stdout
        assert resumed(output) == 1
        if games_in(output):
            break
    moves = (SAMPLES / "moves.txt").read_text().split()
    [game] = games_in(output)
    assert game.moves[: len(moves) - 1] == moves[:-1] and len(check_game(game))
    assert cut or game.moves[: len(moves)] == moves


def test_full_disk_stops_the_run_and_loses_no_game(tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))

    done = run(*FLAGS, f"--training-dir={tmp_path}", "--parallelism=1", status=1, preexec_fn=limit_files)
    assert re.search(rf"error: cannot write {tmp_path}/\S+: File too large", done.stderr)
    assert resumed(run(*FLAGS, f"--training-dir={tmp_path}", "--games=1").stdout) == 1
    assert "cannot write /dev/full: No space left" in run(*FLAGS, "--pgn=/dev/full", status=1).stderr
