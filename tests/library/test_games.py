"""Engine.review() and Engine.analyse(), against the modes of the same names."""

import gzip
import io
import json
import threading

import chess.pgn
import pytest
from harness import TOWER, run

pytestmark = pytest.mark.unsanitized

SCHOLAR = '[White "Müller"]\n[Black "<b>"]\n\n1. e4 e5 2. Bc4 {Hm.} Nc6 3. Qh5 Nf6 (3... g6) 4. Qxf7# 1-0\n\n'
BAD = '[White "Bad"]\n\n1. e4 e4 *\n\n'
CASTLING = '[Variant "Chess960"]\n[FEN "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"]\n\n1. O-O O-O-O *\n\n'
GAMES = SCHOLAR + BAD + CASTLING
FLAGS = ["--threads=1", "--backend-opts=precision=fp32"]


@pytest.fixture
def engine(leeward):
    with leeward.Engine(threads=1, backend_opts="precision=fp32") as opened:
        yield opened


def test_a_review_is_that_of_the_mode(leeward, engine, tmp_path, caplog):
    reviews = list(engine.review(GAMES, nodes=100, human=TOWER))
    page = tmp_path / "page.html"
    printed = run(
        "review", *FLAGS, "--nodes=100", f"--human={TOWER}", f"--html={page}", stdin=GAMES, status=1
    )
    assert "".join(review.pgn for review in reviews) == printed.stdout
    assert leeward.review_page(reviews) == page.read_text()

    scholar, bad, castling = reviews
    assert [verdict.san for verdict in scholar.moves] == ["e4", "e5", "Bc4", "Nc6", "Qh5", "Nf6", "Qxf7#"]
    blunder = scholar.moves[5]
    assert (blunder.move, blunder.grade, blunder.mate, blunder.q) == ("g8f6", "blunder", -1, -1)
    assert blunder.drop == pytest.approx(50 * (blunder.alternative.q + 1), abs=1e-3) and blunder.drop > 15
    assert 0 < blunder.human_played < 1 and 0 < blunder.human_alternative < 1
    assert scholar.white_accuracy > scholar.black_accuracy and scholar.error is None
    assert bad.game == 2 and "line 8" in bad.error and bad.error in caplog.text and bad.moves == []
    assert [verdict.move for verdict in castling.moves] == ["e1g1", "e8c8"]


def test_an_analysis_is_that_of_the_mode(engine):
    printed = run("analyse", *FLAGS, "--nodes=30", "--pgn=-", stdin=SCHOLAR + BAD + SCHOLAR, status=1).stdout
    rows = [row for row in map(json.loads, printed.splitlines()) if "error" not in row]
    ours = list(engine.analyse(SCHOLAR + BAD + SCHOLAR, nodes=30))
    assert len(ours) == len(rows) == 16
    for found, row in zip(ours, rows):
        result = found.result
        assert (found.game, found.ply, found.played) == (row["game"], row["ply"], row["played"])
        assert (result.bestmove, result.mate) == (row["bestmove"], row["mate"])
        assert result.q == pytest.approx(row["q"], abs=1e-5)
        assert [(m.move, m.visits, m.pv) for m in result.moves] == [
            (m["move"], m["visits"], m["pv"]) for m in row["moves"]
        ]


def test_castling_is_written_as_the_option_says(engine):
    for chess960, castling in [(False, "e1g1"), (True, "e1h1")]:
        engine.search(chess.Board(chess960=True), nodes=1)
        engine.set(chess960=chess960)
        first = next(engine.analyse(CASTLING, nodes=5))
        assert first.played == castling and castling in {move.move for move in first.result.moves}
        assert next(engine.review(CASTLING, nodes=5)).moves[0].move == castling


def test_games_come_in_many_forms(leeward, engine, tmp_path):
    saved, packed = tmp_path / "Партии.PGN", tmp_path / "games.gz"
    saved.write_bytes(SCHOLAR.replace("\n", "\r\n").encode("latin-1"))
    packed.write_bytes(gzip.compress(SCHOLAR.encode("utf-8-sig")))
    game = chess.pgn.read_game(io.StringIO(SCHOLAR))
    for source in [
        SCHOLAR,
        saved,
        str(saved),
        packed,
        io.BytesIO(saved.read_bytes()),
        io.StringIO(SCHOLAR),
        game,
    ]:
        (review,) = engine.review(source, nodes=10)
        assert (
            '[White "Müller"]' in review.pgn
            and len(review.moves) == 7
            and review.moves[0].human_played is None
        )
    out = engine.evaluate(found.position for found in engine.analyse(saved, nodes=1))
    assert list(out.q) == list(engine.evaluate([game.board(), *(node.board() for node in game.mainline())]).q)


def test_bad_arguments(leeward, engine):
    with pytest.raises(leeward.Error, match="absent.pgn"):
        next(engine.review("absent.pgn"))
    with pytest.raises(leeward.Error, match="human net"):
        next(engine.review(SCHOLAR, human="absent"))
    with pytest.raises(ValueError, match="not both"):
        engine.review(SCHOLAR, nodes=5, movetime=5)
    with pytest.raises(ValueError, match="no game"):
        next(engine.analyse("\n", nodes=1))
    with pytest.raises(TypeError, match="not Board; search"):
        engine.analyse(chess.Board(), nodes=1)
    with pytest.raises(leeward.Error, match="UTF-16"):
        next(engine.review(io.BytesIO(SCHOLAR.encode("utf-16"))))


def test_a_review_can_be_stopped_and_leaves_the_engines_graph_alone(leeward, engine):
    engine.search("startpos", nodes=50)
    threading.Timer(0.2, engine.stop).start()
    with pytest.raises(leeward.Stopped):
        list(engine.review(SCHOLAR, nodes=10**8))
    reviews = engine.review(SCHOLAR * 2, nodes=5)
    next(reviews)
    engine.stop()
    with pytest.raises(leeward.Stopped):
        next(reviews)
    assert engine.search("startpos", nodes=50).evaluations == 1
