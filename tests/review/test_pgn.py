"""The games that `review` reads, and what it keeps of them."""

import gzip
import re

import pytest
from games import EXPORTS, GAMES, LASKER, QUICK, read_games, remark, review, sample
from harness import run

SHORT = '[Event "Short"]\n\n1. d4 d5 *\n\n'


def words_of(comments):
    """A review replaces the evaluations of the main line."""
    return re.sub(r"\[%eval .*?\]", "", " ".join(comments)).split()


def assert_holds(kept, original):
    assert kept.move == original.move and kept.nags >= original.nags
    assert words_of(comment for comment in kept.comments if "[%wdl" not in comment) == words_of(
        original.comments
    )
    assert getattr(kept, "starting_comments", []) == getattr(original, "starting_comments", [])
    assert kept.clock() == original.clock() and len(kept.variations) >= len(original.variations)
    for pair in zip(kept.variations, original.variations):
        assert_holds(*pair)


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_loses_nothing(name):
    originals = read_games(sample(name))
    games = read_games(run("review", GAMES / f"{name}.pgn", *QUICK).stdout)
    assert len(games) == len(originals) > 0
    for game, original in zip(games, originals):
        assert dict(original.headers).items() <= dict(game.headers).items()
        assert_holds(game, original)
        for node in game.mainline():
            assert " ".join(node.comments).count("[%eval") == (not node.board().is_checkmate())
            assert len(node.nags & {1, 2, 3, 4, 5, 6}) <= 1


@pytest.mark.parametrize("name", EXPORTS)
def test_a_second_review_replaces_the_first(name):
    other = review(sample(name), *QUICK, "--backend-opts=seed=1")
    once = review(sample(name))
    assert other != once and " was best." in other
    assert review(other) == once and review(once) == once


def test_a_review_of_format_1_is_replaced_too():
    assert review(sample("reviewed-1")) == review(LASKER.read_text())


def test_what_the_user_adds_to_a_review_is_kept():
    text = review(LASKER.read_text())
    (game,) = read_games(text)
    marked = [node for node in game.mainline() if len(node.parent.variations) > 1]
    marked[0].parent.variations[1].comments = ["worth a look"]
    marked[1].comments = [f"I saw that. {remark(marked[1]).replace(' ', chr(10))} Honestly."]
    (again,) = read_games(review(str(game), *QUICK, "--backend-opts=seed=1"))
    nodes = {node.ply(): node for node in again.mainline()}
    assert nodes[marked[0].ply()].parent.variations[1].comments == ["worth a look"]
    assert nodes[marked[1].ply()].comments[0] == "I saw that. Honestly." and remark(nodes[marked[1].ply()])


def movetext(text):
    """Of the review, without what that has added."""
    output = review(text, "--backend=random", "--backend-opts=uniform=true", "--nodes=1")
    return " ".join(re.sub(r"^\[.*|\{[^}]*\[%wdl[^}]*\}|\d+\.\.\. ", "", output, flags=re.M).split())


@pytest.mark.parametrize(
    "typed, standard",
    [
        ("1.e2-e4 e5 2.♘f3 nc6 ½–½", "1. e4 e5 2. Nf3 Nc6 1/2-1/2"),
        (
            "1. e4!? e5?!± 2. Nf3+- Nc6 += 3. Bb5 N $201 *",
            "1. e4 $5 e5 $6 $16 2. Nf3 $18 Nc6 $14 3. Bb5 $146 $201 *",
        ),
        ("1. e4 f6 2. Qh5+!? g6 ⌓ *", "1. e4 f6 2. Qh5+ $5 g6 { ⌓ } *"),
        ("1. e4 ; first\ne5 ; a } too\n*", "1. e4 { first } e5 ; a } too *"),
        ("1. e4 a6 2. e5 d5 3. exd6 e.p. 0-1 {on time}", "1. e4 a6 2. e5 d5 3. exd6 { on time } 0-1"),
        ('{first} [Result "1-0"] 1. e4', "{ first } 1. e4 1-0"),
        ("1. e4 (1. -- e5 2. Z0 d5 3. 0000 c5 4. @@@@) *", "1. e4 ( 1. -- e5 2. -- d5 3. -- c5 4. -- ) *"),
        ('[FEN "8/P7/8/8/8/7k/8/K7 w - - 0 9"] 9. a8(Q) (9. a8=♖) *', "9. a8=Q ( 9. a8=R ) *"),
        ('[White "only tags"]', "*"),
    ],
)
def test_typed_games_come_out_as_standard_pgn(typed, standard):
    assert movetext(typed) == standard
    assert len(read_games(review(typed))) == 1


def test_the_way_of_saving_makes_no_difference(tmp_path):
    text = sample("chessbase").replace("\r\n", "\n")
    saved = [
        text.encode("cp1252"),
        text.encode("utf-8-sig"),
        text.replace("\n", "\r").encode(),
        text.strip().encode() + b"\x1a",
        gzip.compress(text.encode()),
    ]
    clean = review(text)
    assert "Réti" in clean and [review(data) for data in saved] == [clean] * len(saved)
    assert "save it as UTF-8" in run("review", *QUICK, stdin=text.encode("utf-16"), status=1).stderr


def test_characters_and_line_ends_survive_the_end_of_a_block():
    for shift in range(6):
        comment = "x" * (65520 + shift) + "é♘\r\n" * 8
        output = review(f"1. e4 {{{comment}.}} *\r\n\r\n{SHORT}")
        assert read_games(output)[0].next().comments[0] == comment.replace("\r", "") + "."


def test_brackets_in_a_tag_end_nothing():
    tags = {"Event": "Arena [ 3+2 ] final", "Site": "] {; 100%", "White": "A"}
    (game,) = read_games(review("".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + "1. e4 *"))
    assert tags.items() <= dict(game.headers).items() and game.next().san() == "e4"


def test_an_empty_fen_tag_is_spelled_out():
    assert read_games(review('[FEN ""]\n1. e4 *'))[0].headers["FEN"].startswith("rnbqkbnr/")


def test_a_game_may_be_longer_than_an_opening():
    (game,) = read_games(review("Nf3 Nf6 Ng1 Ng8 " * 130 + "*", "--backend=random", "--nodes=1"))
    assert game.end().ply() == 520


@pytest.mark.parametrize(
    "bad, line, cause",
    [
        ("1. e4 e5\n2. Ke3 Nc6 1-0", 8, "'Ke3' is not a legal move"),
        ("1. e4 {never closed\ne5 1-0", 7, "a comment is not closed"),
        ("1. e4\n(1. d4 d5 1-0", 8, "a variation is not closed"),
        ("1. e4 e5\n(1... Nf6\n2. Nf6) *", 9, "'Nf6' is not a legal move"),
        ("1. e4 f6 2. Qh5+ g6 (2... -- 3. Qxe8) *", 7, "the null move '--' leaves the king in check"),
        ("1. e4 -- 2. d4 *", 7, "the main line has a null move"),
        ("(1. d4) 1. e4 *", 7, "a variation follows no move"),
        ("1. e4 " + "(1. d4 " * 201 + ")" * 201, 7, "variations are nested more than 200 deep"),
        ('[Variant "Atomic"]\n1. e4 *', 7, "the variant 'Atomic' is neither chess nor Chess960"),
        ('[FEN "8/8/8/8/8/8/8/8 w - - 0 1"]\n*', 7, "king"),
        ('[Site "unfinished\n1. e4 *', 7, "a tag must look like"),
    ],
)
def test_a_bad_game_is_copied_and_the_others_go_on(bad, line, cause):
    bad = f'[Event "Bad"]\n\n{bad}\n\n'
    last = SHORT.replace("d5", "d5 {a comment}")
    done = run("review", *QUICK, stdin=SHORT + bad + last, status=1)
    assert re.search(f"line {line}: .*{re.escape(cause)}.*; game 2 is copied as it is", done.stderr)
    assert done.stdout == review(SHORT) + bad + review(last)


def test_games_without_tags_go_on_after_a_bad_one():
    done = run("review", *QUICK, stdin="1. e4 e5 *\n1. e4 e4\n2. d4 *\n1. d4 d5\n1. c4 *\n", status=1)
    assert done.stdout == review("1. e4 e5 *") + "1. e4 e4\n2. d4 *\n\n" + review("1. d4 d5 * 1. c4 *")


def test_a_game_beyond_the_limit_is_refused():
    done = run("review", *QUICK, stdin=SHORT + '[Event "Long"]\n1. e4 {' + "word " * 1_000_000, status=1)
    assert "line 5: the game is longer than 4 MB" in done.stderr and done.stdout == review(SHORT)
