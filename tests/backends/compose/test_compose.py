"""Backends made of others. test_cuda.py has children that fail."""

import re

import pytest
from harness import NETS, TOWER, TRANSFORMER, check_nets, evaluate, run, uci

NET = f"--weights={TOWER}"
NESTED = "precision=fp32,a(backend=demux,cpu,roundrobin((isa=c),cpu)),b(backend=check,freq=1,atol=0.001,cpu)"


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "wrapper, keys",
    [
        ("multiplexing", "backend=cpu,precision=fp32,(threads=1),(max_batch=16)"),
        ("roundrobin", "backend=cpu,precision=fp32,(),()"),
        ("demux", "backend=cpu,precision=fp32,(),(isa=c),(chunk=3)"),
        ("check", "backend=cpu,precision=fp32"),
        ("multiplexing", NESTED),
    ],
)
def test_parity(wrapper, keys):
    check_nets(NETS, f"--backend={wrapper}", f"--backend-opts={keys}", "--minibatch-size=7")


@pytest.mark.parametrize(
    "flag, keys, outline",
    [
        ("multiplexing", "backend=cpu", "multiplexing (cpu)"),
        ("auto", "backend=cpu,(),()", "multiplexing (cpu, cpu)"),
        ("cpu", "(),second(isa=c)", "multiplexing (cpu, cpu)"),
        ("auto", "demux(cpu,random)", "demux (cpu, random)"),
        ("auto", "backend=roundrobin,cpu,(backend=random)", "roundrobin (random, cpu)"),
        ("multiplexing", NESTED, "multiplexing (demux (cpu, roundrobin (cpu, cpu)), check (cpu, cpu))"),
    ],
)
def test_grammar(flag, keys, outline):
    notices = run("eval", NET, f"--backend={flag}", f"--backend-opts={keys}").stderr
    assert f" on {outline}\n" in re.sub(r"cpu \([^()]*\)", "cpu", notices) and "WARNING" not in notices


@pytest.mark.parametrize(
    "keys, message",
    [
        ("demux(cpu,abacus)", "no backend 'abacus'"),
        ("demux(cpu,random(input_mode=5))", "different input formats"),
        ("check(a(backend=cpu),b(backend=cpu),cpu)", "two children"),
        ("backend=random," + "()," * 33, "more than 32 children"),
    ],
)
def test_bad_compositions(keys, message):
    assert message in run("eval", NET, f"--backend-opts={keys}", status=1).stderr


@pytest.mark.threads
@pytest.mark.parametrize("wrapper", ["multiplexing", "roundrobin", "demux", "check"])
def test_search_on_many_threads(wrapper):
    flags = [
        f"--backend={wrapper}",
        "--backend-opts=backend=random,(threads=1,delay=1),(threads=2)",
        "--threads=6",
    ]
    output = uci("go movetime 20; ucinewgame; go nodes 5000", *flags, "--minibatch-size=32")
    assert " nodes 5000 " in output and "ERROR" not in output


def answers_by_child(wrapper, keys, count, batch_size):
    """The first child's answers are uniform, which tells them from the second's."""
    flags = [
        f"--backend={wrapper}",
        f"--backend-opts=backend=random,{keys}",
        f"--minibatch-size={batch_size}",
    ]
    return [
        len(set(answer["policy"].values())) > 1
        for answer in evaluate(["startpos"] * count, *flags, "--threads=1")
    ]


def test_roundrobin_takes_turns():
    assert answers_by_child("roundrobin", "(uniform=true),()", 4, 1) == [False, True, False, True]


def test_demux_gives_the_slower_child_less_but_some():
    last_batch = answers_by_child("demux", "(uniform=true,delay=100),()", 320, 32)[-32:]
    assert 16 < sum(last_batch) < 32


def test_check_reports_a_mismatch():
    def notices(keys):
        flags = [
            f"--weights={TRANSFORMER}",
            "--backend=check",
            f"--backend-opts=backend=cpu,precision=fp32,{keys}",
        ]
        return run("eval", *flags, stdin="startpos").stderr

    assert "*** ERROR check failed" in notices("(),(value_head=q)")
    assert "*** ERROR" not in notices("value_head=q")
    assert re.search(r"check for a batch of 1: .*1e-7: 1\n", notices("mode=histo"))
