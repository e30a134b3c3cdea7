"""Input past a limit, and memory that runs out, under a cap of 2 GB."""

import os

import harness
import pytest
from harness import TOWER, best_moves, run
from memory_cap import capped

pytestmark = pytest.mark.unsanitized  # A sanitizer reserves terabytes, and has its own malloc.

SHUFFLE = "g1f3 g8f6 f3g1 f6g8 "


@pytest.mark.parametrize(
    "command, message",
    [
        ("x" * (30 << 20), "longer than 1048576 bytes"),
        ("position startpos moves " + SHUFFLE * 5001, "longer than 20000 plies"),
        ("position fen 8/8/8/8/8/8/8/K1k5 w - - 1000001 1", "from 0 to 1000000"),
        ("setoption name BackendOptions value " + "(" * 17 + "\ngo", "nested more than 16 deep"),
        ("setoption name BackendOptions value " + "()," * 256 + "\ngo", "more than 255 items"),
        ("setoption name BackendOptions value " + "a" * 4096, "longer than 4095 bytes"),
        ("setoption name Hash value 32768\ngo", "lower Hash"),
    ],
    ids=lambda text: text[:32],
)
def test_engine_refuses_and_plays_on(command, message):
    mend = "setoption name Hash value 8\nsetoption name BackendOptions value\nposition startpos"
    output = capped("--backend=random", stdin=f"{command}\nwait\n{mend}\ngo nodes 9\nwait\n").stdout
    assert any("ERROR" in line and message in line for line in output.splitlines())
    assert best_moves(output)[-1] != "0000"


def test_config_file_that_never_ends():
    assert "line 1: the line is longer" in capped("--config=/dev/zero", status=1).stderr


def test_longest_game_is_searched():
    script = f"position startpos moves {SHUFFLE * 5000}\ngo nodes 2000\nwait\n"
    output = capped("--backend=random", stdin=script).stdout
    assert "ERROR" not in output and len(best_moves(output)) == 1


@pytest.mark.long
@pytest.mark.parametrize(
    "flags, stdin",
    [
        (["-b", "cpu", "--threads=2", "-o", "precision=int16"], "go nodes 20\nwait\n"),
        (["-b", "demux", "-o", "(backend=random),(backend=random)"], "go nodes 20\nwait\n"),
        (["-b", "multiplexing", "-o", "(backend=random)"], "go nodes 20\nwait\n"),
        (["eval", "-b", "cpu", "-o", "precision=fp32"], "startpos\n"),
        (["selfplay", "-b", "trivial", "--visits=2", "--games=1", "--training=true"], ""),
    ],
    ids=["search", "demux", "multiplexing", "eval", "selfplay"],
)
def test_each_allocation_may_fail(flags, stdin):
    """Whichever fails, the program does its work or says why not."""
    library = harness.BUILD / "tests/support/libfailing_malloc.so"
    complaints = 0
    for number in range(1, 100000):
        environment = os.environ | {"LD_PRELOAD": str(library), "FAILING_ALLOCATION": str(number)}
        done = run(*flags, f"--weights={TOWER}", stdin=stdin, status=None, env=environment)
        if "allocation fails" not in done.stderr:
            break
        if done.returncode or "0000" in best_moves(done.stdout):
            said = done.stdout + done.stderr
            assert "memory" in said or "thread" in said, (number, said)
            complaints += 1
    assert complaints > 3 and done.returncode == 0
