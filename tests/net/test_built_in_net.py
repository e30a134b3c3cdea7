"""The net that plays when there is no other, and weaker play."""

import chess.engine
import pytest
from harness import ROOT, TOWER, best_moves, engine, evaluate, last_nodes, run, uci

import chess

FILE = ROOT / "src" / "net" / "built_in.pb.gz"


def test_it_is_the_file_in_the_tree():
    assert FILE.stat().st_size <= 2_000_000
    assert evaluate(["startpos"]) == evaluate(["startpos"], f"--weights={FILE}")


def test_engine_says_once_how_to_get_a_stronger_one():
    output = uci(
        "go nodes 9; ucinewgame; setoption name Backend value cpu; go nodes 9", "-o", "precision=fp32"
    )
    assert output.count("loaded <built in>") == 2 and output.count("leeward nets get") == 1


def test_it_can_be_chosen_over_a_net_that_would_be_found(tmp_path):
    (tmp_path / "xdg_data_home" / "lc0").mkdir(parents=True)
    found = tmp_path / "xdg_data_home" / "lc0" / "net"
    found.write_bytes((TOWER.parent / "attn-pedense-enc-mixed.pb.gz").read_bytes())
    assert str(found) in run("eval").stderr
    remarks = run("eval", "--weights=<built in>").stderr
    assert "loaded <built in>" in remarks and "nets get" not in remarks


def test_it_knows_material():
    ahead, level, behind = evaluate(
        [chess.STARTING_FEN.replace("q", "1", 1), "startpos", chess.STARTING_FEN.replace("Q", "1", 1)]
    )
    assert ahead["q"] > 0.7 and abs(level["q"]) < 0.25 and behind["q"] < -0.7


@pytest.mark.unsanitized
@pytest.mark.parametrize("fen", ["8/8/8/4k3/8/8/8/KQ6 w - - 0 1", "kr6/8/8/8/3K4/8/8/8 b - - 0 1"])
def test_it_mates_a_bare_king(fen):
    board = chess.Board(fen)
    with chess.engine.SimpleEngine.popen_uci([engine(), "--threads=1"], timeout=120) as player:
        while not board.is_game_over(claim_draw=True):
            board.push(player.play(board, chess.engine.Limit(nodes=2000)).move)
    assert board.is_checkmate()


def limited(elo, commands):
    return uci(
        f"setoption name UCI_LimitStrength value true; setoption name UCI_Elo value {elo}; {commands}",
        "--backend=trivial",
    )


def test_higher_elo_searches_more():
    counts = [last_nodes(limited(elo, "go movetime 100000")) for elo in range(1000, 2001, 100)]
    assert counts == sorted(counts) and counts[0] == 1 and counts[-1] > 100
    assert last_nodes(limited(2000, "go nodes 7")) == 7


def test_lowest_elo_varies_its_moves():
    assert len(set(best_moves(limited(1000, "go;" * 40)))) > 3


def test_elo_needs_its_switch_and_leaves_analysis_alone():
    assert last_nodes(uci("go nodes 500", "--backend=trivial", "--elo=1000")) == 500
    flags = ["--backend=trivial", "--elo=1000", "--limit-strength"]
    with (
        chess.engine.SimpleEngine.popen_uci([engine(), *flags], timeout=120) as player,
        player.analysis(chess.Board()) as analysis,
    ):
        assert any(info.get("nodes", 0) > 500 for info in analysis)
