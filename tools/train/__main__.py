"""Trains a net on V6 records. If it is interrupted, the same command resumes it.

    cd tools && python -m train RUN_FOLDER DATA_FOLDER... --steps 20000

The run's folder gets checkpoint.pt, and with each checkpoint net.pb.gz.
"""

import argparse
import gzip
import pathlib
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from google.protobuf.message import DecodeError
from netfile import read_net, write_net
from torch.nn import functional
from tqdm import tqdm

from train.export import net_of
from train.model import Tower, inputs_of
from train.muon import Muon
from train.native import NativeTower
from train.records import read_records, samples_of
from train.restore import restore

CHECKPOINT_VERSION = 1
VALUE_WEIGHT = 4  # The weight of the value's loss. That of the policy's is 1.
HELD_OUT_SHARE, MOST_HELD_OUT = 0.02, 20000
# With --kernels, the threads divide a batch in parts of this size. Batch norm sees one part at a time.
SHARD = 512
SETTINGS = ("blocks", "width", "steps", "batch", "rate", "result_share")


def load_samples(folders: list[pathlib.Path], result_share: float) -> Any:
    paths = sorted(path for folder in folders for path in folder.rglob("*.gz"))
    if not paths:
        raise ValueError(f"there is no .gz file in {', '.join(map(str, folders))}")
    return np.concatenate([samples_of(read_records(path), result_share) for path in tqdm(paths, "reading")])


def losses_on(tower: Any, samples: Any, mirrored: Any, device: str) -> torch.Tensor:
    """How far the policy and the value are from their targets, as KL divergences."""
    outputs = tower(*(part.to(device) for part in inputs_of(samples, mirrored)))
    q, d = samples["q"].astype(np.float32), samples["d"].astype(np.float32)
    targets = samples["policy"].astype(np.float32), np.column_stack([1 + q - d, 2 * d, 1 - q - d]).clip(0) / 2
    return torch.stack(
        [
            functional.kl_div(
                logits.log_softmax(1), torch.from_numpy(target).to(device), reduction="batchmean"
            )
            for logits, target in zip(outputs, targets)
        ]
    )


class Run:
    def __init__(self, args: argparse.Namespace) -> None:
        torch.manual_seed(0)
        self.args, self.step = args, 0
        self.tower = Tower(args.blocks, args.width).to(args.device)
        self.learner: Any = torch.compile(self.tower) if args.compile else self.tower
        self.shards = 1
        self.spread: Any = map
        if args.kernels:
            if args.bf16 or args.compile or args.device != "cpu":
                raise ValueError("--kernels is only for fp32 on the CPU, without --compile")
            self.learner = NativeTower(self.tower, args.kernels)
            self.shards = max(args.batch // SHARD, 1)
            self.spread = ThreadPoolExecutor(args.threads).map
            torch.set_num_threads(1)
        self.parameters = list(self.tower.parameters())
        matrices = [p for p in self.parameters if p.ndim == 2 and len(p) > 4]
        others = [p for p in self.parameters if p.ndim != 2 or len(p) <= 4]
        self.parts: dict[str, Any] = {
            "tower": self.tower,
            "muon": Muon(matrices),
            "adam": torch.optim.AdamW(others, weight_decay=0, fused=True),
        }
        self.settings = {name: getattr(args, name) for name in SETTINGS}
        self.checkpoint = args.folder / "checkpoint.pt"
        if self.checkpoint.exists():
            self.resume()

    def start_from(self, path: pathlib.Path, samples: Any) -> None:
        try:
            net = read_net(path)
        except (EOFError, gzip.BadGzipFile, zlib.error, DecodeError) as error:
            raise ValueError(f"{path} is not a whole .pb.gz net: {error}") from error
        batch = samples[np.random.default_rng(0).integers(len(samples), size=4096)]
        restore(
            self.tower,
            net,
            *(part.to(self.args.device) for part in inputs_of(batch, np.zeros(len(batch), bool))),
        )

    def resume(self) -> None:
        saved = torch.load(self.checkpoint, map_location=self.args.device)
        if saved["version"] != CHECKPOINT_VERSION:
            raise ValueError(f"{self.checkpoint} is from a newer trainer")
        if saved["settings"] != self.settings:
            raise ValueError(f"{self.args.folder} holds a run with other settings: {saved['settings']}")
        self.step = saved["step"]
        for name, part in self.parts.items():
            part.load_state_dict(saved[name])

    def save(self) -> None:
        """Replaces each file whole. The net goes first, so that a finished checkpoint implies its net."""
        draft = self.args.folder / "unfinished.draft"
        self.args.folder.mkdir(parents=True, exist_ok=True)
        write_net(net_of(self.tower, self.step), draft)
        draft.replace(self.args.folder / "net.pb.gz")
        state = {name: part.state_dict() for name, part in self.parts.items()}
        torch.save(
            state | {"version": CHECKPOINT_VERSION, "step": self.step, "settings": self.settings}, draft
        )
        draft.replace(self.checkpoint)

    def gradients_on(self, batch: Any, mirrored: Any) -> tuple[torch.Tensor, ...]:
        args = self.args
        with torch.autocast(torch.device(args.device).type, torch.bfloat16, enabled=args.bf16):
            policy, value = losses_on(self.learner, batch, mirrored, args.device)
        return torch.autograd.grad((policy + VALUE_WEIGHT * value) / self.shards, self.parameters)

    def learn(self, samples: Any) -> None:
        """Takes one step. Its number seeds its batch, so that a resumed run sees the same batches.

        Half of the boards without castling rights are mirrored left to right.
        """
        args, random = self.args, np.random.default_rng(self.step)
        batch = samples[random.integers(len(samples), size=args.batch)]
        mirrored = (random.random(args.batch) < 0.5) & ~batch["castling"].any(1)
        self.tower.train()
        shards = (np.array_split(whole, self.shards) for whole in (batch, mirrored))
        for parameter, first, *others in zip(self.parameters, *self.spread(self.gradients_on, *shards)):
            parameter.grad = sum(others, first).contiguous()
        self.step += 1
        # The learning rate rises over the first 2% of the run, and falls to zero over the last 60%.
        done = self.step / (args.steps + 1)
        for optimizer in self.parts["muon"], self.parts["adam"]:
            optimizer.param_groups[0]["lr"] = args.rate * min(done / 0.02, 1, (1 - done) / 0.6)
            optimizer.step()

    def measure_norms(self, samples: Any) -> None:
        """Measures the batch norms' statistics again, for the present weights.

        Their running averages lag behind the weights, by enough to spoil a net that is saved in mid-run.
        """
        random = np.random.default_rng(0)
        norms = [part for part in self.tower.modules() if isinstance(part, torch.nn.BatchNorm2d)]
        for norm in norms:
            norm.reset_running_stats()
            norm.momentum = None
        with torch.no_grad():
            for batch in samples[random.integers(len(samples), size=(16, self.args.batch))]:
                losses_on(self.tower.train(), batch, np.zeros(len(batch), bool), self.args.device)
        for norm in norms:
            norm.momentum = 0.1

    def report(self, held_out: Any) -> str:
        with torch.no_grad():
            policy, value = losses_on(
                self.tower.eval(), held_out, np.zeros(len(held_out), bool), self.args.device
            ).tolist()
        return f"step {self.step}: held-out policy {policy:.4f}, value {value:.4f}"


def train(args: argparse.Namespace) -> None:
    run = Run(args)
    samples = load_samples(args.data, args.result_share)
    if len(samples) < 100:
        raise ValueError(f"{len(samples)} positions are too few")
    if args.start_from and not run.step:
        run.start_from(args.start_from, samples)
    held = min(int(HELD_OUT_SHARE * len(samples)), MOST_HELD_OUT)
    print(f"{len(samples)} positions; {run.report(samples[:held])}", flush=True)
    for _ in tqdm(range(run.step, args.steps), "training", initial=run.step, total=args.steps):
        run.learn(samples[held:])
        if run.step % args.save_every == 0 or run.step == args.steps:
            run.measure_norms(samples[held:])
            run.save()
            tqdm.write(run.report(samples[:held]))
            sys.stdout.flush()


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("data", type=pathlib.Path, nargs="+", help="folders of games; subfolders count")
    parser.add_argument("--blocks", type=positive, default=4)
    parser.add_argument("--width", type=positive, default=32)
    parser.add_argument("--steps", type=positive, default=20000)
    parser.add_argument("--batch", type=positive, default=512)
    parser.add_argument("--rate", type=float, default=0.004)
    parser.add_argument(
        "--result-share", type=float, default=0.25, help="the share of the game's result in the value target"
    )
    parser.add_argument("--start-from", type=pathlib.Path, help="a net from this trainer, of the same shape")
    parser.add_argument("--save-every", type=positive, default=1000)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--bf16", action="store_true", help="compute in bf16, if the hardware has it")
    parser.add_argument(
        "--compile", action="store_true", help="use torch.compile: a fifth faster, but slow to start"
    )
    parser.add_argument(
        "--kernels", type=pathlib.Path, help="the path of train_kernels.so, for fp32 on a CPU"
    )
    parser.add_argument("--threads", type=positive, default=1, help="threads that compute with --kernels")
    try:
        train(parser.parse_args())
    except (ValueError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
