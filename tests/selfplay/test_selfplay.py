"""Self-play's rules, lines and records."""

import gzip
import io
import os
import pty
import re
import subprocess

import chess.pgn
import harness
import numpy as np
import pytest
from harness import NETS, TOWER, evaluate, run, shared
from training import check_game, games_in, index_of

SERVER_FLAGS = """--cpuct=1.32 --cpuct-at-root=1.9 --root-has-own-cpuct-params=true --resign-percentage=4.0
--resign-playthrough=20 --resign-wdlstyle=true --temperature=0.8 --temp-endgame=0.30 --temp-cutoff-move=60
--temp-visit-offset=-0.8 --fpu-strategy=reduction --fpu-value=0.23 --fpu-strategy-at-root=absolute
--fpu-value-at-root=1.0 --minimum-kldgain-per-node=0.000040 --policy-softmax-temp=1.4 --noise-epsilon=0.1
--noise-alpha=0.12 --sticky-endgames=true --openings-mode=shuffled --moves-left-max-effect=0.2
--task-workers=0 --black.minimum-kldgain-per-node=0.0001 --max-collision-events=32 --cache-history-length=0"""


def play(*flags, backend="trivial"):
    return run("selfplay", f"--backend={backend}", "--training=true", "--seed=1", *flags).stdout


def book_flag(tmp_path, text):
    (tmp_path / "book").write_bytes(text if isinstance(text, bytes) else text.encode())
    return f"--openings-pgn={tmp_path / 'book'}"


def openings(tmp_path, text, *flags):
    games = games_in(
        play(
            "--visits=1",
            "--games=-2",
            "--parallelism=1",
            "--resign-percentage=100",
            book_flag(tmp_path, text),
            *flags,
        )
    )
    return [(game.fen, " ".join(game.moves[: game.book])) for game in games]


@pytest.mark.threads
def test_records_pass_the_rescorers_checks():
    output = play("--visits=24", "--games=10", "--workers=3")
    games = games_in(output)
    assert len(games) >= 8 and all((check_game(game)["visits"] == 24).all() for game in games)
    assert len({(game.id % 2, game.player1) for game in games}) == 2
    wins = sum(game.result == f"{game.player1}won" for game in games)
    assert re.fullmatch(
        rf"tournamentstatus final P1: \+{wins} -\d+ =\d+ .*P1-B: .* npm 24.000000 nodes \d+ moves \d+",
        output.splitlines()[-1],
    )


@pytest.mark.parametrize("net", ["se-input5", "attn-pemap-plain"])
def test_records_hold_the_nets_raw_output_in_format_1(net, tmp_path):
    flags = [f"--weights={NETS / net}.pb.gz", "--backend-opts=precision=fp32"]
    book = book_flag(tmp_path, "4k3/1P5p/8/8/8/8/1p5P/R3K3 w Q - 0 190")
    games = games_in(
        play(
            "--visits=12",
            "--games=8",
            "--resign-percentage=30",
            "--policy-softmax-temp=2",
            book,
            *flags,
            backend="cpu",
        )
    )
    game = next(game for game in games if game.file)
    record = check_game(game)[0]
    [net_output] = evaluate([game.fen], *flags, "--history-fill=no", "--policy-softmax-temp=1", "--chess960")
    assert (record["orig_q"], record["orig_d"]) == pytest.approx((net_output["q"], net_output["d"]), abs=1e-6)
    board = game.board(0)
    pairs = [
        (record["probabilities"][index_of(board, board.parse_uci(move))], p)
        for move, p in net_output["policy"].items()
    ]
    assert record["kld"] == pytest.approx(
        sum(share * np.log(share / p) for share, p in pairs if share), abs=1e-4
    )


def test_leelas_own_games_encode_the_same():
    files = sorted(shared("third-party/training").glob("*.gz"))
    outputs = [run(file, program=harness.BUILD / "tests/selfplay/replay_records").stdout for file in files]
    assert files and outputs == [
        f"{len(gzip.decompress(file.read_bytes())) // 8356} records agree\n" for file in files
    ]


def test_flags_of_a_real_training_run(tmp_path):
    book = book_flag(tmp_path, '[FEN "rkrbbnnq/pppppppp/8/8/8/8/PPPPPPPP/RKRBBNNQ w CAca -"]\n\n*\n')
    games = games_in(play("--visits=60", "--games=4", book, *SERVER_FLAGS.split()))
    assert games and all(
        game.fen.endswith("RKRBBNNQ w KQkq - 0 1") and len(check_game(game)) for game in games
    )


def test_kld_stop_ends_searches_early():
    [game] = games_in(
        play("--visits=100000", "--games=1", "--minimum-kldgain-per-node=0.001", "--resign-percentage=20")
    )
    assert 200 < game.records()["visits"].min() <= game.records()["visits"].max() < 5000


def test_scopes_from_the_narrowest():
    flags = [
        "--player2.black.visits=5",
        "--white.visits=6",
        "--player1.visits=7",
        "--player2.visits=8",
        "--visits=9",
    ]
    games = games_in(play(*flags, "--games=4", "--resign-percentage=10"))
    assert {(game.player1, *game.records()["visits"][:2]) for game in games} == {
        ("white", 6, 5),
        ("black", 6, 7),
    }


def test_match_of_two_backends_and_its_summary(tmp_path):
    output = play(
        "--player2.backend=random",
        "--visits=60",
        "--temperature=0",
        "--games=6",
        "--no-share-trees",
        f"--tournament-results-file={tmp_path}/score",
    )
    wins = int(re.search(r"final P1: \+(\d+) -0 ", output)[1])
    as_white, as_black = re.findall(r'Results "(\d+) (\d+) \d+"', (tmp_path / "score").read_text())
    assert wins >= 3 and int(as_white[0]) + int(as_black[1]) == wins


def test_tree_is_kept_only_on_request():
    def playouts_for_each_move(*flags):
        return float(re.search(r"final.* npm (\S+)", play("--games=2", "--resign-percentage=10", *flags))[1])

    assert (
        playouts_for_each_move("--visits=50") == 50 == playouts_for_each_move("--playouts=50", "--reuse-tree")
    )
    assert playouts_for_each_move("--visits=50", "--reuse-tree") < 48


def test_mate_gets_the_visits(tmp_path):
    [game] = games_in(
        play(
            "--visits=300",
            "--games=1",
            "--temperature=0",
            book_flag(tmp_path, "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"),
        )
    )
    [record] = check_game(game)
    assert game.moves == ["a1a8"] and record["probabilities"].max() > 0.5 and record["visits"] == 300
    assert (record["best_q"], record["best_m"], record["marks"]) == (1, 1, 8)


def test_resigning_and_playing_through():
    resigned = games_in(
        play("--visits=20", "--games=4", "--resign-percentage=20", "--resign-earliest-move=15")
    )
    assert all(len(game.moves) >= 27 or game.board().is_game_over() for game in resigned)
    assert any(check_game(game)["marks"][0] & 32 for game in resigned)
    output = play("--visits=20", "--games=4", "--resign-percentage=20", "--resign-playthrough=100")
    thresholds = re.findall(r"^resign_report fp_threshold (\S+)\ngameready", output, re.M)
    for threshold, game in zip(thresholds, games_in(output), strict=True):
        records = check_game(game)
        assert not records["marks"][0] & 32
        assert float(threshold) == pytest.approx(
            (1 + records["best_q"][records["result_q"] >= 0].min()) / 2, abs=1e-5
        )


def test_rarely_visited_moves_are_discarded_and_become_openings():
    flags = [
        "--visits=40",
        "--games=6",
        "--parallelism=1",
        "--minimum-allowed-visits=8",
        "--discarded-start-chance=100",
    ]
    games = games_in(play(*flags, "--resign-percentage=10"))
    assert all(game.book > 0 for game in games[1:]) and len(games) > 3
    for record in games[0].records():
        shares = record["probabilities"]
        assert shares[record["played"]] * 39 > 7.9 or shares[record["played"]] == shares.max()


def test_game_that_reaches_ply_450_is_dropped(tmp_path):
    assert (
        games_in(play("--visits=2", "--games=2", book_flag(tmp_path, chess.STARTING_FEN[:-1] + "225"))) == []
    )


def test_seed_repeats_games_and_no_seed_never_does():
    def games(*flags):
        output = run(
            "selfplay", "--backend=trivial", "--visits=8", "--games=4", "--resign-percentage=20", *flags
        ).stdout
        return {tuple(game.moves) for game in games_in(output)}

    assert games("--seed=5", "--workers=2") == games("--seed=5", "--parallelism=1")
    assert not games() & games()


CLEAN = (
    '[Event "a"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O *\n\n[Event "b"]\n\n1. d4 d5 2. c4 dxc4 1/2-1/2\n'
)
SAVED = (
    '\ufeff[Event "The "open""]\r\n[Site "Köln"]\r\n{Intro [%clk 1:00] (}\r\n'
    "1.e4!? $14 e5 (1...c5 {)} 2.Nf3 (2.c3))\r\n"
    "2.Ng1-f3 ; rest (\r\n2...Nc6 +- 3.Bc4\u00a0Bc5 ± 4.0-0\r\n%escape\r\n"
    '[Event "b"]\r\n1. d4 d5 2. c4 2... dc4?? ½-½ {end}'
)


@pytest.mark.parametrize(
    "text", [CLEAN, SAVED, gzip.compress(SAVED.encode())], ids=["clean", "saved", "gzip"]
)
def test_pgn_book(tmp_path, text):
    assert [moves for _, moves in openings(tmp_path, text)] == [
        "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 e1h1",
        "d2d4 d7d5 c2c4 d5c4",
    ]


def test_epd_book_and_mirrored_openings(tmp_path):
    fens = ["4k3/8/8/8/8/8/4P3/4K3 b - - 3 9", "1r2k1rr/8/8/8/8/8/8/1R2K1RR w Gq - 0 1"]
    text = "\ufeff4k3/8/8/8/8/8/4P3/4K3 b - - hmvc 3; fmvn 9;\r\n\r\n1r2k1rr/8/8/8/8/8/8/1R2K1RR w Gb -"
    assert [fen for fen, _ in openings(tmp_path, text, "--mirror-openings")] == [
        fens[0],
        fens[0],
        fens[1],
        fens[1],
    ]


def test_book_orders_and_leaving_early(tmp_path):
    text = "".join(f"1. {file}3 h6 2. Nf3 *\n" for file in "abcdegh")
    in_order, shuffled = (
        openings(tmp_path, text, f"--openings-mode={mode}") for mode in ("sequential", "shuffled")
    )
    assert sorted(shuffled) == in_order != shuffled
    assert len(set(openings(tmp_path, text, "--openings-mode=random"))) < 7
    assert {len(moves.split()) for _, moves in openings(tmp_path, text * 6, "--opening-stop-prob=0.01")} == {
        0,
        1,
        2,
        3,
    }


@pytest.mark.parametrize(
    "text, message",
    [
        ("1. e4 e5\n2. Ke3 *", "line 2: 'Ke3' is not a legal move"),
        ("1. d4 d5 2. Nf3 Nf6 3. Nd2 *", "'Nd2' could be several moves"),
        ("1. e4 -- 2. d4 *", "'--' is not a legal move"),
        ("\n1. e4 { e5\n*", "line 2: a comment is not closed"),
        ('1. e4 (1. d4\n\n[Event "b"]\n1. c4 *', "line 1: a variation is not closed"),
        ('[FEN "8/8 w"]\n*', "line 1"),
        ("", "no opening"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cut short"),
    ],
)
def test_bad_book(tmp_path, text, message):
    assert message in run("selfplay", "--visits=1", "--games=1", book_flag(tmp_path, text), status=1).stderr


def test_pgn_output_is_read_by_python_chess_and_by_us(tmp_path):
    odd = tmp_path / 'a "net\\'
    odd.write_bytes(TOWER.read_bytes())
    book = book_flag(tmp_path, f"{chess.STARTING_FEN}\nrkr5/pppppppp/8/8/8/8/PPPPPPPP/RKR5 b CAca - 0 7")
    flags = ["--visits=2", "--games=12", "--parallelism=1", f"--pgn={tmp_path}/out", f"--weights={odd}"]
    games = games_in(play(*flags, book, backend="random"))
    text = (tmp_path / "out").read_text()
    stream = io.StringIO(text)
    for game in games:
        written = chess.pgn.read_game(stream)
        assert not written.errors and written.end().board().fen() == game.board().fen()
    assert len(games) > 5 and 'a \\"net\\\\"]' in text
    assert openings(tmp_path, text) == [(game.fen, " ".join(game.moves)) for game in games]


def test_thinking_lines_and_limit_by_time():
    output = play(
        "--movetime=1", "--games=1", "--resign-percentage=30", "--move-thinking", "--verbose-thinking"
    )
    assert re.search(
        r"\ninfo player 2 gameid 0 side black depth .* pv \w+.*\nbestmove \w+ player 2 gameid 0 side black\n",
        output,
    )


def test_policy_mode_plays_the_first_choice():
    policy = evaluate(["startpos"], "--backend=trivial", "--history-fill=no")[0]["policy"]
    [game] = games_in(play("--policy-mode-size=4", "--games=1", "--resign-percentage=45"))
    assert policy[game.moves[0]] == max(policy.values())


def test_progress_shows_on_a_terminal_only():
    flags = ["selfplay", "--backend=random", "--backend-opts=delay=20", "--visits=2"]
    ours, theirs = pty.openpty()
    with subprocess.Popen([harness.engine(), *flags], stdout=subprocess.DEVNULL, stderr=theirs) as process:
        shown = b""
        while not shown.strip():  # A game that ends first clears the line.
            shown += os.read(ours, 1000)
        process.kill()
    assert b"games an hour" in shown
    assert run("selfplay", "--backend=trivial", "--visits=200", "--games=2").stderr == ""
