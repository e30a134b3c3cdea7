"""A stand-in for lczero-client, which treats the engine as that does."""

import hashlib
import pathlib
import shutil
import subprocess

import harness
import pytest
from harness import NETS, TOWER, run
from training import read_records

import chess


def field(line, name, next_name):
    """By byte offsets: from the first `trainingfile`, and from the last of each other word."""
    start = line.index(name) if name == "trainingfile" else line.rindex(name)
    return line[start + len(name) + 1 : line.rindex(next_name) - 1 if next_name else None]


class Client:
    def __init__(self, folder):
        self.folder = folder
        self.version = "v0.10.0"
        shutil.copy(harness.BUILD / "lc0", folder)

    def download(self, net):
        return shutil.copy(net, self.folder / hashlib.sha256(net.read_bytes()).hexdigest())

    def play(self, count, *flags):
        """Kills the engine after that many games, and deletes the folder of the last file."""
        command = ["./lc0", "selfplay", *flags, "--visits=3", "--resign-percentage=35", "--training=true"]
        games = []
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, cwd=self.folder, text=True, **pipes) as process:
            while len(games) < count:
                line = process.stdout.readline()
                assert (
                    line
                    and not line.startswith(("Unknown command", "*** ERROR"))
                    and "Switching to" not in line
                )
                if line.startswith("id name Lc0 "):
                    self.version = line.split()[3]
                if line.startswith("gameready trainingfile"):
                    games.append(self.take_game(line.rstrip("\n")))
            process.kill()
        shutil.rmtree(self.last_file.parent)
        return games

    def take_game(self, line):
        self.last_file = pathlib.Path(field(line, "trainingfile", "gameid"))
        board = chess.Board(chess960=True)
        for move in field(line, "moves", None).split(" "):
            board.push_uci(move)
        assert len(read_records(self.last_file.read_bytes())) == board.ply() - int(
            field(line, "play_start_ply", "player1")
        )
        self.last_file.unlink()
        return field(line, "player1", "result"), field(line, "result", "moves")


@pytest.mark.unsanitized
def test_help_names_no_gpu_backend_without_a_gpu(monkeypatch):
    monkeypatch.delenv("OCL_ICD_VENDORS")  # A CPU device must not count.
    harness.require_no_gpu()
    done = run("--help")
    assert not [
        word
        for word in ("cudnn-auto", "cuda-auto", "dx12", "opencl", "eigen")
        if word in done.stdout + done.stderr
    ]


@pytest.mark.parametrize("keys", ["", "blas(minibatch-size=512)"])
def test_training_games(tmp_path, keys):
    if keys:
        harness.require_backend("blas")
    client = Client(tmp_path)
    games = client.play(3, f"--backend-opts={keys}", f"--weights={client.download(TOWER)}")
    assert {result for _, result in games} <= {"whitewon", "blackwon", "draw"} and client.version == "v0.10.0"
    assert list((tmp_path / "xdg_cache_home" / "leeward" / "checkpoints").iterdir())


def test_match_has_both_colours(tmp_path):
    client = Client(tmp_path)
    nets = [
        f"--player{i + 1}.weights={client.download(net)}"
        for i, net in enumerate([TOWER, NETS / "se-input3.pb.gz"])
    ]
    games = client.play(10, "--client-version=v0.32.1", *nets, "--no-share-trees")
    assert {color for color, _ in games} == {"white", "black"} and client.version == "v0.32.1"
