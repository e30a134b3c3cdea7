"""The wrapper that behaves as a GPU does."""

import re

import pytest
from harness import TOWER, evaluate, run, uci

REPORT = re.compile(
    r"ran (\d+) batches of ([\d.]+) positions on average, which is ([\d.]+)% .* busy ([\d.]+)%"
)


def test_it_changes_no_result():
    positions = ["startpos", "startpos moves e2e4", "startpos moves d2d4 d7d5"]
    flags = [f"--weights={TOWER}", "--backend-opts=precision=fp32"]
    assert evaluate(positions, *flags, "--backend=simulated-gpu") == evaluate(positions, *flags)


def test_a_batch_takes_its_time_and_only_one_runs_at_once():
    """A busy machine can only make it slower, so this is no timed test."""
    sizes = ["--start-batch-size=100", "--max-batch-size=100", "--batches=5", "--threads=4"]
    for keys, milliseconds in (("", 0.9 + 5.4), (",batch_ms=8,position_ms=0.02", 10)):
        done = run("backendbench", "--backend=simulated-gpu", f"--backend-opts=backend=random{keys}", *sizes)
        assert float(done.stdout.splitlines()[1].split(",")[1]) <= 1000 * 100 / milliseconds + 1
        *counts, busy = map(float, REPORT.search(done.stderr).groups())
        assert counts == [24, 100, 39.1] and 0 < busy <= 100


def test_a_gpus_collision_budget_fills_the_batches():
    """With so little exploration, most visits of a batch collide."""

    def search(*backend):
        flags = ["--threads=1", "--minibatch-size=16", "--cpuct=0.05", "--verbose-move-stats"]
        return re.findall(r"N: +(\d+)", uci("go nodes 3000", *flags, *backend))

    on_cpu = search("--backend=random")
    simulated = search("--backend=simulated-gpu", "--backend-opts=backend=random,batch_ms=0,position_ms=0")
    assert simulated == search("--backend=random", "--backend-opts=delay=1") != on_cpu


@pytest.mark.threads
@pytest.mark.parametrize(
    "backend", ["simulated-gpu(random())", "demux(simulated-gpu(random()),random(delay=1))"]
)
def test_search_on_many_threads(backend):
    output = uci("go movetime 20; ucinewgame; go nodes 3000", f"--backend-opts={backend}", "--threads=4")
    assert " nodes 3000 " in output and "ERROR" not in output and REPORT.search(output)


def test_it_takes_one_child():
    done = run("eval", "--backend=simulated-gpu", "--backend-opts=backend=random,(),()", status=1)
    assert "it takes one child" in done.stderr


def test_a_virtual_clock_gives_the_same_search_each_time():
    """The device would need 20 seconds, and has done between 1,000 and 2,000 positions by then."""
    keys = "--backend-opts=backend=random,virtual_clock=true,batch_ms=100,position_ms=10"
    flags = ["--backend=simulated-gpu", keys, "--threads=1", "--verbose-move-stats"]
    first, second = (re.findall(r"N: +(\d+)", uci("go movetime 20000", *flags)) for _ in range(2))
    assert first == second and 1000 < int(first[-1]) < 2000


def test_a_child_cannot_have_a_virtual_clock():
    done = run("eval", "--backend-opts=demux(simulated-gpu(virtual_clock=true,random()))", status=1)
    assert "only the outermost backend" in done.stderr
