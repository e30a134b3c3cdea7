"""The manual, as a Markdown renderer sees it, against the files and the program."""

import functools
import pathlib
import re

import pytest
from harness import ROOT
from markdown_it import MarkdownIt

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

# Commands whose flags are not ours to check.
FOREIGN_PROGRAMS = {"apt", "gcovr", "gdb", "meson", "pip", "pkg-config", "pytest"}
# Flags of other programs that the text names outside a command.
FOREIGN_FLAGS = {"--hostname", "--lc0args"}


@functools.cache
def blocks_of(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text())


def tokens_of(page, *types):
    blocks = blocks_of(page)
    inlines = [token for block in blocks for token in block.children or []]
    return [token for token in blocks + inlines if token.type in types]


def commands_of(page):
    """Each piece of inline code, and each line of a code block with its continuations."""
    code = "\n".join(token.content for token in tokens_of(page, "code_inline", "fence"))
    return code.replace("\\\n", " ").splitlines()


def anchors_of(page):
    """GitHub's names for the headings."""
    blocks = blocks_of(page)
    titles = [text.content for start, text in zip(blocks, blocks[1:]) if start.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def text_of(*patterns):
    return "\n".join(path.read_text() for pattern in patterns for path in ROOT.glob(pattern))


@functools.cache
def our_flags():
    """Those of the engine, by the page that it prints, and those that its modes and our scripts parse."""
    text = text_of("docs/options.md", "src/main.c", "src/cli/*.c", "tools/**/*.py", "packaging/*.sh")
    text += text_of("tests/conftest.py", ".ci/run")
    return set(re.findall(r"--[a-z][a-z0-9-]*", text))


@each_page
def test_no_text_is_taken_for_html(page):
    """A renderer drops words in angle brackets, such as <built in>, unless they are in backticks."""
    assert [token.content for token in tokens_of(page, "html_inline", "html_block")] == []


@each_page
def test_no_table_row_loses_a_cell(page):
    """A renderer drops the cells beyond the heading's, which a stray | makes, even within backticks."""
    lines = page.read_text().splitlines()
    for table in tokens_of(page, "table_open"):
        rows = lines[slice(*table.map)]
        bars = [len(re.findall(r"(?<!\\)\|", row)) for row in rows]
        assert [row for row, count in zip(rows, bars) if count != bars[0]] == []


@each_page
def test_links_lead_somewhere(page):
    for token in tokens_of(page, "link_open", "image"):
        link = token.attrGet("href") or token.attrGet("src")
        if "://" not in link:
            name, _, anchor = link.partition("#")
            target = (page.parent / name).resolve() if name else page
            assert target.exists(), link
            assert not anchor or anchor in anchors_of(target), link


def test_readme_lists_every_page():
    links = {ROOT / token.attrGet("href") for token in tokens_of(PAGES[0], "link_open")}
    assert set(PAGES[1:]) - links == set()


@each_page
def test_named_files_exist(page):
    pattern = r"(?<![\w/.-])(?:\./)?((?:src|libs|tests|tools|docs|deploy|packaging|\.ci|\.github)/[\w./*-]*)"
    names = re.findall(pattern, "\n".join(commands_of(page)))
    assert [name for name in names if not any(ROOT.glob(name.rstrip("/.")))] == []


@each_page
def test_named_flags_exist(page):
    named = set()
    for command in commands_of(page):
        if not FOREIGN_PROGRAMS & {pathlib.PurePath(word).name for word in command.split()}:
            unscoped = re.sub(r"\b(player[12]|white|black)\.|(?<=--)no-", "", command)
            named |= set(re.findall(r"(?<![\w-])--[a-z][a-z0-9-]*", unscoped))
    assert named - our_flags() - FOREIGN_FLAGS == set()


def test_troubleshooting_quotes_real_messages():
    page = (ROOT / "docs" / "troubleshooting.md").read_text()
    table = page[page.index("## By message") : page.index("## Without a message")]
    quotes = re.findall(r"`([^`]+)`", " ".join(re.findall(r"^\| (`.*?) \|", table, re.M)))
    source = re.sub(r'"\s+"', "", text_of("src/**/*.[ch]", "libs/**/*.[ch]"))  # Joins split strings.
    parts = [part.strip() for quote in quotes for part in quote.split("…")]
    assert len(parts) > 20
    assert [part for part in parts if part not in source] == []
