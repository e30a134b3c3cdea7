"""Saving and loading the graph, and the options for analysis."""

import re
import resource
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
    uci,
)
from netfile import read_net, store, write_net

FLAGS = ["--backend=random", "--threads=1", "--hash=8", "--minibatch-size=16"]
SAMPLE = ROOT / "tests" / "data" / "graph-1.bin"


def lines_of(output):
    """Without what depends on the clock."""
    return re.findall(r"^info string \w+ +\(.*|^bestmove.*", output, re.M)


def test_loaded_graph_searches_on_as_the_saved_one_would(tmp_path):
    flags = [*FLAGS, f"--graph-file={tmp_path}/graph", "-v"]
    further = "position startpos moves a2a3; go nodes 900; position startpos; go nodes 6000"
    saved = uci(f"go nodes 5000; setoption name SaveGraph; isready; {further}", *flags).split("readyok")
    loaded = uci(f"ucinewgame; setoption name LoadGraph; isready; {further}", *flags).split("readyok")
    assert re.search(r"saved (\d+) ", saved[0])[1] == re.search(r"loaded (\d+) ", loaded[0])[1]
    assert len(lines_of(saved[1])) > 40 and lines_of(saved[1]) == lines_of(loaded[1])


@pytest.mark.parametrize("version", [1, 2])
def test_graph_of_each_format_loads(version):
    """Each sample is `go nodes 300` with FLAGS."""
    sample = SAMPLE.with_stem(f"graph-{version}")
    output = uci("setoption name LoadGraph; go nodes 2", *FLAGS, f"--graph-file={sample}")
    assert last_nodes(output) == 300 and len(output.split(" pv ")[-1].splitlines()[0].split()) > 2


@pytest.mark.parametrize(
    "change, flag, message",
    [
        (lambda data: data[:-9], "--hash=8", "cut short"),
        (lambda data: data[:999] + bytes([data[999] ^ 1]) + data[1000:], "--hash=8", "damaged"),
        (lambda data: TOWER.read_bytes(), "--hash=8", "not a graph file"),
        (lambda data: data.replace(b"graph 2", b"graph 3"), "--hash=8", "newer version"),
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


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    "flags, named",
    [
        (["--policy-softmax-temp=2"], "PolicyTemperature 1.359"),
        (["--history-fill=no"], "another HistoryFill"),
        (["--sticky-endgames=false"], "StickyEndgames true"),
        (["--finish-endgames=false"], "FinishEndgames true"),
        (["--contempt=100"], "no contempt"),
        (["--wdl-calibration-elo=2000"], "WDLCalibrationElo"),
        (["--policy-softmax-temp=2", "--finish-endgames=false"], "PolicyTemperature.*FinishEndgames"),
    ],
)
def test_load_under_other_settings_is_refused_by_name(version, flags, named):
    sample = SAMPLE.with_stem(f"graph-{version}")
    output = uci(
        "go nodes 77; setoption name LoadGraph; go nodes 2", *FLAGS, f"--graph-file={sample}", *flags
    )
    assert re.search(f"ERROR: cannot load the graph .*made with .*{named}", output)
    assert "loaded" not in output and last_nodes(output) == 77


@pytest.mark.parametrize("position", ["startpos", "startpos moves e2e4"])
def test_graph_with_contempt_loads_for_either_side(tmp_path, position):
    flags = [*FLAGS, f"--graph-file={tmp_path}/graph", "--contempt=100"]
    uci(f"position {position}; go nodes 77; setoption name SaveGraph", *flags)
    assert last_nodes(uci(f"setoption name LoadGraph; position {position}; go nodes 2", *flags)) == 77
    assert "made with other contempt" in uci("setoption name LoadGraph", *flags, "--contempt=0")


def test_mate_of_format_1_holds_only_where_the_counter_leaves_room(tmp_path):
    """Format 1 does not say what room a proof needs. One move is given a mate in 12, of 23 plies."""
    position = "position fen 8/8/7R/k7/8/8/8/2K5 w - - {} 80"
    flags = [*FLAGS, f"--graph-file={tmp_path}/graph"]
    uci(f"{position.format(72)}; go nodes 1; setoption name SaveGraph", *flags)
    data = bytearray(
        SAMPLE.read_bytes()[:32] + struct.pack("<Q", 1) + (tmp_path / "graph").read_bytes()[72:-4]
    )
    edge = 40 + 32 + struct.unpack_from("<H", data, 40 + 24)[0]
    struct.pack_into("<I3f2x2b", data, edge + 12, 9, 1, 0, 22, 1, 1)
    (tmp_path / "graph").write_bytes(data + struct.pack("<I", zlib.crc32(data)))
    for counter, is_won in [(77, True), (78, False)]:
        output = uci(f"setoption name LoadGraph; {position.format(counter)}; go nodes 2", *flags)
        assert "loaded 1 " in output and bool(re.search(r" score (mate |cp 19\d\d\d)", output)) == is_won


@pytest.mark.parametrize(
    "change, reason",
    [
        ("ucinewgame", "ucinewgame"),
        ("setoption name ClearTree", "ClearTree"),
        ("setoption name Backend value trivial", "the net has changed"),
        ("setoption name Hash value 4", "Hash"),
        ("setoption name SyzygyPath value /none", "SyzygyPath"),
        ("setoption name PolicyTemperature value 2", "PolicyTemperature"),
        ("setoption name Contempt value 50", "contempt"),
    ],
)
def test_whatever_empties_the_graph_says_why(change, reason):
    before, after = uci(f"ucinewgame; go nodes 77; isready; {change}; go nodes 2", *FLAGS).split("readyok")
    assert "emptied" not in before and re.search(f"the graph is emptied: .*{reason}", after)
    assert last_nodes(after) == 2


def test_reopening_the_backend_keeps_the_graph(tmp_path):
    (tmp_path / "copy").write_bytes(TOWER.read_bytes())
    changes = [
        "BackendOptions value precision=fp32,isa=c",
        "WeightsFile value /none",
        f"WeightsFile value {tmp_path}/copy",
    ]
    commands = "go nodes 77" + "".join(f"; setoption name {change}; go nodes 2" for change in changes)
    output = uci(commands, f"--weights={TOWER}", "--backend=cpu", "--backend-opts=precision=fp32")
    nodes = [int(count) for count in re.findall(r" nodes (\d+).*\nbestmove", output)]
    assert len(nodes) == 3 and min(nodes) > 70 and "emptied" not in output


@pytest.mark.parametrize("megabytes, is_full", [(1, True), (90000, False), (100000000, False)])
def test_ram_limit_is_a_ceiling(megabytes, is_full):
    output = uci("go nodes 20000", *FLAGS, f"--ramlimit-mb={megabytes}")
    assert last_nodes(output) == 20000 and (" hashfull 1000 " in output) == is_full


@pytest.mark.unsanitized
def test_ram_limit_above_what_the_system_grants():
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    assert last_nodes(uci("go nodes 99", *FLAGS, "--ramlimit-mb=90000", preexec_fn=cap)) == 99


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
    output = uci(f"{walk}; {start} moves d5d8 e7d8; go nodes 500; {start}; go nodes 2", *FLAGS)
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
