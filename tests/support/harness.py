"""Running the engine as a user would."""

import contextlib
import json
import os
import pathlib
import re
import shutil
import subprocess
import sys
import threading

import pytest
import this_machine

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "release"
NETS = ROOT / "tests" / "data" / "nets"
TOWER = NETS / "se-convpolicy-wdl-mlh.pb.gz"
TRANSFORMER = NETS / "attn-pedense-multihead.pb.gz"
ISAS = list(this_machine.ISA_FLAGS)


def shared(path):
    """Data that may not be part of this repository."""
    folder = ROOT.parent / "shared"
    if not folder.exists():
        pytest.skip(f"needs ../shared/{path}")
    return folder / path


def chess_data(path):
    folder = ROOT / "build" / "chess-data"
    if not folder.exists():
        pytest.skip("needs tests/support/get_chess_data.py")
    return folder / path


def syzygy_tables():
    """The folder of all tables with 3 and 4 men, for an engine that can read them."""
    require_feature("syzygy")
    return chess_data("syzygy")


def stockfish():
    return shutil.which("stockfish") or shutil.which("/usr/games/stockfish") or pytest.skip("needs stockfish")


def engine():
    return BUILD / "leeward"


def run(*arguments, stdin="", status=0, program=None, **options):
    """`status` None accepts any exit code of ours: not a signal, nor a sanitizer's report."""
    done = subprocess.run(
        [program or engine(), *map(str, arguments)],
        input=stdin if isinstance(stdin, bytes) else stdin.encode(),
        capture_output=True,
        timeout=600,
        **options,
    )
    done.stdout, done.stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    assert done.returncode in ((0, 1) if status is None else (status,)), done.stdout[-1000:] + done.stderr
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    return done


def on_terminal(*arguments, stdin=subprocess.DEVNULL):
    """What the program writes to standard error when that is a terminal."""
    ours, theirs = os.openpty()
    command, shown = [engine(), *map(str, arguments)], b""
    with subprocess.Popen(command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=theirs) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):  # That is how Linux says that the other end has closed.
            while block := os.read(ours, 4096):
                shown += block
    os.close(ours)
    assert process.returncode == 0, shown
    return shown.decode()


def uci(commands, *flags, **options):
    """The output for commands that `;` divides. Each search ends before the next command."""
    lines = [line.strip() for line in commands.split(";")]
    script = "".join(f"{line}\nwait\n" if line.startswith("go") else f"{line}\n" for line in lines)
    return run(*flags, stdin=script, **options).stdout


def best_moves(output):
    return [line.split()[1] for line in output.splitlines() if line.startswith("bestmove")]


def last_nodes(output):
    return int(re.findall(r" nodes (\d+)", output)[-1])


def evaluate(positions, *flags, **options):
    output = run("eval", *flags, stdin="\n".join(positions), **options).stdout
    return [json.loads(line) for line in output.splitlines()]


def run_checker(script, *arguments, **options):
    done = subprocess.run(
        [sys.executable, script, *map(str, arguments)], capture_output=True, text=True, **options
    )
    problems = [line for line in done.stdout.splitlines() if not line.startswith("ok")]
    assert done.returncode == 0, "\n".join(problems) + done.stderr


def check_nets(folder, *flags, reduced=False, fast=False, only="", program=None):
    checker_flags = ["--reduced"] * reduced + ["--fast"] * fast + [f"--only={only}"]
    run_checker(ROOT / "tools" / "check_nets.py", program or engine(), folder, *checker_flags, "--", *flags)


def require_feature(name):
    """It asks the build's configuration. An engine that has lost the feature must fail the test."""
    if f"#undef HAVE_{name.upper()}\n" in (BUILD / "src" / "build_features.h").read_text():
        pytest.skip(f"built without {name}")


def require_backend(name):
    require_feature(name.split("-")[0])


def require_isa(isa):
    if not this_machine.has_isa(isa):
        pytest.skip(f"this processor lacks {isa}")


def require_no_gpu():
    """NVIDIA's cards are hidden from CUDA in every test, so only those of OpenCL count."""
    if "gpu" in this_machine.opencl_devices():
        pytest.skip("this machine has a GPU")


def checkpoints_in(folder):
    """Not the empty file of a game killed before its first write: that is left to expire."""
    return [file for file in (folder / "checkpoints").iterdir() if file.stat().st_size]


class Host:
    """A running engine. It is killed if the conversation takes minutes, which fails the read that waits."""

    def __init__(self, *flags, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([engine(), *map(str, flags)], **pipes, **options)
        self.watchdog = threading.Timer(180, self.process.kill)
        self.sent = []

    def __enter__(self):
        self.watchdog.start()
        return self

    def __exit__(self, *failure):
        self.watchdog.cancel()
        with self.process:
            self.process.kill()

    def ask(self, commands, until):
        """Sends the commands that `;` divides. Returns the output up to a line that holds `until`."""
        self.sent.append(commands)
        print(commands.replace(";", "\n"), file=self.process.stdin, flush=True)
        output = ""
        for line in self.process.stdout:
            output += line
            if until in line:
                return output
        pytest.fail(f"no {until} after: {'; '.join(self.sent)}")
