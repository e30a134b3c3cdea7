"""The engine as a host sees it."""

import re

import chess.engine
import pytest
from harness import TOWER, best_moves, engine, evaluate, run, uci

import chess

NET = f"--weights={TOWER}"
MIDDLEGAME = "r1bq1rk1/ppp1nppp/4n3/3p3Q/3P4/1BP1B3/PP1N2PP/R4RK1 w - - 1 16"


@pytest.mark.threads
@pytest.mark.parametrize("chess960", [False, True])
def test_whole_game_with_pondering(chess960):
    board = chess.Board.from_chess960_pos(3) if chess960 else chess.Board()
    with chess.engine.SimpleEngine.popen_uci([engine(), "--backend=trivial"], timeout=120) as player:
        player.configure({"Threads": 3, "Hash": 1})
        while not board.is_game_over(claim_draw=True) and board.ply() < 160:
            move = player.play(board, chess.engine.Limit(nodes=300), ponder=True).move
            assert move in board.legal_moves
            board.push(move)
        player.quit()
        assert player.returncode.result() == 0


def test_one_thread_and_a_seed_repeat_the_search():
    def play(seed):
        flags = [NET, "--threads=1", f"--seed={seed}", "--noise-epsilon=0.25", "--temperature=1", "-v"]
        output = uci("position startpos; go nodes 300; position startpos moves d2d4; go nodes 300", *flags)
        return re.findall(r"^(?:info string \w+ +\(.*|bestmove.*)", output, re.M)

    first = play(1)
    assert len(first) > 40 and first == play(1) != play(2)


def test_multipv_and_wdl():
    with chess.engine.SimpleEngine.popen_uci([engine(), NET], timeout=120) as player:
        player.configure({"UCI_ShowWDL": True})
        lines = player.analyse(chess.Board(MIDDLEGAME), chess.engine.Limit(nodes=400), multipv=3)
    assert len({line["pv"][0] for line in lines}) == 3
    assert all(line["wdl"].relative.total() == 1000 and line["nodes"] == 400 for line in lines)


def test_verbose_stats_add_up():
    output = uci("position startpos; go nodes 200", NET, "--verbose-move-stats")
    stats = re.findall(r"^info string (\w+) +\( *\d+ *\) N: +(\d+) .*\(P: *([\d.]+)%\).*\(Q: ", output, re.M)
    moves = [row for row in stats if row[0] != "node"]
    assert len(moves) == 20 and sum(int(row[1]) for row in moves) == 199
    assert sum(float(row[2]) for row in moves) == pytest.approx(100, abs=0.2)
    assert best_moves(output) == [moves[-1][0]]


def test_policyhead_plays_the_first_choice():
    policy = evaluate([MIDDLEGAME], NET)[0]["policy"]
    output = uci(f"position fen {MIDDLEGAME}; go nodes 1000", "policyhead", NET)
    assert best_moves(output) == [max(policy, key=policy.get)]


def test_valuehead_plays_to_the_best_position():
    moves = [move.uci() for move in chess.Board().legal_moves]
    values = [answer["q"] for answer in evaluate([f"startpos moves {move}" for move in moves], NET)]
    assert best_moves(uci("position startpos; go", "valuehead", NET)) == [min(zip(values, moves))[1]]


@pytest.mark.parametrize(
    "weaken, go",
    [
        ("isready", "go nodes 1"),
        ("setoption name Temperature value 1", "go nodes 1"),
        ("setoption name NodesLimit value 1", "go movetime 99000"),
        *(
            (f"setoption name UCI_LimitStrength value true; setoption name UCI_Elo value {elo}", "go")
            for elo in (1000, 1500, 1850)
        ),
    ],
)
def test_weak_play_does_not_depend_on_earlier_searches(weaken, go):
    lines = ["", "e2e4", "e2e4 e7e5", "e2e4 e7e5 d1h5", "e2e4 e7e5 d1h5 b8c6", "e2e4 e7e5 d1h5 b8c6 h5e5"]
    analysis = "; ".join(f"position startpos moves {line}; go nodes 500" for line in lines)
    play = "; ".join([weaken, *(f"position startpos moves {line}; {go}" for line in lines + lines[::-1])])
    flags = ["--backend=random", "--threads=1", "--seed=1"]
    fresh = best_moves(uci(play.replace("position", "ucinewgame; position"), *flags))
    assert best_moves(uci(f"{analysis}; {play}", *flags))[len(lines) :] == fresh


@pytest.mark.parametrize("mode, nodes", [("policyhead", 1), ("uci", 1), ("uci", 2)])
def test_move_that_was_taken_back_is_not_played_for_that(mode, nodes):
    lines = ["e2e4 e7e5 d1h5 b8c6", "e2e4 e7e5 d1h5 b8c6 h5e5"]
    commands = "".join(f"position startpos moves {line}; go nodes 1;" for line in lines)
    commands += f"position startpos moves {lines[0]}; go nodes {nodes}"
    first, _, again = best_moves(uci(commands, mode, "--weights=<built in>", "-o", "precision=fp32"))
    assert again == first != "h5e5"


def test_error_that_stops_all_play_goes_to_standard_error_once():
    script = "setoption name Foo value 1\nsetoption name WeightsFile value /none\n" + "go nodes 1\nwait\n" * 3
    done = run(stdin=script)
    assert best_moves(done.stdout) == ["0000"] * 3 and done.stdout.count("/none") >= 3
    assert done.stderr.count("/none") == 1 and "Foo" not in done.stderr


def test_errors_leave_the_engine_alive():
    output = uci(
        "position fen nonsense; go nodes 1; position startpos;"
        "setoption name WeightsFile value /none; go nodes 1;"
        f"setoption name WeightsFile value {TOWER}; go nodes 1"
    )
    assert output.count("info string ERROR: ") >= 2
    assert [move == "0000" for move in best_moves(output)] == [True, True, False]


def test_temperature_decays_to_the_best_move():
    def choices(move_number):
        position = f"position fen {MIDDLEGAME.removesuffix('16')}{move_number}"
        commands = "".join(
            f"setoption name Seed value {seed};{position};go nodes 1;" for seed in range(1, 21)
        )
        flags = ["--temperature=10", "--tempdecay-delay-moves=5", "--tempdecay-moves=10"]
        return set(best_moves(uci(commands, NET, "--backend-opts=precision=fp32", *flags)))

    assert len(choices(6)) > 1 and len(choices(15)) > 1 and len(choices(16)) == 1


def test_speed_limit_slows_the_search():
    output = uci("go nodes 100", "--backend=trivial", "--threads=1", "--minibatch-size=1", "--nps-limit=200")
    assert int(re.findall(r" time (\d+)", output)[-1]) >= 400


def test_no_search_begins_once_the_move_is_due():
    """Its threads would compete with the answer for a core. The overhead leaves no time of this clock."""
    moves = "; ucinewgame; go wtime 100000 btime 100000" * 300
    output = uci(f"setoption name MoveOverheadMs value 100000{moves}", "--backend=trivial", "--threads=8")
    assert len(best_moves(output)) == 300 and set(re.findall(r" nodes (\d+)", output)) == {"1"}


def test_move_is_a_guess_when_time_runs_out_before_the_net_answers():
    hanging_queen = "position fen 4k3/8/8/3q4/4P3/8/8/4K3 w - - 0 1"
    output = uci(f"{hanging_queen}; go wtime 20 btime 20", "--backend=random", "--backend-opts=delay=1500")
    assert best_moves(output) == ["e4d5"] and "this move is a guess" in output and " score cp " in output


@pytest.mark.parametrize(
    "command, message",
    [
        ("setoption name TimeManager value fast", "there is no time manager 'fast'"),
        ("setoption name TimeManager value legacy(steepness=0)", "steepness"),
        ("setoption name TimeManager value legacy(),alphazero()", "several time managers"),
        ("setoption name Contempt value patzer=lots; go nodes 1", "'lots' is not a number of Elo"),
        ("position fen 4k3/8/8/8/8/8/8/4K3 w X - 0 1", "'X' is not a FEN's castling field"),
        ("position fen 4k3/8/8/8/8/8/8/4K3 w - e9 0 1", "'e9' is not a FEN's en passant square"),
    ],
)
def test_error_names_the_cause(command, message):
    output = uci(f"{command}; isready", "--backend=trivial")
    assert re.search(f"ERROR: .*{re.escape(message)}", output) and "readyok" in output
