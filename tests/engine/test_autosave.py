"""GraphAutosave resumes the analysis, and never destroys any."""

import re
import resource
import signal

import pytest
from harness import ROOT, Host, last_nodes, run, uci

FLAGS = ["--backend=random", "--threads=1", "--hash=8", "--minibatch-size=16"]
YESTERDAY = (ROOT / "tests" / "data" / "graph-1.bin").read_bytes()  # Its root has 300 visits.


@pytest.fixture
def file(tmp_path):
    (tmp_path / "analysis").mkdir()
    (tmp_path / "analysis" / "graph").write_bytes(YESTERDAY)
    return tmp_path / "analysis" / "graph"


def flags_for(file, seconds=600):
    return [*FLAGS, f"--graph-file={file}", f"--graph-autosave={seconds}"]


def nodes_in(file):
    return last_nodes(uci("setoption name LoadGraph; go nodes 1", *FLAGS, f"--graph-file={file}"))


def names_beside(file):
    return sorted(path.name for path in file.parent.iterdir())


def kept_file(output):
    with open(re.search(r"is kept as (.*)", output)[1], "rb") as kept:
        return kept.read()


@pytest.mark.threads
@pytest.mark.parametrize("ending", ["quit", "end of input", signal.SIGTERM, signal.SIGINT])
def test_nibbler_resumes_and_saves_with_no_button(file, ending):
    # A shell's background job, as the tests may be, ignores SIGINT, and the engine would inherit that.
    with Host(*flags_for(file), preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as host:
        assert "loaded 299 positions" in host.ask("uci; setoption name MultiPV value 500; isready", "readyok")
        host.ask("ucinewgame; setoption name Hash value 16; isready; ucinewgame", "readyok")
        assert last_nodes(host.ask("position startpos; go nodes 2", "bestmove")) == 300
        host.ask("go nodes 500", "bestmove")
        host.ask("go infinite", " pv ")
        if isinstance(ending, signal.Signals):
            host.process.send_signal(ending)
            assert "saved" in host.process.stdout.read() and host.process.wait() == -ending
        else:
            assert "saved" in host.process.communicate("quit\n" * (ending == "quit"))[0]
            assert host.process.returncode == 0
    assert names_beside(file) == ["graph"] and nodes_in(file) > 500


def test_sigterm_saves_while_the_host_waits_for_a_search(file):
    with Host(*flags_for(file)) as host:
        host.ask("go nodes 400; wait; go nodes 2000000000; wait", "bestmove")
        host.ask("", " pv ")
        host.process.terminate()
        assert host.process.wait() == -signal.SIGTERM
    assert nodes_in(file) > 400


def test_options_may_come_from_the_host_in_any_order(file):
    commands = (
        f"setoption name PolicyTemperature value 2; setoption name GraphFile value {file}; ucinewgame;"
        "setoption name GraphAutosave value 600; position startpos; isready;"
        "setoption name PolicyTemperature value 1.359; go nodes 2"
    )
    output = uci(commands, *FLAGS)
    assert "made with PolicyTemperature 1.359" in output and last_nodes(output) == 300


@pytest.mark.parametrize(
    "commands, flag",
    [
        ("go nodes 2; ucinewgame", "--hash=8"),
        ("isready; setoption name ClearTree", "--hash=8"),
        ("go nodes 2; setoption name Backend value trivial", "--hash=8"),
        ("go nodes 2; setoption name PolicyTemperature value 2", "--hash=8"),
        ("isready", "--backend=trivial"),
        ("isready", "--contempt=100"),
        ("position startpos moves a2a3 a7a6; go nodes 30000", "--hash=1"),
        (
            "setoption name GraphAutosave value 0; go nodes 5; setoption name GraphAutosave value 9",
            "--hash=8",
        ),
    ],
    ids=[
        "new game",
        "cleared",
        "new net",
        "new settings",
        "other net",
        "other settings",
        "full",
        "never loaded",
    ],
)
def test_file_that_the_graph_does_not_contain_is_kept(file, commands, flag):
    output = uci(f"{commands}; go nodes 20", *flags_for(file), flag)
    assert kept_file(output) == YESTERDAY and "saved" in output
    assert names_beside(file) == ["graph", "graph.kept-1"] and file.read_bytes() != YESTERDAY


def test_each_damaged_file_gets_its_own_name(file):
    for damaged in (YESTERDAY[:-9], b"notes"):
        file.write_bytes(damaged)
        output = uci("go nodes 20", *flags_for(file))
        assert "ERROR: cannot load" in output and kept_file(output) == damaged
    assert names_beside(file) == ["graph", "graph.kept-1", "graph.kept-2"]


def test_file_that_another_engine_has_saved_since_is_kept(file):
    with Host(*flags_for(file)) as host:
        host.ask("go nodes 400", "bestmove")
        uci("go nodes 900", *flags_for(file))
        theirs = file.read_bytes()
        assert kept_file(host.process.communicate("quit\n")[0]) == theirs
    assert nodes_in(file) == 400


def test_timed_autosaves_keep_the_old_file_once_and_add_up_over_short_searches(file):
    with Host(*flags_for(file, seconds=1), "--nps-limit=1000", "--nodes-as-playouts") as host:
        output = host.ask("go nodes 2; wait; ucinewgame", "bestmove")
        for _ in range(100):
            output += host.ask("go nodes 200", "bestmove")
            if output.count("saved") == 2:
                break
    assert output.count("saved") == 2 and kept_file(output) == YESTERDAY
    assert names_beside(file) == ["graph", "graph.kept-1"]


@pytest.mark.parametrize("commands", ["uci", "isready; ucinewgame", "go nodes 2; ucinewgame; isready"])
def test_nothing_new_is_nothing_to_save(file, commands):
    assert "ERROR" not in uci(commands, *flags_for(file))
    assert names_beside(file) == ["graph"] and file.read_bytes() == YESTERDAY


def test_full_disk_leaves_the_file_under_its_name(file):
    def cap():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    done = run(*flags_for(file), "--backend=trivial", stdin="go nodes 300\nwait\n", preexec_fn=cap)
    assert (
        "cannot write" in done.stderr and names_beside(file) == ["graph"] and file.read_bytes() == YESTERDAY
    )


def test_folder_is_not_set_aside(file):
    assert "not a plain file" in uci("go nodes 9", *flags_for(file.parent)) and file.exists()


@pytest.mark.parametrize("has_target", [True, False])
@pytest.mark.parametrize("commands", ["", "; setoption name SaveGraph", "; ucinewgame; go nodes 400"])
def test_symbolic_link_stays_one(file, tmp_path, has_target, commands):
    (tmp_path / "middle").symlink_to("analysis/graph")
    (tmp_path / "link").symlink_to(tmp_path / "middle")
    if not has_target:
        file.unlink()
    output = uci(f"go nodes 400{commands}", *flags_for(tmp_path / "link"))
    assert (tmp_path / "link").is_symlink() and (tmp_path / "middle").is_symlink() and nodes_in(file) == 400
    assert ("kept" in output) == (has_target and "ucinewgame" in commands)
