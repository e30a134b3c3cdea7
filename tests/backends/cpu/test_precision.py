"""The CPU's reduced formats, and the engine's own choice among them."""

import dataclasses
import gzip
import json
import random
import re
import subprocess
import time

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


def plant(folder, shape, **changes):
    """A random net, with its outputs in fp32 as the ones to expect."""
    net = folder / "planted.pb.gz"
    write_net(make_net(dataclasses.replace(SHAPES[shape], **changes)), net)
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


def share_of(net, format):
    choice = run("describenet", f"--weights={net}").stdout.split("CPU precision: ")[1]
    found = re.search(rf", (?:(\d+)% )?{format}\b", choice)
    return int(found[1] or 100) if found else 0


def require_fast_integers():
    require_isa("avx2")  # Without it, auto has no use for int16.


@pytest.mark.long
@pytest.mark.parametrize("folder", ["third-party/nets", "reference/bench"])
@pytest.mark.parametrize("isa", ISAS)
def test_default_passes_the_gate(isa, folder):
    require_isa(isa)
    check_nets(shared(folder), *on_cpu(f"isa={isa}"), reduced=True)


@pytest.mark.unsanitized
@pytest.mark.parametrize("precision, only", [("auto", ""), ("int16", ""), ("bf16", "attn-")])
def test_small_nets_pass_the_gate(precision, only):
    check_nets(NETS, *on_cpu(f"precision={precision}"), reduced=True, only=only)


@pytest.mark.unsanitized
def test_auto_backs_off_from_outliers_in_a_transformer(tmp_path):
    require_fast_integers()
    plain = share_of(plant(tmp_path, "tiny"), "int8")
    check_nets(tmp_path, *on_cpu(), reduced=True)
    net = plant(tmp_path, "tiny", outliers=300)
    with pytest.raises(AssertionError, match="FAIL planted +mean_q"):
        check_nets(tmp_path, *on_cpu("precision=int8"), reduced=True)
    check_nets(tmp_path, *on_cpu(), reduced=True)
    assert share_of(net, "int8") < plain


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
