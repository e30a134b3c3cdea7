"""`analyse`, and the positions of a PGN file for it and for `eval`."""

import json
import random
import re
import subprocess

import pytest
from games import GAMES, read_games, sample
from harness import TOWER, Host, engine, evaluate, on_terminal, run
from random_nets import write_net

import chess


def random_positions(count):
    generator, board, fens = random.Random(1), chess.Board(), []
    while len(fens) < count:
        board.push(generator.choice(list(board.legal_moves)))
        if board.is_game_over() or board.ply() > 80:
            board.reset()
        fens.append(board.fen())
    return fens


def analyse(positions, *flags, **options):
    output = run("analyse", *flags, stdin="\n".join(positions), **options).stdout
    return [json.loads(line) for line in output.splitlines()]


def test_each_position_gets_its_line_in_order():
    fens = random_positions(60)
    results = analyse(fens, "--backend=random", "--nodes=40", "--minibatch-size=4", "--threads=2")
    assert [chess.Board(result["fen"]).fen() for result in results] == fens
    for result in results:
        board, moves = chess.Board(result["fen"]), result["moves"]
        assert sorted(move["move"] for move in moves) == sorted(move.uci() for move in board.legal_moves)
        assert [result[key] for key in ("bestmove", "q", "d", "mate")] == [
            moves[0][key] for key in ("move", "q", "d", "mate")
        ]
        assert sum(move["prior"] for move in moves) == pytest.approx(1, abs=0.001)
        assert result["nodes"] == 1 + sum(move["visits"] for move in moves) and (
            result["nodes"] == 40 or result["mate"]
        )
        for move in moves:
            assert move["pv"][0] == move["move"] and (move["q"] is None) == (move["visits"] == 0)
            board.variation_san(map(chess.Move.from_uci, move["pv"]))  # It raises if one is illegal.
    assert any(len(move["pv"]) > 1 for result in results for move in result["moves"][1:])


def test_mates_finished_games_and_bad_lines():
    lines = [
        "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1",
        "nonsense",
        "startpos moves f2f3 e7e5 g2g4 d8h4",
        "7k/5Q2/6K1/8/8/8/8/8 b - - 0 1",
        "kbK5/pp6/RP6/8/8/8/8/8 b - - 0 1",
    ]
    mate, bad, mated, stalemate, lost = analyse(lines, "--backend=random", "--nodes=300", status=1)
    assert (mate["bestmove"], mate["mate"], mate["q"], len(mate["moves"][0]["pv"])) == ("a1a6", 2, 1, 3)
    assert list(bad) == ["error"] and bad["error"].startswith("line 2: ")
    assert (mated["bestmove"], mated["q"], mated["moves"], mated["game_over"]) == (None, -1, [], "checkmate")
    assert (stalemate["q"], stalemate["d"], stalemate["mate"], stalemate["game_over"]) == (
        0,
        1,
        None,
        "stalemate",
    )
    assert lost["mate"] == -1


@pytest.mark.threads
@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_a_result_does_not_depend_on_its_neighbours(precision):
    fens = random_positions(8)
    flags = [f"--weights={TOWER}", f"--backend-opts=precision={precision}", "--nodes=20"]
    together = analyse(fens, *flags, "--threads=3")
    assert analyse(fens[::-1], *flags, "--threads=1")[::-1] == together
    assert analyse(fens[5:6], *flags) == together[5:6]


def test_a_program_that_waits_for_each_answer_gets_it():
    with Host("analyse", "--backend=random", "--nodes=10") as host:
        assert '"bestmove"' in host.ask("startpos", "fen")
        assert "line 2" in host.ask("nonsense", "error")
        assert '"bestmove"' in host.ask("startpos moves e2e4", "fen")


@pytest.mark.parametrize("mode, flags", [("eval", []), ("analyse", ["--nodes=3"])])
def test_pgn_gives_every_position_with_its_history(mode, flags):
    flags = [mode, *flags, "--backend=random", "--chess960"]
    text = sample("lichess") + sample("chessbase") + sample("tcec")
    results = [json.loads(line) for line in run(*flags, "--pgn=-", stdin=text).stdout.splitlines()]
    places, lines = [], []
    for number, game in enumerate(read_games(text), 1):
        board = chess.Board(game.board().fen(), chess960=True)
        start, moves = board.fen(), []
        for ply, node in enumerate([game, *game.mainline()]):
            played = board.uci(board.parse_san(node.next().san())) if node.next() else None
            places.append([number, ply, played, board.board_fen()])
            lines.append(f"fen {start} moves {' '.join(moves)}")
            if played:
                moves.append(played)
                board.push_uci(played)
    assert [
        [*(r.pop(key) for key in ("game", "ply", "played")), r["fen"].split()[0]] for r in results
    ] == places
    by_line = [json.loads(line) for line in run(*flags, stdin="\n".join(lines)).stdout.splitlines()]
    assert results == [{"fen": result["fen"], **other} for result, other in zip(results, by_line)]
    assert results[-1]["game_over"] == "repetition"


def test_a_bad_game_gives_one_line():
    results = evaluate(["1. e4 (1. e5) *", "1. e5 *", "1. d4 *"], "--backend=random", "--pgn=-", status=1)
    assert [result["game"] for result in results] == [1, 1, 2, 3, 3]
    assert results[2] == {"game": 2, "error": "line 2: 'e5' is not a legal move"}


@pytest.mark.parametrize("source", [[], [f"--pgn={GAMES / 'lichess.pgn'}"]])
def test_it_goes_on_from_wherever_the_output_ends(source, tmp_path):
    output = tmp_path / "out.jsonl"
    lines = "\n".join([*random_positions(20), "nonsense", *random_positions(20)])

    def resume(status=0 if source else 1):
        flags = ["--backend=random", "--nodes=10", "--minibatch-size=2", f"--output={output}", *source]
        return run("analyse", *flags, stdin=lines, status=status).stderr

    resume()
    whole = output.read_bytes()
    for cut in (5, whole.index(b"\n"), whole.index(b"\n") + 1, len(whole) * 3 // 4, len(whole) - 1):
        output.write_bytes(whole[:cut])
        left = whole[cut:].count(b"\n")
        assert f"{left} positions, " in resume() and output.read_bytes() == whole
    assert "has all the results already" in resume()
    for other in (b"my notes", b"\n", whole[whole.index(b"\n") + 1 :], whole + whole):
        output.write_bytes(other)
        assert "name another --output" in resume(1) and output.read_bytes() == other


@pytest.mark.long
def test_only_a_long_job_waits_for_a_gpus_race(machine, tmp_path):
    sizes = {"layers": 1, "width": 16, "heads": 1, "ffn": 32, "smolgen": 8, "head_width": 2, "hidden": 16}
    gpu = machine.flags("cuda-auto", "race=true,min_batch=8,max_batch=8,int8=false,own_int8=false")
    flags = [write_net(tmp_path, "tiny", **sizes), *gpu, "--nodes=600000", "--hash=2"]
    mated = "startpos moves f2f3 e7e5 g2g4 d8h4\n"  # So its visits are asked for, and never made.
    assert "one_pass" not in run("analyse", *flags, stdin=mated).stderr
    done = run("analyse", *flags, stdin=mated * 3)
    assert "one_pass" in done.stderr and done.stdout.count("checkmate") == 3


def test_games_in_place_of_positions_get_advice():
    assert "--pgn" in run("analyse", GAMES / "tcec.pgn", status=1).stderr
    assert "--pgn" in analyse([sample("tcec")], "--backend=random", status=1)[0]["error"]


def test_a_terminal_gets_the_time_left(tmp_path):
    (tmp_path / "fens").write_text("\n".join(random_positions(40)))
    flags = ["--backend=random", "--backend-opts=delay=10", "--minibatch-size=4", "--threads=1", "--nodes=4"]
    with (tmp_path / "fens").open() as fens:
        assert re.search(
            r"\rposition \d+: \d+% done, 0:00:\d\d left", on_terminal("analyse", *flags, stdin=fens)
        )


@pytest.mark.unsanitized
def test_small_searches_fill_a_gpus_batches():
    flags = ["--backend=simulated-gpu", "--backend-opts=backend=random,position_ms=0.001", "--nodes=100"]
    report = run("analyse", *flags, stdin="\n".join(random_positions(1000))).stderr
    assert float(re.search(r"which is ([\d.]+)% of its batch size", report)[1]) >= 90


@pytest.mark.long
def test_memory_does_not_grow_with_the_input(tmp_path):
    def peak(count):
        (tmp_path / "games.pgn").write_text(sample("tcec") * (count // 13))
        flags = ["--backend=trivial", "--nodes=1", "--threads=1", f"--pgn={tmp_path / 'games.pgn'}"]
        process = subprocess.Popen([engine(), "analyse", *flags], stdout=subprocess.PIPE)
        for _ in range(count - 500):  # It cannot end, with the rest of its output unread.
            process.stdout.readline()
        with process, open(f"/proc/{process.pid}/status") as status:
            kilobytes = int(re.search(r"VmHWM:\s+(\d+)", status.read())[1])
            process.kill()
        return kilobytes

    assert peak(50_000) < 1.1 * peak(5000)
