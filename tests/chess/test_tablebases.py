"""Syzygy tables, against python-chess's own reading of them."""

import random
import re

import chess.engine
import chess.syzygy
import pytest
from harness import best_moves, engine, run, syzygy_tables, uci
from training import games_in

import chess


@pytest.fixture
def folder():
    return syzygy_tables()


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


def copy_with(folder, copy, name, contents):
    """The tables, with other contents for one of them."""
    copy.mkdir()
    for table in folder.iterdir():
        if table.name != name:
            (copy / table.name).symlink_to(table)
    (copy / name).write_bytes(contents)
    return copy


QUEEN_AND_ROOK = "position fen 8/8/8/4k3/2r5/8/8/KQ6 w - - 0 1; go nodes 50"


def test_sound_tables_give_no_warning(folder):
    output = uci("go nodes 1", "--backend=random", f"--syzygy-paths={folder}")
    assert "found 35 WDL and 35 DTZ" in output and "WARNING" not in output


@pytest.mark.parametrize(
    "cause, damage",
    [
        ("zeros", lambda table: table[:4096].ljust(len(table), b"\0")),
        ("zeros", lambda table: table[:-100] + bytes(100)),
        ("zeros", lambda table: table[:9000] + bytes(4096) + table[13096:]),
        ("cut short", lambda table: table[:4096]),
        ("cut short", lambda table: table[: 64 * 3000 + 16]),
        ("cut short", lambda table: b""),
        ("does not start as a table", lambda table: b"<html>".ljust(80)),
        ("header is damaged", lambda table: table[:8] + bytes(100) + table[108:]),
    ],
)
def test_damaged_table_is_named_and_the_others_serve(folder, tmp_path, cause, damage):
    copy = copy_with(folder, tmp_path / "copy", "KQvKR.rtbz", damage((folder / "KQvKR.rtbz").read_bytes()))
    output = uci(QUEEN_AND_ROOK, "--backend=random", f"--syzygy-paths={copy}")
    assert re.search(rf"WARNING: playing without the table {copy}/KQvKR.rtbz: .*{cause}", output)
    assert "found 35 WDL and 34 DTZ" in output and re.search(r" score cp \d{5} ", output)


def test_hole_in_a_large_table_is_found(folder, tmp_path):
    table = (folder / "KQvKR.rtbz").read_bytes()
    copy = copy_with(folder, tmp_path / "copy", "KQvKR.rtbz", table)
    with open(copy / "KQvKR.rtbz", "r+b") as file:
        file.seek(64 << 20)
        file.write(table)
    if (copy / "KQvKR.rtbz").stat().st_blocks * 512 > 32 << 20:
        pytest.skip("this file system has no holes")
    assert "KQvKR.rtbz: part of it is zeros" in uci(
        QUEEN_AND_ROOK, "--backend=random", f"--syzygy-paths={copy}"
    )


def test_damaged_copy_in_a_later_folder_costs_nothing(folder, tmp_path):
    (tmp_path / "KQvKR.rtbw").write_bytes(bytes(80))
    output = uci(QUEEN_AND_ROOK, "--backend=random", f"--syzygy-paths={folder}:{tmp_path}")
    assert "playing without the table" in output and re.search(r" score cp \d{5} ", output)


@pytest.mark.parametrize("name", ["KQvK.rtbw", "KQvKR.rtbw", "KPvK.rtbw"])
def test_damaged_table_is_not_reached_by_captures_or_promotions(folder, tmp_path, name):
    """Fathom would print "Corrupted table" on opening this one."""
    copy = copy_with(folder, tmp_path / "copy", name, b"x" * 80)
    chooser = random.Random(2)
    fens = [random_ending(chooser).fen() for _ in range(150)] + ["8/8/1P6/8/8/2k5/r7/4K3 b - - 0 1"]
    script = "".join(f"position fen {fen}\ngo nodes 8\nwait\n" for fen in fens)
    done = run("--backend=random", "--threads=1", "--hash=4", f"--syzygy-paths={copy}", stdin=script)
    assert "Corrupted" not in done.stderr and len(best_moves(done.stdout)) == len(fens)
    assert len(re.findall(r" score cp -?\d{5} ", done.stdout)) > 30


def test_capture_still_wins_when_the_fifty_move_draw_was_not_claimed(folder):
    output = uci("position fen 8/8/8/3k4/8/8/r7/Q3K3 w - - 100 90; go nodes 50", f"--syzygy-paths={folder}")
    assert best_moves(output) == ["a1a2"] and int(re.findall(r"score cp (\d+)", output)[-1]) > 10000
