"""What each mode's --help lists, and the wording of the options' help."""

import functools
import re

import pytest
from harness import TOWER, run

BACKEND = {"weights", "backend", "backend-opts", "logfile", "config", "show-hidden"}
HISTORY = {"history-fill", "history-fill-new"}
BATCH_SIZES = {"start-batch-size", "max-batch-size", "batch-step"}


@functools.cache
def flags_of(mode):
    """The flags that the mode's help describes, and those that it names as having no effect."""
    listed, _, hidden = run(mode, "--help", "--show-hidden").stdout.partition("without effect:\n")
    described = re.findall(r"^ +(?:-., )?--(?:\[no-\])?([\w-]+).*\n {10}\S", listed, re.M)
    return set(described), set(re.findall(r"--([\w-]+)", hidden))


@functools.cache
def rows():
    """The cells of each row of `leeward options`: name, flag, default, values and, if it has one, help."""
    lines = [line for line in run("options").stdout.splitlines() if line.startswith(("| `", "| | `"))]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


@pytest.mark.parametrize(
    "mode, flags",
    [
        ("eval", BACKEND | HISTORY | {"threads", "minibatch-size", "chess960", "policy-softmax-temp", "pgn"}),
        ("backendbench", BACKEND | HISTORY | BATCH_SIZES | {"threads", "fen", "batches"}),
        ("describenet", BACKEND),
        ("doctor", BACKEND),
        ("tune", BACKEND | {"seconds"}),
        ("gpucheck", BACKEND | {"seconds"}),
        ("options", set()),
    ],
)
def test_a_mode_without_a_search_lists_few_flags(mode, flags):
    assert flags_of(mode)[0] == flags


@pytest.mark.parametrize(
    "mode, listed, hidden",
    [
        ("uci", "cpuct threads hash show-wdl slowmover", "nncache task-workers"),
        ("policyhead", "temperature show-wdl value-only", "cpuct threads hash minibatch-size"),
        ("valuehead", "minibatch-size draw-score", "threads nodes-limit fpu-value-at-root value-only"),
        ("selfplay", "cpuct visits workers nncache", "threads config multipv show-wdl slowmover elo"),
        ("bench", "cpuct threads nodes hash", "show-wdl move-overhead smart-pruning-factor"),
        ("review", "cpuct threads hash nodes human syzygy-paths", "temperature contempt multipv elo"),
        ("analyse", "cpuct threads nodes output chess960", "show-wdl move-overhead nps-limit"),
        ("sysbench", "weights cpuct", "backend threads temperature"),
    ],
)
def test_a_mode_with_a_search_hides_what_it_ignores(mode, listed, hidden):
    assert set(listed.split()) <= flags_of(mode)[0] and set(hidden.split()) <= flags_of(mode)[1]


def test_hidden_flags_are_named_only_on_request():
    assert "cpuct" in flags_of("eval")[1] and "cpuct" not in run("eval", "--help").stdout


def test_every_option_with_a_help_is_in_some_modes_list():
    modes = re.findall(r"^  ([a-z0-9]+)  ", run("--help").stdout, re.M)
    listed = set().union(*(flags_of(mode)[0] for mode in modes))
    assert listed == {row[1].split("--")[1].strip("`") for row in rows() if row[1] and len(row) == 5}


def other_value(default, values):
    """A value that the option takes, and that is not its default."""
    if ".." in values:
        low, high = map(float, values.split(".."))
        return f"{min(float(default) + 1, high) if float(default) < high else low:.10g}"
    return next(value for value in values.split(", ") if value != default)


@pytest.mark.parametrize(
    "mode, arguments, stdin",
    [
        ("eval", [], "startpos\n4k3/8/8/8/8/8/8/R3K2R w KQ - 0 1\n"),
        ("review", ["--nodes=20", "--threads=1"], "1. e4 e5 2. Qh5 *"),
        ("analyse", ["--nodes=40"], "startpos\n"),
        ("bench", ["--nodes=60", "--num-positions=2"], ""),
        ("policyhead", [], "position startpos moves e2e4\ngo nodes 50\nwait\n"),
        ("valuehead", [], "position startpos moves e2e4\ngo nodes 50\nwait\n"),
    ],
)
def test_hidden_flags_are_accepted_and_change_nothing(mode, arguments, stdin):
    changes = []
    for _, flag, default, values, *_ in rows():
        name = flag.rpartition("--")[2].strip("`")
        if name in flags_of(mode)[1] and values not in ("path", "text"):
            changes.append(f"--{name}={other_value(default.strip('`'), values)}")
    assert len(changes) > 20

    def output(*flags):
        text = run(mode, f"--weights={TOWER}", "-o", "precision=fp32", *arguments, *flags, stdin=stdin).stdout
        if mode.endswith("head"):  # How many updates come before the answer depends on the clock.
            text = "\n".join(text.splitlines()[-2:])
        return re.sub(r" (time|nps) \d+|(?<=nodes),? \d+ nps", "", text)

    assert output(*changes) == output()


# Ways of leaning on the row above, which a GUI does not show.
LEANING = re.compile(
    r"^(The same|Likewise|That|Those|These|It|Its)\b"
    r"|^\w+s (it|those)\b"
    r"|\b(those|that) (lines|tests|amount|weight|noise|lead|place|may happen)\b"
    r"|\bthe (next|previous) (one|two|three)\b"
    r"|^[^.:]*\b(with|which|for|of|fit) (it|those)( is| falls| to)?[.,]"
)


def test_each_help_stands_alone():
    helps = [row[4] for row in rows() if len(row) == 5]
    assert len(helps) > 120
    assert [text for text in helps if LEANING.search(text)] == []
    assert [text for text in helps if len(text.split()) < 5 or not text.endswith(".")] == []


def test_a_help_refers_only_to_options_that_exist():
    known = {row[0].strip("`") for row in rows()} | {row[1].rpartition(" ")[2].strip("`") for row in rows()}
    text = " ".join(row[4] for row in rows() if len(row) == 5)
    named = set(re.findall(r"--[\w-]+|\bUCI_\w+|\b[A-Z]+[a-z]+(?:[A-Z]+[a-z]*)+\b", text))
    assert len(named) > 30 and named - known <= {"--help", "AlphaZero", "PyTorch"}
