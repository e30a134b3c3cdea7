"""Flags, the config file, and the modes other than UCI."""

import json
import re

import draw_chart
import pytest
from harness import ROOT, TOWER, evaluate, run, uci

import chess

NET = f"--weights={TOWER}"


def test_options_page_is_current():
    assert run("options").stdout == (ROOT / "docs" / "options.md").read_text()


def test_chart_is_current():
    assert (
        draw_chart.draw((ROOT / "docs" / "performance.md").read_text())
        == (ROOT / "docs" / "speed.svg").read_text()
    )


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--nonsense"], "Unknown command line flag: --nonsense"),
        (["selfplay", "--player1.nonsense=1"], "Unknown command line flag: "),
        (["selfplay"], "--visits, --playouts or --movetime"),
        (["--threads=many"], "--threads"),
        (["eval", "--backend=abacus"], "no backend 'abacus'"),
        (["eval", NET, "--backend=cpu", "--backend-opts=isa=mmx"], "isa must be"),
        (["eval", NET, "--backend-opts=a=("], "expected a value"),
        (["--config=/no/such/file"], "/no/such/file"),
    ],
)
def test_bad_flags(flags, message):
    assert message in run(*flags, status=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        b"--multipv=3\n--threads=5\n--weights=/a b/c\n",
        b'\xef\xbb\xbf# mine\r\n\r\n  multipv=3 \r\n--threads=5\t\r\n--weights="/a b/c"',
    ],
)
def test_config_is_found_and_flags_override_it(tmp_path, text):
    (tmp_path / "xdg_config_home" / "lc0").mkdir(parents=True)
    (tmp_path / "xdg_config_home" / "lc0" / "lc0.config").write_bytes(text)
    output = uci("uci", "--threads=2")
    assert "MultiPV type spin default 3 " in output and "Threads type spin default 2 " in output
    assert "WeightsFile type string default /a b/c\n" in output


def test_config_error_names_the_line(tmp_path):
    (tmp_path / "my.config").write_text("\n--cpuct=high\n")
    assert re.search(r"my\.config\D+2\b.*cpuct", run(f"--config={tmp_path}/my.config", status=1).stderr)


def test_log_file_has_both_directions(tmp_path):
    uci("isready", f"--logfile={tmp_path}/log")
    assert re.search(r">> isready\n.*<< readyok\n", (tmp_path / "log").read_text())


def test_eval_takes_three_forms_of_position():
    fen = chess.STARTING_FEN
    answers = evaluate([fen, f"fen {fen}", "startpos", fen.removesuffix("0 1") + "bm e4;"], NET)
    assert answers == answers[:1] * 4
    assert set(answers[0]["policy"]) == {move.uci() for move in chess.Board().legal_moves}
    assert sum(answers[0]["policy"].values()) == pytest.approx(1, abs=1e-5)


def test_eval_keeps_the_order_around_a_bad_line():
    done = run("eval", NET, stdin=b'startpos\n"\\\xff\nstartpos moves e2e4\n', status=1)
    first, bad, last = map(json.loads, done.stdout.splitlines())
    assert "e2e4" in first["policy"] and "line 2" in bad["error"] and "e7e5" in last["policy"]


def test_eval_honours_its_flags():
    position = ["r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"]
    usual = evaluate(position, NET)[0]
    assert "e1g1" in usual["policy"] and "e1h1" in evaluate(position, NET, "--chess960")[0]["policy"]
    assert evaluate(position, NET, "--history-fill=no")[0]["q"] != usual["q"]
    assert max(evaluate(position, NET, "--policy-softmax-temp=10")[0]["policy"].values()) < max(
        usual["policy"].values()
    )


def test_random_backend_has_lc0s_ranges():
    board = chess.Board()
    positions = [
        f"startpos moves {move} {reply}" for move in board.legal_moves for reply in ("a7a6", "h7h6", "g8f6")
    ]
    answers = evaluate(positions, "--backend=random", "--policy-softmax-temp=1")
    values = sorted(answer["q"] for answer in answers)
    assert -1 <= values[0] < -0.8 and 0.8 < values[-1] <= 1
    assert 15 < max(max(a["policy"].values()) / min(a["policy"].values()) for a in answers) <= 20.1  # e^3


def test_bench_is_repeatable():
    runs = [run("bench", NET, "--nodes=150").stdout for _ in range(2)]
    counts = [re.fullmatch(r"(\d+) nodes \d+ nps", output.splitlines()[-1])[1] for output in runs]
    assert counts[0] == counts[1] and 0 < int(counts[0]) <= 1500
    assert re.findall("bestmove.*", runs[0]) == re.findall("bestmove.*", runs[1])


def test_benchmark_prints_lc0s_totals():
    done = run("benchmark", NET, "--nodes=200", "--num-positions=2")
    assert "Nodes searched  : 400\n" in done.stdout
    assert "emptied" not in done.stderr


def test_tune_refuses_the_cpu_without_a_word_of_its_own_keys():
    errors = run("tune", NET, "--backend=cpu", status=1).stderr
    assert "nothing to tune" in errors and "WARNING" not in errors


@pytest.mark.threads
def test_backendbench_prints_a_row_for_each_size():
    output = run("backendbench", NET, "--batches=2", "--max-batch-size=9", "--batch-step=4").stdout
    rows = [line.split(",") for line in output.splitlines()[1:]]
    assert [int(row[0]) for row in rows] == [1, 5, 9] and all(float(row[1]) > 0 for row in rows)


def test_describenet():
    assert re.search(r"^Blocks: \d+$", run("describenet", NET).stdout, re.M)
