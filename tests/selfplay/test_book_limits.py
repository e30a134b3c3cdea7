"""Opening books that are past a limit, or nearly."""

import pytest
from memory_cap import bomb, capped

pytestmark = pytest.mark.unsanitized  # A sanitizer reserves terabytes.


def test_book_that_inflates_to_10_gb(tmp_path):
    book = bomb(tmp_path / "book", b"1. e4", b" ")
    done = capped("selfplay", "--visits=1", f"--openings-pgn={book}", status=1)
    assert "larger than the limit of 512 MB" in done.stderr


def test_book_of_one_long_line_of_no_break_spaces(tmp_path):
    (tmp_path / "book").write_text("1.\u00a0" * 4_000_000 + "a3 *")
    flags = ["--backend=trivial", "--visits=1", "--games=1", f"--openings-pgn={tmp_path}/book"]
    assert " moves a2a3 " in capped("selfplay", *flags, "--seed=1").stdout
