"""From labelled games and self-play to a net that the engine runs as PyTorch does."""

import re
import subprocess
import sys

import harness
import numpy as np
import pytest
from harness import ROOT, TOWER, evaluate, run
from train.records import NO_MOVE, read_records, samples_of
from training import index_of, planes_of

import chess

pytestmark = pytest.mark.long
SHAPE = ["--blocks=2", "--width=16", "--batch=64", "--steps=60", "--save-every=20"]


def kernels():
    return (harness.BUILD / "train_kernels.so").resolve()


def label(*arguments, **options):
    return run(harness.stockfish(), *arguments, program=harness.BUILD / "label", **options)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    label(folder / "labelled", 0, 100, 300)
    label(folder / "with-student", 100, 40, 300, ROOT / "src" / "net" / "built_in.pb.gz")
    run(
        "selfplay",
        "-w",
        TOWER,
        "-o",
        "precision=fp32",
        "--games=1",
        "--visits=3",
        "--training=true",
        f"--training-dir={folder}/selfplay",
    )
    return folder


def trainer(*arguments):
    pytest.importorskip("torch")
    # On a busy machine, PyTorch's threads mostly wait for each other.
    return ["env", "OMP_NUM_THREADS=1", sys.executable, "-m", "train", *map(str, arguments)]


def train(*arguments, **options):
    return run(*trainer(*arguments)[1:], program="env", cwd=ROOT / "tools", **options)


@pytest.fixture(scope="module")
def trained(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, train(folder, data, *SHAPE).stdout


@pytest.mark.parametrize("kind", ["labelled", "with-student"])
def test_labels_are_sound_records(data, kind):
    records = np.concatenate([read_records(path) for path in (data / kind).iterdir()])
    shares, rows = records["probabilities"], np.arange(len(records))
    assert len(records) > 1000 and np.allclose(shares.clip(0).sum(1), 1, atol=1e-3)
    assert (shares[rows, records["best"]] >= 0.5).all() and (shares[rows, records["played"]] >= 0).all()
    men = np.bitwise_count(records["planes"][:, :12]).astype(int)
    lead = (men[:, :6] - men[:, 6:]) @ [1, 3, 3, 5, 9, 0]
    assert np.corrcoef(lead, records["best_q"])[0, 1] > 0.5


def test_only_a_student_brings_detours(data):
    """A detour of an odd length leaves two records in a row with the same side to move."""

    def games_with_detours(kind):
        return sum((np.diff(read_records(path)["black"]) == 0).any() for path in (data / kind).iterdir())

    assert games_with_detours("labelled") == 0 and games_with_detours("with-student") > 20


def test_missing_student_is_named(tmp_path):
    assert "no-such-net" in label(tmp_path, 0, 1, 1, tmp_path / "no-such-net", status=1).stderr


def test_training_lowers_the_held_out_loss(trained):
    first, *_, last = map(float, re.findall(r"policy (\S+),", trained[1]))
    assert last < first


@pytest.mark.parametrize(
    "fen",
    [chess.STARTING_FEN, "r3k2r/1P6/8/3p4/4P3/8/6p1/R3K2R b Kq - 37 60", "n7/1P4k1/8/8/8/8/5K2/8 w - - 3 70"],
)
def test_engine_agrees_with_pytorch(trained, data, fen):
    import torch
    from train.model import Tower, inputs_of

    board = chess.Board(fen, chess960=True)
    records = read_records(next((data / "labelled").iterdir()))[:1].copy()
    records["planes"][0, :13], records["clock"] = [*planes_of(board), 0], board.halfmove_clock
    sides = board.has_queenside_castling_rights, board.has_kingside_castling_rights
    records["castling"] = [has(color) for color in (board.turn, not board.turn) for has in sides]
    names = {index_of(board, move): move.uci() for move in board.legal_moves}
    records["probabilities"] = -1
    records["probabilities"][0, list(names)] = 0
    tower = Tower(2, 16).eval()
    tower.load_state_dict(torch.load(trained[0] / "checkpoint.pt")["tower"])
    planes, moves = inputs_of(samples_of(records, 0), np.array([False]))
    policy, (win, draw, loss) = (logits.softmax(1)[0].tolist() for logits in tower(planes, moves))

    flags = ["--chess960", "--policy-softmax-temp=1", "--backend-opts=precision=fp32"]
    got = evaluate([fen], f"--weights={trained[0]}/net.pb.gz", *flags)[0]
    assert (got["q"], got["d"]) == pytest.approx((win - loss, draw), abs=2e-3)
    expected = {names[move]: share for move, share in zip(moves[0].tolist(), policy) if move != NO_MOVE}
    assert got["policy"] == pytest.approx(expected, abs=1e-3)


def test_killed_run_ends_with_the_same_net(trained, data, tmp_path):
    with subprocess.Popen(
        trainer(tmp_path, data, *SHAPE), cwd=ROOT / "tools", stdout=subprocess.PIPE
    ) as process:
        next(line for line in process.stdout if line.startswith(b"step 20"))
        process.kill()
    assert "positions; step 0:" not in train(tmp_path, data, *SHAPE).stdout
    assert (tmp_path / "net.pb.gz").read_bytes() == (trained[0] / "net.pb.gz").read_bytes()
    assert "other settings" in train(tmp_path, data, *SHAPE, "--steps=99", status=1).stderr


def test_run_starts_where_a_net_left_off(trained, data, tmp_path):
    def losses(output):
        return [list(map(float, pair)) for pair in re.findall(r"policy (\S+), value (\S+)", output)]

    start = f"--start-from={trained[0]}/net.pb.gz"
    first = losses(train(tmp_path / "a", data, *SHAPE, "--steps=1", start).stdout)[0]
    assert first == pytest.approx(losses(trained[1])[-1], abs=2e-3)
    assert "another shape" in train(tmp_path / "b", data, *SHAPE, "--width=8", start, status=1).stderr


def test_kernels_give_pytorchs_gradients(data):
    torch = pytest.importorskip("torch")
    from train.model import Tower, inputs_of
    from train.native import NativeTower

    torch.manual_seed(0)
    tower = Tower(2, 48)
    lasts = [read_records(path)[-1:] for path in sorted((data / "labelled").iterdir())[:23]]
    inputs = inputs_of(samples_of(np.concatenate(lasts), 0), np.zeros(23, bool))

    def gradients(net):
        policy, value = net(*inputs)
        loss = policy.log_softmax(1)[:, 0].sum() + value.log_softmax(1)[:, 0].sum()
        return torch.autograd.grad(loss, list(tower.parameters()))

    # A sum that rounds to the other side of a relu moves a gradient by far more than rounding does.
    for ours, theirs in zip(gradients(NativeTower(tower, kernels())), gradients(tower), strict=True):
        assert (ours - theirs).norm() <= 0.02 * theirs.norm() + 1e-4


def test_threads_do_not_change_the_net(data, tmp_path):
    flags = [*SHAPE, "--batch=1024", "--steps=3", f"--kernels={kernels()}"]
    for threads in "12":
        train(tmp_path / threads, data, *flags, f"--threads={threads}")
    assert (tmp_path / "1" / "net.pb.gz").read_bytes() == (tmp_path / "2" / "net.pb.gz").read_bytes()
    assert "multiple of 16" in train(tmp_path / "3", data, *flags, "--width=24", status=1).stderr
    assert "only for fp32" in train(tmp_path / "4", data, *flags, "--bf16", status=1).stderr


def test_cut_file_is_named(data, tmp_path):
    (tmp_path / "cut.gz").write_bytes(next((data / "labelled").iterdir()).read_bytes()[:-20])
    assert f"error: {tmp_path}/cut.gz: " in train(tmp_path / "run", tmp_path, status=1).stderr
