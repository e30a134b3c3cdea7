"""How a GPU's fast paths are checked, chosen, remembered and dropped, with planted faults."""

import re
import time

import pytest
from harness import NETS, TOWER, Host, best_moves, evaluate, run, uci
from random_nets import write_net

CANDIDATES = ["graph_capture", "pedantic", "one_pass", "fused_tower", "tensor_attention", "half_sums"]
CANDIDATES += ["own_product", "int8", "own_int8", "whole_waves", "timed_algorithms"]
HARD = "fen 8/8/7R/k7/8/8/8/2K5 w - - 33 80"  # A planted NaN comes at this count.


@pytest.fixture(scope="module")
def net(tmp_path_factory):
    """A race evaluates thousands of positions, so this transformer is as small as can be."""
    sizes = {"layers": 1, "width": 16, "heads": 1, "ffn": 32, "smolgen": 8, "head_width": 2, "hidden": 16}
    return write_net(tmp_path_factory.mktemp("net"), "tiny", **sizes)


def racing(machine, net, *candidates, sizes="min_batch=8,max_batch=8", backend="cuda-auto", keys=()):
    """Only these race, and in few sizes."""
    others = [f"{name}=false" for name in CANDIDATES if name not in candidates]
    return [net, *machine.flags(backend, ",".join(["race=true", sizes, *others, *keys]))]


def report(*flags):
    """The outcome of each candidate, and under "GPU path" what plays."""
    output = run("describenet", *flags).stdout
    return dict(re.findall(r"^ *([\w ]+): (.*)", output[output.index("GPU path") :], re.M))


def playing(*flags):
    return re.search(r"on cuda\S* \(Stand-in 0, (.*)\)", run("eval", *flags).stderr)[1]


def test_winner_plays_from_the_next_start_and_a_slow_one_does_not(machine, net):
    machine.set(fault="slow:tensor_attention")
    flags = racing(machine, net, "one_pass", "tensor_attention", "fused_tower")
    assert playing(*flags) == "fp16"
    outcomes = report(*flags)
    assert outcomes["one_pass"].startswith("chosen, ")
    assert outcomes["tensor_attention"].startswith("not faster, ")
    assert (outcomes["fused_tower"], outcomes["int8"]) == ("of no use here", "forbidden")
    assert playing(*flags) == "fp16; one_pass"
    assert run("describenet", *flags).stderr.count("stand-in: batches") == 1  # No process has raced.
    machine.set(driver=13010)
    assert playing(*flags) == "fp16"


@pytest.mark.long
def test_every_candidate_races(machine):
    net = f"--weights={NETS}/attn-pemap-smolgen-gating-mish.pb.gz"
    flags = racing(machine, net, *CANDIDATES, sizes="min_batch=16,max_batch=16")
    outcomes = report(*flags)
    assert "pedantic" not in outcomes and re.search(r"evaluations/s; \d+ of \d+ layers", outcomes["int8"])
    assert re.search(r"chosen.* [1-9]\d* of \d+ products leave", outcomes["timed_algorithms"])
    for name in ("graph_capture", "one_pass", "tensor_attention", "half_sums", "own_product", "whole_waves"):
        assert outcomes[name].startswith("chosen") and name in outcomes["GPU path"]
    doctor = run("doctor", *flags).stdout
    assert re.search(r"With these settings.*\n  tensor_attention: chosen.*The engine can play", doctor, re.S)


@pytest.mark.parametrize(
    "fault, outcome",
    [
        ("large", "wrong, .*in batches of 12 it disagrees with the CPU"),
        ("abort", "killed or hung its process; it crashed with signal 6"),
        pytest.param("hang", "killed or hung its process; it hung", marks=pytest.mark.long),
        ("lost", "does not run; CUDA error 719"),
    ],
)
def test_faulty_candidate_is_dropped_and_the_game_goes_on(machine, net, monkeypatch, fault, outcome):
    machine.set(fault=f"{fault}:tensor_attention", large=8)
    if fault == "hang":
        monkeypatch.setenv("LEEWARD_SILENCE_SECONDS", "15")
    sizes = f"minibatch-size=8,min_batch=8,max_batch={12 if fault == 'large' else 8}"
    flags = racing(machine, net, "tensor_attention", "half_sums", sizes=sizes)
    with Host(*flags) as host:
        assert "bestmove 0000" not in host.ask("position startpos; go nodes 20", "bestmove")
        assert re.search(f"WARNING: the GPU's tensor_attention: DROPPED, {outcome}", host.ask("", "DROPPED"))
        assert " nodes 40 " in host.ask("go nodes 40", "bestmove")
        assert "(Stand-in 0, fp16; half_sums)" in host.ask("ucinewgame", "calibrated")
        assert " nodes 20 " in host.ask("position startpos; go nodes 20", "bestmove")
    machine.set(trace=1)
    again = run("describenet", *flags)
    assert "tensor_attention: DROPPED" in again.stdout and "launch tensor_attention" not in again.stderr


def test_nan_in_play_steps_down_and_the_culprit_is_found(machine, net):
    machine.set(fault="nan:tensor_attention")
    flags = racing(machine, net, "one_pass", "tensor_attention", "half_sums")
    assert "tensor_attention, half_sums" in report(*flags)["GPU path"]
    output = uci(f"go nodes 30; position {HARD}; go nodes 30; position startpos; go nodes 1", *flags)
    assert output.count("not finite; it goes on without one_pass, tensor_attention, half_sums\n") == 1
    assert output.count(" nodes 30 ") >= 2 and "ERROR" not in output and "0000" not in best_moves(output)
    assert "graph" not in output  # Whatever empties it says so.
    assert playing(*flags) == "fp16"
    outcomes = report(*flags)
    assert outcomes["tensor_attention"].startswith("DROPPED, failed in play")
    assert outcomes["GPU path"].endswith("fp16; one_pass, half_sums)")


@pytest.mark.parametrize("backend, next_start", [("cuda-auto", "fp32"), ("cuda-fp16", "fp16")])
def test_nan_on_the_plain_path_steps_down_to_fp32(machine, net, backend, next_start):
    machine.set(fault="nan:attention")
    flags = [net, *machine.flags(backend, "max_batch=8")]
    done = run("eval", *flags, stdin=f"{HARD}\nstartpos\n" * 20)
    assert done.stderr.count("goes on without fp16\n") == 1 and done.stdout.count('"q"') == 40
    assert f"(Stand-in 0, {next_start})" in run("eval", *flags).stderr
    [on_cpu] = evaluate([HARD], net, "--backend=cpu", "--backend-opts=precision=fp32")
    assert float(re.search(r'"q":(.*?),', done.stdout)[1]) == pytest.approx(on_cpu["q"], abs=1e-4)


def test_start_checks_the_full_batch(machine, net):
    machine.set(fault="large:cublas", large=64 * 16)
    flags = [net, *machine.flags("cuda", "max_batch=64")]
    assert "self-test in fp32" in (message := run("eval", *flags, status=1).stderr)
    assert "in batches of 32 it disagrees" in message


def test_plain_path_that_is_wrong_at_another_size_is_refused(machine, net):
    machine.set(fault="large:cublas", large=64 * 8)
    flags = racing(
        machine, net, "one_pass", sizes="minibatch-size=8,min_batch=8,max_batch=12", backend="cuda"
    )
    assert report(*flags)["plain path"].startswith("DROPPED, wrong; in batches of 12")
    assert "has failed its race: in batches of 12" in run("eval", *flags, status=1).stderr
    machine.set(fault="")
    assert "plain path: right" in run("tune", *flags).stderr
    assert playing(*flags) == "fp32; one_pass"


def test_race_stands_still_during_a_search(machine, net):
    """It may finish the step that it is in, which before the first pulse uses no card."""
    machine.set(fault="abort:finish_row")
    with Host(*racing(machine, net, "one_pass")) as host:
        host.ask("go infinite", " nodes ")
        time.sleep(3)
        assert "DROPPED" not in host.ask("stop", "bestmove")
        host.ask("", "one_pass: DROPPED")


def test_killed_engine_blames_a_candidate_only_the_second_time(machine, net, tmp_path):
    machine.set(fault="hang:finish_row", trace=1)
    flags = racing(machine, net, "one_pass")
    for _ in range(2):
        with open(tmp_path / "trace", "w+") as trace, Host(*flags, stderr=trace) as host:
            host.ask("ucinewgame; isready", "readyok")
            deadline = time.monotonic() + 120
            while "launch finish_row" not in (tmp_path / "trace").read_text():
                assert time.monotonic() < deadline
                time.sleep(0.05)
    assert "ended twice" in report(*flags)["one_pass"]


def test_race_needs_no_cache(machine, net, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", "/dev/null/cache")
    machine.set(fault="abort:finish_row")
    outcomes = report(*racing(machine, net, "one_pass", "half_sums"))
    assert outcomes["one_pass"].startswith("DROPPED") and outcomes["half_sums"].startswith("chosen")


def test_each_child_of_a_wrapper_races_with_its_own_keys(machine, net):
    machine.set(cards="90,75")
    keys = ["backend=cuda-auto", "(gpu=0)", "(gpu=1,pedantic=true)"]
    flags = racing(machine, net, "one_pass", backend="roundrobin", keys=keys)
    assert re.search(r"0, fp16; one_pass\), .*1, fp16; pedantic, one_pass\)", report(*flags)["GPU path"])


def test_card_without_tensor_cores_keeps_cublas_off_them(machine, net):
    machine.set(cards=75, no_tensor=1, name="NVIDIA GeForce GTX 1660", trace=1)
    trace = run("eval", net, *machine.flags("cuda-fp16", "max_batch=4")).stderr
    assert "launch pedantic_cublas" in trace and "launch cublas" not in trace
    machine.set(name="Unlisted", trace=0)
    assert report(*racing(machine, net, "pedantic"))["pedantic"].startswith("chosen")


def test_full_batch_is_not_rounded_past_whole_waves(machine, net):
    """A card with 17 multiprocessors gathers 34, and any larger pass would be wrong here."""
    machine.set(multiprocessors=17, fault="large:attention", large=34)
    keys = "graph_capture=true,max_batch=68"
    assert len(evaluate(["startpos"] * 34, net, "--threads=1", *machine.flags("cuda", keys))) == 34
    machine.set(large=33)
    assert "batches of 34" in run("eval", net, *machine.flags("cuda", keys), status=1).stderr


@pytest.mark.parametrize(
    "card, backend, keys, message",
    [
        (61, "cuda-auto", "tensor_attention=true", "Stand-in 0 has no tensor_attention"),
        (90, "cuda", "half_sums=true", "half_sums cannot be forced while the settings forbid fp16"),
        (
            90,
            "cuda-fp16",
            "int8=true,own_int8=true",
            "own_int8 cannot be forced while the settings force int8",
        ),
        (90, "cuda", "one_pass=yes", "one_pass must be true or false"),
    ],
)
def test_keys_that_cannot_be_met(machine, net, card, backend, keys, message):
    machine.set(cards=card)
    machine.install(12)
    assert message in run("eval", net, *machine.flags(backend, keys), status=1).stderr


def test_slow_card_loses_to_the_cpu(machine):
    flags = [f"--weights={TOWER}", *machine.flags("auto", "max_batch=8")]
    assert " on cuda-auto " in run("eval", *flags).stderr
    machine.set(slowdown=10**7)
    assert re.search(r"passed over.*is slower than the CPU.* on cpu ", run("eval", *flags).stderr, re.S)


@pytest.mark.long
@pytest.mark.parametrize("slowdown, net", [(1, "bt4"), (10**5, "t1")])
def test_nets_goes_by_speed_and_not_by_memory(machine, slowdown, net):
    machine.set(megabytes=32768, slowdown=slowdown)
    assert f"suits this machine: leeward nets get {net}\n" in run("nets", "list").stdout


@pytest.mark.parametrize("fault, status", [("", 0), ("abort:finish_row", 1)])
def test_gpucheck(machine, net, fault, status):
    machine.set(fault=fault)
    output = run("gpucheck", *racing(machine, net, "one_pass", backend="auto"), status=status).stdout
    assert re.search(
        r"CUDA gpu=0.*plain path: right.*one_pass: .*Speed: .*Bare products: .*Search: ", output, re.S
    )
    assert ("one_pass: DROPPED" in output) == ("Something is wrong" in output) == bool(status)


def test_gpucheck_without_a_gpu():
    output = run("gpucheck", status=1).stdout
    assert "Net <random bt4>" in output and "there is no GPU" in output
