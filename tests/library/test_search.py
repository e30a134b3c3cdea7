"""Engine.search() and search_many(), options, and the graph's file."""

import gc
import itertools
import logging
import pickle
import re
import shutil
import threading

import pytest
from harness import TOWER, TRANSFORMER, syzygy_tables, uci

import chess

pytestmark = pytest.mark.unsanitized

MATE_IN_2 = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"
OPENINGS = [f"startpos moves {move.uci()}" for move in chess.Board().legal_moves]


def test_a_search_is_that_of_uci(engine):
    result = engine.search("startpos moves e2e4", nodes=300)
    flags = [f"--weights={TOWER}", "--threads=1", "--backend-opts=precision=fp32", "--verbose-move-stats"]
    output = uci("position startpos moves e2e4;go nodes 300", *flags)
    stats = re.findall(r"string ([a-h]\d\w+) .* N: +(\d+) .*P: +([\d.]+)%", output)[-20:]
    assert [(move.move, move.visits) for move in result.moves] == [(m, int(n)) for m, n, _ in stats[::-1]]
    assert [100 * move.prior for move in result.moves] == pytest.approx(
        [float(p) for *_, p in stats[::-1]], abs=0.01
    )
    assert result.pv == re.findall(r" pv (.*)", output)[-1].split() and result.bestmove == result.pv[0]
    assert result.nodes == 300 and result.mate is None and sum(result.wdl) == pytest.approx(1)
    assert pickle.loads(pickle.dumps(result)) == result


def test_each_move_has_its_line(engine):
    result = engine.search(chess.Board(), nodes=500)
    assert sum(len(move.pv) > 1 for move in result.moves) > 3
    for move in result.moves:
        assert move.pv[0] == move.move and chess.Board().variation_san(map(chess.Move.from_uci, move.pv))
    unvisited = engine.search("startpos moves d2d4 h7h5 h2h4", nodes=2).moves[-1]
    assert unvisited.visits == 0 and unvisited.q is None and unvisited.wdl is None


def test_mates_and_ended_games(engine):
    positions = [MATE_IN_2, f"{MATE_IN_2} moves a1a6 b7a6 b6b7", "k7/8/1Q6/8/8/8/8/K7 b - - 0 1"]
    for results in ([engine.search(p, nodes=50) for p in positions], engine.search_many(positions, nodes=50)):
        assert [(result.bestmove, result.mate, result.wdl) for result in results] == [
            ("a1a6", 2, (1, 0, 0)),
            (None, None, (0, 0, 1)),
            (None, None, (0, 1, 0)),
        ]


def test_limits(engine):
    assert engine.search("startpos", depth=3).depth >= 3
    assert engine.search(MATE_IN_2, mate=2).mate == 2
    for limits in ({"movetime": 0}, {"movetime": 30}, {"clock": 300, "increment": 10}, {"clock": 0}):
        assert chess.Move.from_uci(engine.search("startpos", **limits).bestmove) in chess.Board().legal_moves
    result = engine.search("startpos", nodes=20, moves=["a2a3", chess.Move.from_uci("h2h4")])
    assert {move.move for move in result.moves} == {"a2a3", "h2h4"}


@pytest.mark.parametrize(
    "limits, words",
    [
        ({}, "give nodes"),
        ({"nodes": 5, "infinite": True}, "give nodes"),
        ({"nodes": 0}, "nodes must be at least 1"),
        ({"movetime": float("nan")}, "movetime"),
        ({"movetime": float("inf")}, "finite"),
        ({"nodes": 5, "moves": ["e2e5"]}, "e2e5"),
        ({"nodes": 5, "moves": []}, "empty"),
    ],
)
def test_bad_limits(engine, limits, words):
    with pytest.raises(ValueError, match=words):
        engine.search("startpos", **limits)


def test_a_count_of_the_wrong_type_is_named(engine):
    with pytest.raises(TypeError, match="nodes must be an int, not float"):
        engine.search("startpos", nodes=1e3)


def test_progress_comes_on_our_thread_and_may_stop_the_search(leeward, engine):
    seen = []

    def progress(result):
        seen.append((threading.current_thread(), result.nodes))
        for call in (engine.new_game, engine.close, lambda: engine.evaluate("startpos")):
            with pytest.raises(leeward.Error, match="another call"):
                call()
        engine.stop()

    result = engine.search("startpos", infinite=True, progress=progress)
    assert seen[0][0] is threading.current_thread() and 0 < seen[0][1] <= result.nodes
    with pytest.raises(ZeroDivisionError):
        engine.search("startpos", infinite=True, progress=lambda result: 1 / 0)
    assert engine.search(MATE_IN_2, nodes=10).mate == 2


def test_closing_ends_the_search_of_another_thread(leeward, engine):
    started, results = threading.Event(), []
    search = {"infinite": True, "progress": lambda result: started.set()}
    thread = threading.Thread(target=lambda: results.append(engine.search("startpos", **search)))
    thread.start()
    started.wait()
    engine.close()
    thread.join()
    assert results[0].bestmove
    with pytest.raises(leeward.Error, match="closed"):
        engine.search("startpos", nodes=1)


def test_many_come_in_order_and_as_they_would_alone(leeward):
    with leeward.Engine(TOWER, threads=3, backend_opts="precision=fp32") as engine:
        alone = [next(engine.search_many([opening], nodes=40)) for opening in OPENINGS]
        assert len({result.q for result in alone}) == 20 and {result.nodes for result in alone} == {40}
        assert list(engine.search_many(OPENINGS * 8, nodes=40)) == alone * 8


def test_many_read_only_a_little_ahead_and_leave_the_engine_free(leeward, engine):
    counter = itertools.count()
    results = engine.search_many(("startpos" for _ in counter), nodes=30)
    for result in itertools.islice(results, 3):
        assert engine.evaluate("startpos moves " + result.bestmove).q.size == 1
        assert engine.search("startpos", infinite=True, progress=lambda result: engine.stop()).bestmove
    assert next(counter) < 100
    with pytest.raises(leeward.Error, match="cannot change"):
        engine.set(weights=TRANSFORMER)
    engine.stop()
    with pytest.raises(leeward.Stopped):
        next(results)
    abandoned = engine.search_many(OPENINGS, nodes=30)
    next(abandoned)
    del abandoned
    gc.collect()
    engine.set(weights=TRANSFORMER)
    outliving = engine.search_many(OPENINGS, nodes=30)
    next(outliving)
    engine.close()
    with pytest.raises(leeward.Error, match="closed"):
        next(outliving)


def test_the_graph_is_kept_saved_and_loaded(leeward, engine, tmp_path):
    file = tmp_path / "граф 1.bin"
    with pytest.raises(leeward.Error, match="no analysis"):
        engine.save_graph(file)
    first = engine.search("startpos", nodes=400)
    engine.save_graph(file)
    engine.new_game()
    assert engine.search("startpos", nodes=10).nodes == 10
    engine.load_graph(file)
    again = engine.search("startpos", nodes=400)
    assert again.evaluations == 1 and again.moves[0].visits == first.moves[0].visits
    with leeward.Engine(TRANSFORMER) as other, pytest.raises(leeward.Error, match="net"):
        other.load_graph(file)


def test_autosave_acts_at_the_end_and_at_the_start(leeward, tmp_path):
    options = {"graph_file": tmp_path / "graph", "graph_autosave": 100, "threads": 1}
    for evaluations in (range(50, 101), [1]):
        with leeward.Engine(TOWER, **options) as engine:
            assert engine.search("startpos", nodes=100).evaluations in evaluations


@pytest.mark.parametrize(
    "options, words",
    [
        ({"thread": 2}, "no option 'thread'"),
        ({"threads": -1}, "threads: '-1' is not a whole number in 0"),
        ({"chess960": "yes"}, "true, false"),
        ({"ClearTree": ""}, "button"),
        ({"weights": "a\0b"}, "null"),
        ({"config": "absent.config"}, "absent.config"),
    ],
)
def test_bad_options(leeward, options, words):
    with pytest.raises(ValueError, match=words):
        leeward.Engine(**options)


def test_options_change_all_or_none(leeward, engine, tmp_path):
    def prior():
        return engine.search("startpos", nodes=1).moves[0].prior

    before = prior()
    with pytest.raises(leeward.Error, match="absent"):
        engine.set(policy_softmax_temp=0.5, logfile=tmp_path / "log", weights="absent")
    logged = (tmp_path / "log").read_text()
    with pytest.raises(ValueError, match="cpuct"):
        engine.set(policy_softmax_temp=0.5, cpuct="x")
    assert prior() == before
    (tmp_path / "config").write_text("--policy-softmax-temp=5\nbackend=trivial\n")
    engine.set(PolicyTemperature=0.5, backend="cpu", config=tmp_path / "config")
    assert prior() > before and engine.info.backend == "cpu"
    assert (tmp_path / "log").read_text() == logged


def test_without_weights_the_built_in_net_plays(leeward, caplog):
    with caplog.at_level(logging.INFO, "leeward"), leeward.Engine(backend_opts="colour=red") as engine:
        assert engine.evaluate("4k3/8/8/8/8/8/PPP5/RQ2K3 w - - 0 1").q[0] > 0.8
    assert "loaded <built in>" in caplog.text
    assert any(record.levelname == "WARNING" and "colour" in record.message for record in caplog.records)


def test_a_table_that_is_cut_short_is_refused_without_a_word_from_fathom(leeward, tmp_path, capfd):
    table = shutil.copy(syzygy_tables() / "KQvKR.rtbw", tmp_path)
    with open(table, "r+b") as file:
        file.truncate(1001)
    with pytest.raises(leeward.Error, match="KQvKR.rtbw: it is cut short"):
        leeward.Engine(TOWER, syzygy_paths=tmp_path)
    assert capfd.readouterr() == ("", "")
