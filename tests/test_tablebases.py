"""Syzygy tables, against python-chess's own reading of them."""

import random
import re

import chess.engine
import chess.syzygy
import pytest
from harness import best_moves, engine, run, shared, uci
from training import games_in

import chess


@pytest.fixture
def folder():
    found = shared("third-party/syzygy")
    if "no tablebases" in uci("position startpos; isready", f"--syzygy-paths={found}"):
        pytest.skip("built without Fathom")
    return found


def random_ending(chooser):
    while True:
        board = chess.Board(None)
        men = ["K", "k", *chooser.choices("QRBNPPqrbnpp", k=2)]
        board.set_piece_map(dict(zip(chooser.sample(range(64), 4), map(chess.Piece.from_symbol, men))))
        board.turn = chooser.random() < 0.5
        if board.is_valid() and not board.is_game_over():
            return board


def test_every_root_move_has_the_tables_score(folder):
    chooser = random.Random(1)
    with (
        chess.syzygy.open_tablebase(folder) as tables,
        chess.engine.SimpleEngine.popen_uci([engine(), "--backend=random"], timeout=120) as player,
    ):
        player.configure({"SyzygyPath": str(folder), "Hash": 4})
        for board in [random_ending(chooser) for _ in range(60)]:
            found, expected = [], []
            for line in player.analyse(board, chess.engine.Limit(nodes=30), multipv=200):
                score = line["score"].relative.score(mate_score=50000)
                found.append(0 if score == 0 else score // abs(score) if abs(score) >= 10000 else None)
                board.push(line["pv"][0])
                expected.append(-int(tables.probe_wdl(board) / 2))
                board.pop()
            assert found == expected == sorted(expected, reverse=True), board.fen()
            assert len(found) == board.legal_moves.count()


@pytest.mark.threads
def test_bishop_and_knight_mate_with_no_idea_but_the_tables(folder, tmp_path):
    (tmp_path / "book").write_text("8/8/8/4k3/8/8/8/KBN5 w - - 0 1")
    flags = ["--backend=random", "--visits=8", "--games=6", "--workers=3", f"--openings-pgn={tmp_path}/book"]
    games = games_in(run("selfplay", *flags, f"--syzygy-paths={folder}").stdout)
    assert len(games) == 6 and all(game.board().is_checkmate() for game in games)


def test_fifty_move_rule_turns_a_win_into_a_draw(folder):
    output = uci(
        "position fen 8/8/8/4k3/8/8/8/KBN5 w - - 70 90; go nodes 50",
        "--backend=random",
        f"--syzygy-paths={folder}",
    )
    assert " score cp 0 " in output.splitlines()[-2]


@pytest.mark.threads
def test_search_finds_the_capture_into_a_won_table(folder):
    position = "position fen 6k1/p7/8/8/8/8/1q6/1R2K3 w - - 3 9"
    output = uci(f"{position}; go nodes 2000", "--backend=random", "--threads=3", f"--syzygy-paths={folder}")
    assert best_moves(output) == ["b1b2"] and re.search(r" score cp 19\d\d\d .* tbhits [1-9]", output)


def test_without_dtz_tables_and_in_odd_folders(folder, tmp_path):
    odd = tmp_path / "a [b]" / "wdl"
    odd.mkdir(parents=True)
    for table in folder.glob("*.rtbw"):
        (odd / table.name).symlink_to(table)
    output = uci(
        "position fen 8/8/8/4k3/8/8/8/KBN5 w - - 0 1; go nodes 50",
        "--backend=random",
        f"--syzygy-paths=/none:{odd.parent}",
    )
    assert re.search(
        r"found \d+ WDL and 0 DTZ Syzygy tables, for up to 4 men\n.* score cp \d{5} ", output, re.S
    )
    assert "WARNING: no Syzygy tables" in uci("go nodes 1", "--backend=random", "--syzygy-paths=/none")
