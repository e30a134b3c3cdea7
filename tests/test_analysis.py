"""Saving and loading the graph, and the options for analysis."""

import re
import struct
import subprocess
import zlib

import numpy as np
import pytest
from harness import (
    ROOT,
    TOWER,
    TRANSFORMER,
    best_moves,
    engine,
    evaluate,
    last_nodes,
    require_backend,
    run_checker,
    shared,
    uci,
)
from netfile import read_net, store, write_net

FLAGS = ["--backend=random", "--threads=1", "--hash=8", "--minibatch-size=16"]
SAMPLE = ROOT / "tests" / "data" / "graph-1.bin"


def lines_of(output):
    """Without what depends on the clock."""
    return re.findall(r"^info string \w+ +\(.*|^bestmove.*", output, re.M)


@pytest.mark.unsanitized
def test_search_cases():
    run_checker(shared("tools/check_uci.py"), engine(), shared("cases/search.uci"))


def test_loaded_graph_searches_on_as_the_saved_one_would(tmp_path):
    flags = [*FLAGS, f"--graph-file={tmp_path}/graph", "-v"]
    further = "position startpos moves a2a3; go nodes 900; position startpos; go nodes 6000"
    saved = uci(f"go nodes 5000; setoption name SaveGraph; isready; {further}", *flags).split("readyok")
    loaded = uci(f"ucinewgame; setoption name LoadGraph; isready; {further}", *flags).split("readyok")
    assert re.search(r"saved (\d+) ", saved[0])[1] == re.search(r"loaded (\d+) ", loaded[0])[1]
    assert len(lines_of(saved[1])) > 40 and lines_of(saved[1]) == lines_of(loaded[1])


def test_graph_of_format_1_loads():
    """The sample is `go nodes 300` with FLAGS."""
    output = uci("setoption name LoadGraph; go nodes 1", *FLAGS, f"--graph-file={SAMPLE}")
    assert last_nodes(output) == 300 and len(output.split(" pv ")[-1].splitlines()[0].split()) > 2


@pytest.mark.parametrize(
    "change, flag, message",
    [
        (lambda data: data[:-9], "--hash=8", "cut short"),
        (lambda data: data[:999] + bytes([data[999] ^ 1]) + data[1000:], "--hash=8", "damaged"),
        (lambda data: TOWER.read_bytes(), "--hash=8", "not a graph file"),
        (lambda data: data.replace(b"graph 1", b"graph 2"), "--hash=8", "newer version"),
        (lambda data: data, "--backend=trivial", "another net"),
        (lambda data: data, "--hash=1", r"needs a Hash of [2-4] MB"),
    ],
)
def test_bad_graph_is_refused_and_the_analysis_stays(tmp_path, change, flag, message):
    file = tmp_path / "graph"
    uci("go nodes 12000; setoption name SaveGraph", *FLAGS, f"--graph-file={file}")
    file.write_bytes(change(file.read_bytes()))
    output = uci("go nodes 77; setoption name LoadGraph; go nodes 1", *FLAGS, f"--graph-file={file}", flag)
    assert re.search(f"ERROR: cannot load the graph {file}: .*{message}", output) and last_nodes(output) == 77


def test_failed_save_keeps_the_old_file(tmp_path):
    (tmp_path / "graph").write_text("old")
    output = uci("setoption name SaveGraph; isready", *FLAGS, f"--graph-file={tmp_path}/graph")
    assert "no analysis to save" in output and (tmp_path / "graph").read_text() == "old"
    assert "ERROR: set GraphFile first" in uci("setoption name SaveGraph", *FLAGS)
    assert "ERROR: cannot write" in uci(
        "go nodes 9; setoption name SaveGraph", *FLAGS, "--graph-file=/none/graph"
    )


@pytest.mark.threads
def test_analysis_goes_on_through_saves(tmp_path):
    flags = [*FLAGS, "--threads=3", "--hash=2", f"--graph-file={tmp_path}/graph", "--graph-autosave=1"]
    with subprocess.Popen(
        [engine(), *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        output = ""
        for command, awaited in [
            ("go infinite", "saved"),
            ("setoption name SaveGraph\nisready", "readyok"),
            ("", " pv "),
        ]:
            print(command, file=process.stdin, flush=True)
            while awaited not in (line := process.stdout.readline()):
                assert line and "bestmove" not in line
                output += line
        process.communicate("stop\n")
    assert process.returncode == 0 and "saved" in output
    assert last_nodes(uci("setoption name LoadGraph; go nodes 1", *flags)) > 100


def test_multipv_lines_get_their_share():
    def visits(share):
        output = uci(
            "go nodes 4000", *FLAGS, "--multipv=5", "--per-pv-counters", f"--multipv-min-share={share}"
        )
        return [int(count) for count in re.findall(r" nodes (\d+)", output)[-5:]]

    assert min(visits(0)) < 500 and min(visits(15)) > 560


def test_nodes_limit_caps_every_search():
    output = uci(
        "go wtime 100000 btime 100000; ucinewgame; go nodes 500; ucinewgame; go nodes 3",
        *FLAGS,
        "--nodes-limit=7",
    )
    assert re.findall(r" nodes (\d+).*\nbestmove", output) == ["7", "7", "3"]


def test_finding_deep_in_a_line_changes_the_earlier_scores():
    """One node shows nothing of the queen sacrifice. The user plays it out, and jumps back."""
    start = "position fen r1b2k1r/ppp1bppp/8/1B1Q4/5q2/2P5/PPP2PPP/R3R1K1 w - - 1 1"
    line = ["d5d8", "e7d8", "e1e8"]
    walk = "; ".join(f"{start} moves {' '.join(line[:plies])}; go nodes 1" for plies in range(2))
    output = uci(f"{walk}; {start} moves d5d8 e7d8; go nodes 500; {start}; go nodes 1", *FLAGS)
    before, *_, after, _ = output.split("bestmove")
    assert " score mate" not in before and " score mate 2 " in after and after.endswith(" ".join(line) + "\n")


def test_full_graph_keeps_the_analysis_of_other_positions():
    elsewhere = "position fen r3k2r/pp3ppp/2n5/3p4/3P4/2N5/PP3PPP/R3K2R w KQkq - 0 1; go nodes 60000"
    output = uci(f"go nodes 3000; {elsewhere}; position startpos; go nodes 1", *FLAGS, "--hash=1")
    assert " hashfull 1000 " in output and last_nodes(output) > 2500


@pytest.mark.parametrize("backend", ["cpu", "blas"])
def test_error_head_weighs_evaluations_when_asked(tmp_path, backend):
    require_backend(backend)
    net = read_net(TRANSFORMER)
    head = net.weights.value_heads.st
    store(head.ip_val_err_w, np.zeros(len(head.ip_val_err_w.params) // 2))
    store(head.ip_val_err_b, np.array([-2.0]))
    write_net(net, tmp_path / "net")
    plain = [
        f"--weights={tmp_path}/net",
        f"--backend={backend}",
        "--threads=1",
        "--backend-opts=precision=fp32",
    ]
    weighed = [*plain[:-1], plain[-1] + ",error_head=true"]
    without, result = evaluate(["startpos"], *plain)[0], evaluate(["startpos"], *weighed)[0]
    assert result.pop("q_variance") == pytest.approx(1 / (1 + np.exp(2)), abs=1e-4) and result == without
    assert lines_of(uci("go nodes 100", *plain, "-v")) != lines_of(uci("go nodes 100", *weighed, "-v"))
    assert "error head: the net has none" in uci("go nodes 1", *weighed, f"--weights={TOWER}")


@pytest.mark.parametrize("spared", [0, 1], ids=["all", "all but the root's"])
def test_graph_with_illegal_moves_and_a_right_checksum(tmp_path, spared):
    data = bytearray(SAMPLE.read_bytes()[:-4])
    nodes, at = [], 40
    while at < len(data):
        moves, edges = struct.unpack_from("<HH", data, at + 24)
        nodes.append(range(at + 32 + moves, at := at + 32 + moves + 40 * edges, 40))
    nodes.sort(key=lambda edges: -sum(struct.unpack_from("<I", data, edge + 12)[0] for edge in edges))
    for edges in nodes[spared:]:
        for edge in edges:
            data[edge + 32 : edge + 34] = b"\xff\x0f"  # From h8 to h8.
    (tmp_path / "graph").write_bytes(data + struct.pack("<I", zlib.crc32(data)))
    output = uci(
        "setoption name LoadGraph; go nodes 900; position startpos moves e2e4 e7e5; go nodes 50",
        "--backend=random",
        f"--graph-file={tmp_path}/graph",
    )
    assert "positions from" in output and "h8h8" not in output and "0000" not in best_moves(output)
    assert spared or "wrong moves" in output
