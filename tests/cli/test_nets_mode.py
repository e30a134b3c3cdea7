"""`leeward nets`, against a server on loopback."""

import os
import pty
import resource
import shutil
import subprocess

import harness
import pytest
from harness import NETS, TOWER, TRANSFORMER, engine, run, uci
from net_server import serve

NET = TRANSFORMER.read_bytes()  # Large enough for discovery.


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    harness.require_feature("curl")
    with serve(NET) as server:
        yield server


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "xdg_data_home" / "leeward" / "networks"


@pytest.fixture(autouse=True)
def lone_program(tmp_path, monkeypatch):
    """A net beside the built program would be found first."""
    shutil.copy(engine(), tmp_path)
    (tmp_path / "src").symlink_to(harness.BUILD / "src")  # It has the build's configuration.
    monkeypatch.setattr(harness, "BUILD", tmp_path)


def get(server, path="/a.pb.gz", **options):
    return run("nets", "get", server.url + path, **options)


def test_list_marks_the_net_for_a_cpu():
    assert [line.split()[1] for line in run("nets", "list").stdout.splitlines() if line[:1] == "*"][0] == "t1"
    assert "nets list" in run("nets", "get", "t2", status=1).stderr
    assert "neither an http" in run("nets", "get", f"file://{TOWER}", status=1).stderr


def test_engine_plays_with_the_net_last_got(server, folder):
    assert get(server, "/moved/moved/a.pb.gz?key=1").stdout == f"{folder}/a.pb.gz\n"
    assert os.listdir(folder) == ["a.pb.gz"] and (folder / "a.pb.gz").read_bytes() == NET
    get(server, "/b.pb.gz")
    assert f"loaded {folder}/b.pb.gz" in uci("go nodes 1")
    assert "there already" in get(server).stderr and len(server.ranges) == 4
    assert f"loaded {folder}/a.pb.gz" in uci("go nodes 1")


@pytest.mark.parametrize("path", ["/get_network?sha=12", "/", "/..%2f..%2fx.pb.gz", "/.hidden.pb"])
def test_odd_address_gets_a_plain_name(server, folder, path):
    get(server, path)
    assert [name[:4] for name in os.listdir(folder)] == ["net-"]


@pytest.mark.parametrize("resumes", [True, False])
def test_cut_transfer_goes_on(server, folder, resumes):
    server.cut_after, server.resumes = 510000, resumes
    assert "goes on from" in get(server, status=1).stderr and "loaded /" not in uci("go nodes 1")
    server.cut_after = None
    get(server)
    assert server.ranges == [None, "bytes=510000-"] and os.listdir(folder) == ["a.pb.gz"]
    assert (folder / "a.pb.gz").read_bytes() == NET


@pytest.mark.parametrize("other", [TOWER, NETS / "attn-pedense-enc-mixed.pb.gz"])
def test_file_that_changed_between_tries_is_got_whole(server, folder, other):
    server.cut_after = 400000
    get(server, status=1)
    server.cut_after, server.body = None, other.read_bytes()
    get(server)
    assert (folder / "a.pb.gz").read_bytes() == server.body


@pytest.mark.parametrize(
    "path, body, message",
    [
        ("/missing.pb.gz", NET, "status 404"),
        ("/a.pb.gz", b"<!DOCTYPE html><p>Sign in", "a web page"),
        ("/a.pb.gz", NET[:-100], "cut short"),
        ("/moved" * 12 + "/a.pb.gz", NET, "redirects"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_answer_leaves_nothing(server, folder, path, body, message):
    server.body = body
    assert message in get(server, path, status=1).stderr and os.listdir(folder) == []


def test_huge_file_is_refused_unread(server, folder):
    server.claimed_length = 10**10
    assert "larger than the limit" in get(server, status=1).stderr and os.listdir(folder) == []


def test_full_disk_leaves_no_net(server, folder):
    full = get(
        server, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (505000, 505000))
    )
    assert "cannot write" in full.stderr and "loaded /" not in uci("go nodes 1")
    get(server)
    assert (folder / "a.pb.gz").read_bytes() == NET


def test_progress_bar_on_a_terminal(server):
    ours, theirs = pty.openpty()
    subprocess.run([engine(), "nets", "get", f"{server.url}/a.pb.gz"], stderr=theirs, check=True)
    assert f"[{'#' * 40}] 0.6 of 0.6 MB" in os.read(ours, 10000).decode()
