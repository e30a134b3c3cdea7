"""The CPU's reduced formats, and the engine's own choice among them."""

import dataclasses
import gzip
import itertools
import json
import os
import random
import re
import subprocess
import time

import harness
import pytest
from harness import ISAS, NETS, TOWER, check_nets, engine, evaluate, require_isa, run, shared, uci
from make_net import SHAPES, make_net
from netfile import write_net

import chess


def played_positions(count):
    """Half of them have a high 50-move count."""
    chooser = random.Random(1)
    positions = []
    while len(positions) < count:
        board = chess.Board()
        for _ in range(chooser.randrange(4, 80)):
            board.push(chooser.choice(list(board.legal_moves) or [chess.Move.null()]))
        board.halfmove_clock = chooser.choice([0, chooser.randrange(60, 100)])
        positions += [board.fen()] * (board.is_valid() and not board.is_game_over())
    return positions


def plant(folder, shape, value_gain=1, **changes):
    """A random net, whose outputs in fp32 are the ones to expect. The gain makes its value more delicate."""
    net = folder / "planted.pb.gz"
    message = make_net(dataclasses.replace(SHAPES[shape], **changes))
    message.weights.ip2_val_w.min_val *= value_gain
    message.weights.ip2_val_w.max_val *= value_gain
    write_net(message, net)
    positions = played_positions(100)
    answers = evaluate(
        positions, f"--weights={net}", "--chess960", "--policy-softmax-temp=1", *on_cpu("precision=fp32")
    )
    rows = "".join(
        json.dumps({"position": position, **answer}) + "\n" for position, answer in zip(positions, answers)
    )
    (folder / "planted.expected.jsonl.gz").write_bytes(gzip.compress(rows.encode()))
    return net


def on_cpu(keys=""):
    return ["--backend=cpu", f"--backend-opts={keys}"]


def choice_for(net, keys=""):
    return run("describenet", f"--weights={net}", *on_cpu(keys)).stdout.split("CPU precision: ")[1]


def share_of(net, format, keys="precision=auto"):
    found = re.search(rf", (?:(\d+)% )?{format}\b", choice_for(net, keys))
    return int(found[1] or 100) if found else 0


def require_fast_integers():
    require_isa("avx2")  # Without it, auto has no use for int16.


@pytest.mark.long
@pytest.mark.parametrize("folder", ["third-party/nets", "reference/bench"])
@pytest.mark.parametrize("isa", ISAS)
def test_default_passes_the_gate(isa, folder):
    require_isa(isa)
    check_nets(shared(folder), *on_cpu(f"isa={isa}"), reduced=True)
    if isa != "c":  # Which has no format to choose.
        check_nets(shared(folder), *on_cpu(f"isa={isa},precision=fast"), fast=True)


@pytest.mark.unsanitized
@pytest.mark.parametrize("precision, only", [("auto", ""), ("int16", ""), ("bf16", "attn-")])
def test_small_nets_pass_the_gate(precision, only):
    check_nets(NETS, *on_cpu(f"precision={precision}"), reduced=True, only=only)


@pytest.mark.unsanitized
@pytest.mark.parametrize("isa", ["c", "avx2"])
def test_int8_bears_outliers(tmp_path, isa):
    require_isa(isa)
    plant(tmp_path, "tiny", outliers=300)
    check_nets(tmp_path, *on_cpu(f"precision=int8,isa={isa}"), fast=True)


@pytest.mark.unsanitized
def test_auto_and_fast_each_back_off_to_their_gate(tmp_path):
    require_fast_integers()
    net = plant(tmp_path, "tiny", value_gain=4, layers=8, outliers=300)
    with pytest.raises(AssertionError, match="FAIL planted +mean_q"):
        check_nets(tmp_path, *on_cpu("isa=avx2,precision=int8"), fast=True)
    check_nets(tmp_path, *on_cpu("isa=avx2"), reduced=True)
    check_nets(tmp_path, *on_cpu("isa=avx2,precision=fast"), fast=True)
    assert (
        share_of(net, "int8", "isa=avx2,precision=auto")
        < share_of(net, "int8", "isa=avx2,precision=fast")
        < 90
    )


@pytest.mark.unsanitized
def test_only_a_search_takes_fast_by_default(tmp_path):
    require_fast_integers()
    net = plant(tmp_path, "tiny", value_gain=3)
    assert "in a search" in choice_for(net, "isa=avx2")

    def outputs(keys):
        flags = [f"--weights={net}", *on_cpu(f"isa=avx2{keys}"), "--threads=1"]

        def statistics(go, *mode):
            lines = uci(go, *mode, *flags, "--verbose-move-stats").splitlines()
            return [line for line in lines if "(P:" in line]

        folder = tmp_path / f"games{keys}"
        run(
            "selfplay",
            *flags,
            "--games=1",
            "--visits=4",
            "--seed=1",
            "--training=true",
            f"--training-dir={folder}",
        )
        return {
            "eval": evaluate(played_positions(5), *flags),
            "one node": statistics("go nodes 1"),
            "valuehead": statistics("go", "valuehead"),
            "training": [gzip.decompress(path.read_bytes()) for path in folder.rglob("*.gz")],
            "search": statistics("go nodes 40"),
        }

    default, auto, fast = outputs(""), outputs(",precision=auto"), outputs(",precision=fast")
    assert [use for use in default if default[use] != auto[use]] == ["search"]
    assert all(fast[use] != auto[use] for use in auto)


def test_fast_is_auto_where_it_gains_little():
    require_fast_integers()
    assert choice_for(TOWER, "precision=fast") == choice_for(TOWER, "precision=auto") == choice_for(TOWER)


@pytest.mark.unsanitized
def test_auto_backs_off_from_outliers_in_a_tower(tmp_path):
    require_fast_integers()
    net = plant(tmp_path, "tower", layers=3, width=64, outliers=3000)
    with pytest.raises(AssertionError, match="FAIL planted +mean_q"):
        check_nets(tmp_path, *on_cpu("precision=int16"), reduced=True)
    check_nets(tmp_path, *on_cpu(), reduced=True)
    assert share_of(net, "fp32") > 20 and share_of(net, "int16") > 20


@pytest.mark.parametrize("precision", ["fp32", "bf16", "int16", "int8"])
@pytest.mark.parametrize("net", [TOWER, NETS / "attn-pedense-enc-mixed.pb.gz"])
def test_output_does_not_depend_on_the_batch(net, precision):
    positions = played_positions(23)
    flags = [f"--weights={net}", *on_cpu(f"precision={precision}")]
    assert evaluate(positions, *flags, "--minibatch-size=1") == evaluate(positions[::-1], *flags)[::-1]


def test_choice_is_cached_by_the_nets_contents(tmp_path):
    def play(net):
        done = run("eval", f"--weights={net}", *on_cpu(), stdin="startpos")
        return "calibrated" in done.stderr, done.stdout

    require_fast_integers()
    (tmp_path / "renamed").write_bytes(gzip.decompress(TOWER.read_bytes()))
    calibrated, output = play(TOWER)
    assert calibrated and play(tmp_path / "renamed") == (False, output)
    assert play(NETS / "se-input2.pb.gz")[0]


@pytest.mark.long
@pytest.mark.unsanitized
def test_calibration_that_memory_cut_short_is_not_stored(tmp_path):
    def stored_after(failing):
        cache = tmp_path / str(failing)
        done = run(
            "eval",
            f"--weights={TOWER}",
            *on_cpu(),
            "--threads=1",
            stdin="startpos",
            status=None,
            env=os.environ
            | {
                "LD_PRELOAD": str(harness.BUILD / "tests/support/libfailing_malloc.so"),
                "FAILING_ALLOCATION": str(failing),
                "XDG_CACHE_HOME": str(cache),
            },
        )
        return done, [path.read_bytes() for path in cache.glob("leeward/cpu-formats-????????????????")]

    require_fast_integers()
    whole, expected = stored_after(0)
    cut_short = 0
    for failing in itertools.count(1):
        done, stored = stored_after(failing)
        if "allocation fails" not in done.stderr:
            break
        assert stored in ([], expected), failing
        cut_short += done.returncode == 0 and not stored and done.stdout != whole.stdout
    assert expected and cut_short


def test_timed_search_never_waits_for_calibration():
    require_fast_integers()
    output = uci("go movetime 50", f"--weights={TOWER}", *on_cpu())
    assert "fp32 until it is calibrated" in output and "calibrated cpu" not in output


@pytest.mark.threads
def test_switch_comes_only_between_games(tmp_path):
    require_fast_integers()
    command = [engine(), f"--weights={TOWER}", *on_cpu()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def talk(commands, last):
            print(commands, file=process.stdin, flush=True)
            lines = [process.stdout.readline()]
            while lines[-1] and not lines[-1].startswith(last):
                lines.append(process.stdout.readline())
            return "".join(lines)

        output = talk("go movetime 20", "bestmove")
        for _ in range(10000):  # Each round interrupts the calibration, which goes on in the pauses.
            time.sleep(0.03)
            output += talk("position startpos\nisready", "readyok")
            if list((tmp_path / "xdg_cache_home").glob("leeward/cpu-formats-*")):
                break
        output += talk("go nodes 20", "bestmove")
        assert "calibrated cpu" not in output
        assert re.search(
            "calibrated cpu .*int16.*mean deviation of Q", talk("ucinewgame\nisready", "readyok")
        )
        process.stdin.close()
    assert process.returncode == 0
