"""The scripted conversations of cases/, and the player that judges them."""

import gzip
import re

import pytest
from harness import ROOT, engine, run_checker, shared, syzygy_tables
from uci_cases import play, read_cases

NET = ROOT / "src" / "net" / "built_in.pb.gz"
FILES = sorted((ROOT / "tests" / "uci" / "cases").glob("*.uci"))
CASES = {name: steps for path in FILES for name, steps in read_cases(path).items()}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The cases' {tmp}: a net under the names, and with the damage, that users have."""
    folder = tmp_path_factory.mktemp("cases")
    net = NET.read_bytes()
    for name, contents in {
        "сети é/best value  name/n.pb.gz": net,
        "9f2c41d07be3": net,
        "plain.pb": gzip.decompress(net),
        "half.pb.gz": net[: len(net) // 2],
        "empty.pb.gz": b"",
        "page.pb.gz": b"<html><body>Not Found</body></html>",
        "tables/readme": b"The tables are one folder down.",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)
    return folder


@pytest.mark.unsanitized
@pytest.mark.parametrize("name", CASES)
def test_case(name, files, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(files / "cache"))  # The net is calibrated once for all cases.
    folders = {"tmp": files}
    if any("SyzygyPath value {" in step for step in CASES[name]):
        folders["syzygy"] = syzygy_tables()
        if not (files / "tables" / "3-4").exists():
            (files / "tables" / "3-4").symlink_to(folders["syzygy"])
    play([engine(), f"--weights={NET}"], CASES[name], **folders)


@pytest.mark.long
@pytest.mark.parametrize("name", [path.name for path in FILES])
def test_cases_with_maia_under_another_checker(name):
    run_checker(shared("tools/check_uci.py"), engine(), shared(f"cases/{name}"))


# It answers each go with the text of $1, and ends with the status $2.
FAKE_ENGINE = """
while read -r command _; do
    case $command in
    uci) echo uciok ;;
    isready) echo readyok ;;
    go) printf "$1\\n" ;;
    quit) exit "$2" ;;
    esac
done
"""
SOUND = r"info depth 1 score cp 5 nodes 9 pv e2e4 e7e5\nbestmove e2e4 ponder e7e5"


def play_fake(answer, steps, status=0):
    play(["sh", "-c", FAKE_ENGINE, "fake", answer, str(status)], ["> go", *steps.split("; ")])


def test_player_passes_a_sound_engine():
    play_fake(SOUND, "best =e2e4,d2d4; last cp = 5; saw nodes 9; never mate; ready; never nodes")


@pytest.mark.parametrize(
    "answer, steps, complaint",
    [
        (SOUND, "best =d2d4", "it plays e2e4"),
        (SOUND, "best !e2e4", "it plays e2e4"),
        (SOUND, "best none", "it plays e2e4"),
        (SOUND, "best legal; last nodes >= 10", "nodes 9"),
        (SOUND, "best legal; last nodes <= 8", "nodes 9"),
        (SOUND, "best legal; last mate = 1", "no mate"),
        (SOUND, "best legal; saw tbhits", "match are []"),
        (SOUND, "best legal; never score", "match are ['info"),
        (SOUND, "quiet 9000", "an early bestmove"),
        (SOUND, "ready", "too early"),
        (SOUND, "best legal; > position fen x; > go; best legal", "no position"),
        (SOUND + r"\nbestmove e2e4", "best legal", "one bestmove too many"),
        ("bestmove 0000", "best legal", "0000 is illegal"),
        ("bestmove e2e4 ponder e2e4", "best legal", "e2e4 is illegal"),
        (r"info depth 1 pv e2e4 e7e4\nbestmove e2e4", "best legal", "e7e4 is illegal"),
        ("", "best legal 50", "no bestmove within 50 ms"),
    ],
)
def test_player_fails_a_faulty_engine(answer, steps, complaint, monkeypatch):
    monkeypatch.setattr("uci_cases.SLACK_SECONDS", 9 if answer else 0.5)
    with pytest.raises(AssertionError, match=re.escape(complaint)):
        play_fake(answer, steps)


def test_player_fails_an_engine_that_ends_badly():
    with pytest.raises(AssertionError, match="status 3 after quit"):
        play_fake(SOUND, "best legal", status=3)
