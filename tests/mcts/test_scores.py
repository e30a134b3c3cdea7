"""The scales of the printed score, and what contempt does to it."""

import math
import re
import struct
import zlib

import pytest
from harness import uci

A_PAWN_UP = "position fen rnbqkbnr/ppp1pppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
DRAW_SCORE = -0.5


def score(*options, position=A_PAWN_UP, nodes=20):
    """The last line's centipawns, and its chances of a win, a draw and a loss."""
    settings = "".join(f"setoption name {option.replace('=', ' value ', 1)};" for option in options)
    flags = ["--weights=<built in>", "--threads=1", "--backend-opts=precision=fp32", "--show-wdl"]
    output = uci(f"{settings}{position}; go nodes {nodes}", *flags)
    assert "ERROR" not in output
    centipawns, *chances = re.findall(r"score cp (-?\d+) wdl (\d+) (\d+) (\d+)", output)[-1]
    return int(centipawns), *(int(chance) / 1000 for chance in chances)


@pytest.mark.parametrize(
    "scale, formula",
    [
        ("centipawn", lambda v, q: 90 * math.tan(1.5637541897 * v)),
        ("centipawn_with_drawscore", lambda v, q: 90 * math.tan(1.5637541897 * q)),
        ("centipawn_2019", lambda v, q: 295 * v / (1 - 0.976953126 * v**14)),
        ("centipawn_2018", lambda v, q: 290.680623072 * math.tan(1.548090806 * v)),
        ("win_percentage", lambda v, q: 5000 * v + 5000),
        ("Q", lambda v, q: 10000 * q),
        ("W-L", lambda v, q: 10000 * v),
    ],
)
def test_score_type_agrees_with_the_chances(scale, formula):
    centipawns, win, draw, loss = score(f"ScoreType={scale}", f"DrawScore={DRAW_SCORE}")
    assert min(win - loss, draw) > 0.1  # Or the scales would hardly differ.
    low, high = (formula(win - loss + e, win - loss + DRAW_SCORE * draw + e) for e in (-0.002, 0.002))
    assert low - 1 <= centipawns <= high + 1


def test_stronger_players_draw_more():
    draws = [score(f"WDLCalibrationElo={elo}", position="position startpos")[2] for elo in (1200, 2400, 3600)]
    assert draws[0] + 0.05 < draws[1] < draws[2] - 0.05


@pytest.mark.parametrize("elo", [0, 2400])
def test_lead_over_the_named_opponent_raises_the_score(elo):
    def against(opponent):
        options = ["Contempt=0, patzer=200, master=-200", "WDLEvalObjectivity=0", f"WDLCalibrationElo={elo}"]
        return score(*options, f"UCI_Opponent=none none human {opponent}", nodes=1)[0]

    assert against("The Master") < against("Nobody") < against("A Patzer")


def test_sharp_score_does_not_pass_for_a_proof(tmp_path):
    """With hardly any draws, WDL_mu has no bound. A graph file gives each position such a score."""
    flags = ["--backend=random", f"--graph-file={tmp_path}/graph", "--score-type=WDL_mu"]
    uci("go nodes 2 searchmoves e2e4; setoption name SaveGraph", *flags)
    data = bytearray((tmp_path / "graph").read_bytes()[:-4])
    at = 72
    while at < len(data):
        struct.pack_into("<2f", data, at + 12, -0.5, 0.0005)
        moves, edges = struct.unpack_from("<HH", data, at + 24)
        at += 32 + moves + 40 * edges
    (tmp_path / "graph").write_bytes(data + struct.pack("<I", zlib.crc32(data)))
    assert " score cp 12800 " in uci("setoption name LoadGraph; go nodes 2 searchmoves e2e4", *flags)
