"""Runs each libFuzzer target of fuzz/ from a few good inputs."""

import re
import subprocess

import ceres
import harness
import pytest
from harness import ROOT
from make_net import Shape, make_net
from netfile import write_net
from onnx import helper
from onnx_models import small_model, tensor, wrapper_of

DATA = ROOT / "tests" / "data"
FENS = [
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/Pp2P3/2N2Q1p/1PPBBPPP/R3K2R b KQkq a3 0 1",
    "bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - 2 9",
    "8/P6k/8/8/8/8/6p1/K7 w - - 98 70",
]
OPTIONS_PAGE = (ROOT / "docs" / "options.md").read_text()
TINY = {"head_width": 1, "hidden": 2}
SHAPES = [
    Shape(1, 4, **TINY),
    Shape(1, 4, heads=2, ffn=4, position_code=1, smolgen=2, **TINY),
]


def conversations():
    names = re.findall(r"^\| `([A-Z]\w+)`", OPTIONS_PAGE, re.M)
    assert len(names) > 50
    search = "position startpos moves e2e4\ngo wtime 900 btime 900 winc 1 binc 1 movestogo 3\nwait\n"
    return [
        "uci\nisready\nucinewgame\ngo ponder movetime 9\nponderhit\nstop\ngo mate 2\ngo infinite\nquit\n",
        *(f"position fen {fen}\ngo nodes 30 depth 3 searchmoves a7a8q e8g8\nwait\n" for fen in FENS),
        *(f"setoption name {name} value {value}\n{search}" for name in names for value in (1, "true")),
    ]


def onnx_files():
    """Without their tensors' data, which nothing reads, so that mutations fall on the structure."""
    nesting = small_model({"policy": [1858], "value": [], "wdl": [3]}, softmax=False)
    branch = helper.make_graph(nesting.graph.node[:1], "branch", [], [tensor("means", [112])])
    nesting.graph.node.append(helper.make_node("If", ["x"], ["y"], then_branch=branch))
    models = [small_model(), nesting, ceres.random_net(has_state=True)]
    for model in models:
        for weights in model.graph.initializer:
            weights.raw_data = b"data"
    return [message.SerializeToString() for message in [*models, wrapper_of(models[0])]]


# For each target: its first inputs, and how many it tries in the short run.
TARGETS = {
    "weights": (lambda: [make_net(shape).SerializeToString() for shape in SHAPES], 1500),
    "onnx": (onnx_files, 20000),
    "position": (
        lambda: [
            *FENS,
            "startpos moves e2e4 a7a6 e4e5 d7d5 e5d6",
            FENS[2][:-5] + 'id "a;b"; hmvc 3; fmvn 9;',
        ],
        50000,
    ),
    "uci": (conversations, 1500),
    "backend_options": (
        lambda: [
            "backend=multiplexing,max_batch=8,a(backend=random,seed=3,uniform=true),b(backend='random')",
            "demux(minimum-split-size=2,(backend=trivial),(backend=trivial))",
            "check(mode=check,freq=1,atol=1e-3,rtol=1,cpu(isa=c,precision=int8),cpu2(backend=cpu))",
            'roundrobin,backend=cpu,policy_head="vanilla",value_head=winner,mlh=false,batch_size=4',
        ],
        1500,
    ),
    "config": (
        lambda: [
            '\ufeff# a\r\n--weights="a b"\r\nno-two-fold-draws\n',
            "time-manager=legacy(steepness=3)\ncontempt=a=1,2",
            *(f"{flag}=1" for flag in re.findall(r"`(--[\w-]+)", OPTIONS_PAGE)),
        ],
        5000,
    ),
    "book": (
        lambda: [
            '[Event "a"]\n\n1. e4 {b} e5 (1... c5 $1) 2.Nf3!? Nc6 ; c\n3. Bb5 a6 4. O-O 1-0\n',
            *(f'[FEN "{fen}"]\n*\n' for fen in FENS),
            "\n".join(FENS),
            *(path.read_bytes() for path in sorted((DATA / "books").iterdir())),
        ],
        30000,
    ),
    "review": (
        lambda: [
            '{a} [White "\\"b"]\n1. e4!? $14 ; c }\n(1. -- e5 (1... Z0) +-) e5 ½-½ {d}\n1. d4 d4\n1. c4',
            "1. e4 $2 {Mistake. d4 was best. [%wdl 1 2 3] [%grade mistake,best=d4,line=1,nag=2]} (1. d4) *",
            "1. e4 {[%eval #2] [%wdl 1 2 3] [%grade none,trap=g4,tempts=20,trap_line=2]} (1. g4 $4 e5) *",
            *(f'[FEN "{fen}"]\n*\n' for fen in FENS),
            *(path.read_bytes() for path in sorted((DATA / "games").iterdir())),
        ],
        1500,
    ),
    "graph": (lambda: [path.read_bytes()[:-4] for path in sorted(DATA.glob("graph-*.bin"))], 1500),
    "checkpoint": (
        lambda: [path.read_bytes().split(b"\n", 1)[1] for path in sorted(DATA.rglob("game-*"))],
        3000,
    ),
}


@pytest.mark.fuzz
@pytest.mark.parametrize("target", TARGETS)
def test_fuzzer_finds_nothing(target, tmp_path, request):
    seeds, runs = TARGETS[target]
    (tmp_path / "corpus").mkdir()
    for number, seed in enumerate(seeds()):
        (tmp_path / "corpus" / str(number)).write_bytes(seed if isinstance(seed, bytes) else seed.encode())
    write_net(make_net(SHAPES[0]), tmp_path / "net.pb.gz")
    seconds = request.config.getoption("--fuzz-seconds")
    length = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", f"-runs={runs}"]
    done = subprocess.run(
        [harness.BUILD / "tests" / "fuzz" / target, "corpus", "-timeout=60", *length],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == 0, f"the input is in {tmp_path}\n{done.stderr[-4000:]}"
    print(target, re.search(r"#\d+\s+DONE +cov: \d+", done.stderr)[0])
