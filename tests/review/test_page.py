"""The HTML page, in a real browser."""

import re

import pytest
from browser import Browser
from games import EXPORTS, LASKER, QUICK, REAL, read_games, review, sample
from harness import TOWER

import chess

pytestmark = pytest.mark.long

PHONE = {"size": (360, 740), "is_phone": True}


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def browser(chromium):
    yield chromium
    assert chromium.complaints() == []


def page_of(text, folder, *flags):
    review(text, *(flags or QUICK), f"--html={folder / 'page.html'}")
    return folder / "page.html"


@pytest.fixture(scope="module")
def lasker(tmp_path_factory):
    return page_of(LASKER.read_text(), tmp_path_factory.mktemp("page"), *REAL, "--nodes=200")


def board_of(browser):
    """As it is drawn, with the top left corner taken for a8."""
    men = browser.value(
        """[...document.querySelectorAll("#board .man")].map(man => {
            const place = new DOMMatrix(getComputedStyle(man).transform);
            return [place.e / 100, place.f / 100, man.href.baseVal.slice(-1), man.matches(".side-0")];
        })"""
    )
    board = chess.BaseBoard.empty()
    for file, row, letter, is_white in men:
        board.set_piece_at(
            chess.square(file, 7 - row), chess.Piece.from_symbol(letter.upper() if is_white else letter)
        )
    assert len(men) == len(board.piece_map())
    return board.board_fen()


def title_of(browser):
    return browser.texts("#verdict h2")[0]


def test_the_board_follows_the_arrow_keys(browser, tmp_path):
    """The games have castling of both kinds, Chess960's too, en passant and an underpromotion."""
    text = "\n".join(map(sample, EXPORTS))
    page = page_of(text, tmp_path)
    for number, game in enumerate(read_games(text), 1):
        browser.open(page, f"#{number}")
        for node in [game, *game.mainline(), game.end()]:
            assert board_of(browser) == node.board().board_fen()
            browser.press("ArrowRight")
        browser.press("ArrowLeft")
        assert board_of(browser) == game.end().parent.board().board_fen()
        browser.press("Home", "f")
        assert board_of(browser) == game.board().board_fen()[::-1]
        assert browser.complaints() == []


def test_a_mistake_shows_its_better_line(browser, lasker):
    browser.open(lasker, "#1/20")
    assert title_of(browser) == "10… Qe7??" and "to 0%" in browser.texts("#verdict p")[0]
    assert browser.texts("#board .badge") == ["??"] and len(browser.texts("#board .arrow.best")) == 1
    assert browser.texts("#moves [aria-current]") == ["Qe7??#7"]
    better = browser.texts("#verdict .action")[0].split()[1]
    board = list(read_games(LASKER.read_text())[0].mainline())[18].board()
    board.push_san(better)
    browser.click("#verdict .action")
    assert board_of(browser) == board.board_fen() and "The better line" in browser.texts("#verdict p")[0]
    browser.press("ArrowRight", "Escape", "ArrowDown")
    assert title_of(browser) == "11. Qxh7+!!"


def test_the_start_leads_to_the_key_moment(browser, lasker):
    browser.open(lasker, **PHONE)
    assert browser.texts("#verdict p")[0].startswith("The key moment is 10… Qe7??")
    browser.click("#verdict .action")
    assert title_of(browser) == "10… Qe7??"


def test_the_chart_and_the_turning_points_can_be_clicked(browser, lasker):
    browser.open(lasker)
    browser.click("#chart", across=24 / 35)
    assert title_of(browser) == "12… Kh6" and browser.texts("#legend b") == ["100%", "0%", "0%"]
    browser.click(".moment.brilliant")
    assert title_of(browser) == "11. Qxh7+!!"
    browser.click("#chart", across=0.001)
    browser.click("#tally .brilliant .count")
    assert title_of(browser) == "11. Qxh7+!!"


def test_the_users_notes_are_shown(browser, tmp_path):
    browser.open(page_of(sample("chessbase"), tmp_path), "#1/10")
    assert (
        browser.texts("#verdict q")[0].startswith("öffnet das Spiel")
        and len(browser.texts("#board .drawn")) == 3
    )
    assert browser.value("document.title") == "Réti, Richard 1–0 Tartakower, Savielly"
    browser.value(
        "[...document.querySelectorAll('.variation .move')].find(m => m.textContent == '8…--').click()"
    )
    browser.press("ArrowRight")
    assert board_of(browser) == "rnbQkb1r/pp3ppp/2p2n2/4q3/4N3/8/PPPB1PPP/2KR1BNR"
    browser.open(page_of(sample("chess-com"), tmp_path), "#1/3")
    assert browser.texts(".clock") == ["09:59.1", "09:56"] and browser.texts("q") == []
    browser.open(page_of(sample("tcec"), tmp_path, *QUICK, f"--human={TOWER}"), "#1/6")
    assert browser.texts("#verdict q")[0].startswith("d=14, ") and len(browser.texts("#moves q")) == 1
    assert browser.texts("#level")[0].endswith(" se-convpolicy-wdl-mlh.")


def test_several_games_have_an_index(browser, lasker, tmp_path):
    is_shown = "['index', 'game'].map(id => document.getElementById(id).offsetHeight > 0)"
    browser.open(page_of(sample("lichess") + '[White "No moves"]\n*', tmp_path))
    assert browser.value(is_shown) == [True, False] and len(browser.texts("#games li")) == 4
    browser.click("#games li:nth-child(3) a")
    assert browser.value(is_shown) == [False, True] and browser.texts("#all-games") == ["Game 3 of 4"]
    browser.click("#next-game")
    assert browser.texts("#title") == ["No moves vs Black"]
    browser.click("#all-games")
    assert browser.value(is_shown) == [True, False]
    browser.open(lasker)
    assert browser.value(is_shown) == [False, True]


def test_names_and_comments_stay_text(browser, tmp_path):
    words = "</script></noscript><!--<b id=made>&amp; $' \u2028 \x01 <script>document.title=1</script>"
    text = f'[Event "{words}"]\n[White "{words} \\"x\\""]\n[Black "{words}"]\n'
    text += f"1. e4 {{{words}}} (1. d4 {{{words}}}) *\n"
    page = page_of(text * 2, tmp_path)
    for address, scripts in (("", True), ("", False), ("#1/1", True)):
        browser.open(page, address, scripts=scripts)
        assert browser.value("[document.getElementById('made'), document.scripts.length]") == [None, 3]
        assert "<b id=made>&amp;" in browser.value("document.body.innerText")
    assert browser.texts("#bottom-player .name") == [f'{words} "x"'] and browser.texts("q") == [words] * 3


def test_it_needs_no_network(browser, lasker):
    browser.open(lasker)
    assert [sent["request"]["url"] for sent in browser.events_of("Network.requestWillBeSent")] == [
        lasker.as_uri()
    ]
    assert re.findall(r"https?://[^\"]*", lasker.read_text()) == ["http://www.w3.org/2000/svg"]


def test_without_scripts_the_moves_can_still_be_read(browser, lasker):
    browser.open(lasker, scripts=False)
    assert "11.Qxh7+!! Brilliant." in browser.value("document.body.innerText")


@pytest.mark.parametrize("size", [(320, 640), (390, 760), (844, 390), (768, 1024), (1366, 650)])
def test_the_page_fits_the_screen(browser, tmp_path, size):
    page = page_of(sample("tcec").replace('"White"]', f'"{"Long" * 30}"]') * 2, tmp_path)
    for address in ("", "#1/6"):
        browser.open(page, address, size=size, is_phone=size[0] < 1000)
        assert browser.value("[document.documentElement.scrollWidth, innerWidth]") == [size[0]] * 2
    board = browser.value("document.getElementById('board').getBoundingClientRect().toJSON()")
    assert 270 <= board["width"] == pytest.approx(board["height"], abs=1) and board["height"] < size[1]


def test_a_swipe_turns_to_the_next_move(browser, lasker):
    browser.open(lasker, **PHONE)
    browser.swipe("#board", 0.8, 0.2)
    assert title_of(browser) == "1. d4"
    browser.swipe("#board", 0.2, 0.8)
    assert title_of(browser) == "Start"
