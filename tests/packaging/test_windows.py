"""The Windows zip, under Wine. CI builds it with packaging/windows.sh."""

import gzip
import os
import re
import shutil
import subprocess
import time

import pytest
from harness import (
    NETS,
    ROOT,
    TOWER,
    TRANSFORMER,
    best_moves,
    check_nets,
    checkpoints_in,
    chess_data,
    run,
    uci,
)
from manual import examples_in
from net_server import serve

pytestmark = pytest.mark.long


def dos(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    archive = next((ROOT / "build" / "packages").glob("*-windows-*.zip"), None)
    if not archive or not shutil.which("wine"):
        pytest.skip("needs the zip of packaging/windows.sh, and wine")
    base = tmp_path_factory.mktemp("windows")
    shutil.unpack_archive(archive, base / "Программы")
    return next(base.glob("*/leeward-*"))


@pytest.fixture(scope="module")
def exe(folder):
    """A script that runs the program. Wine's services are started first, or they would hold our pipes."""
    prefix = folder.parent.parent / "prefix"
    settings = {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "LC_ALL": "C.UTF-8",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",
    }
    quiet = {"env": os.environ | settings, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    prefix.mkdir()
    subprocess.run(["wineserver", "-p"], check=True, **quiet)
    subprocess.run(["wine", "wineboot"], check=True, **quiet)
    script = prefix.parent / "leeward"
    variables = " ".join(f"{name}='{value}'" for name, value in settings.items())
    script.write_text(f'#!/bin/sh\nexport {variables}\nexec wine "{folder}/leeward.exe" "$@"\n')
    script.chmod(0o755)
    yield script
    subprocess.run(["wineserver", "-k"], **quiet)


def test_zip_needs_only_what_windows_has(folder, exe):
    for file in [folder / "leeward.exe", *folder.glob("*.dll")]:
        needed = re.findall(
            r"DLL Name: (\w+)", subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", file], text=True)
        )
        assert needed and set(map(str.lower, needed)) <= {
            "kernel32",
            "msvcrt",
            "bcrypt",
            "wininet",
            "winmm",
            "opencl",
        }
    assert all(f" var {name} " in uci("uci", program=exe) for name in ("cpu", "opencl", "cuda", "cudnn"))
    assert "nvcuda.dll" in uci("go nodes 1", "--backend=cuda", f"--weights={TOWER}", program=exe)


def test_perft(exe):
    assert "Nodes searched: 4865609" in uci("go perft 5", program=exe)


def test_nets_in_fp32(exe):
    check_nets(NETS, "--backend=cpu", "--backend-opts=precision=fp32", program=exe)


def test_nets_as_calibrated(exe):
    check_nets(NETS, only="se-convpolicy", reduced=True, program=exe)


def test_search_with_cyrillic_paths(exe, tmp_path):
    nets = tmp_path / "Сети для шахмат"
    nets.mkdir()
    shutil.copy(TOWER, nets / "сеть.pb.gz")
    commands = (
        f"setoption name WeightsFile value {dos(nets)}\\сеть.pb.gz; ucinewgame; isready; go movetime 300"
    )
    commands += "; go nodes 3000" + "; setoption name SaveGraph" * 2 + "; setoption name LoadGraph; isready"
    output = uci(commands, "--threads=2", f"--graph-file={dos(nets)}\\граф", program=exe)
    assert "сеть.pb.gz (" in output and len(set(best_moves(output)) - {"0000"}) and "ERROR" not in output
    assert re.search(r"loaded \d+ positions from .*граф", output) and len(os.listdir(nets)) == 2


def test_tables_in_a_cyrillic_folder(exe, tmp_path):
    shutil.copytree(chess_data("syzygy"), tmp_path / "Таблицы" / "четыре")
    flags = [f"--syzygy-paths=C:\\none;{dos(tmp_path)}\\Таблицы", f"--weights={TOWER}"]
    output = uci("position fen 8/8/8/4k3/8/8/8/KBN5 w - - 0 1; go nodes 30", *flags, program=exe)
    assert int(re.findall(r"score cp (\d+)", output)[-1]) >= 10000


def test_no_appdata(exe, tmp_path):
    """Wine sets the variables for each process that it starts, so a batch file takes them away."""
    (tmp_path / "bare.bat").write_text("@set APPDATA=\r\n@set LOCALAPPDATA=\r\n@%*\r\n")
    shutil.copy(next(exe.parent.glob("*/*/leeward.exe")), tmp_path)
    script = tmp_path / "run"
    script.write_text(re.sub(r"wine .*exe\"", "wine cmd /c bare.bat leeward.exe", exe.read_text()))
    script.chmod(0o755)
    assert "Cache: none; set LOCALAPPDATA" in run("doctor", program=script, cwd=tmp_path).stdout
    assert best_moves(uci("go nodes 9", "-w", TOWER, program=script, cwd=tmp_path))[0] != "0000"


def test_download_goes_on_and_is_found(exe):
    with serve(TRANSFORMER.read_bytes()) as server:
        server.cut_after = 510000
        assert (
            "goes on from" in run("nets", "get", f"{server.url}/moved/a.pb.gz", program=exe, status=1).stderr
        )
        server.cut_after = None
        path = run("nets", "get", f"{server.url}/moved/a.pb.gz", program=exe).stdout.strip()
    assert server.ranges[-1] == "bytes=510000-" and f"loaded {path} " in uci("go nodes 1", program=exe)


def test_selfplay_resumes_after_a_kill(exe, tmp_path):
    flags = [
        "selfplay",
        f"--weights={TOWER}",
        "--training=true",
        f"--training-dir={dos(tmp_path)}\\партии",
        "--games=2",
    ]
    flags += ["--visits=4", f"--pgn={dos(tmp_path)}\\games.pgn", "--move-thinking=true", "--seed=1"]
    with subprocess.Popen([exe, *flags], stdout=subprocess.PIPE) as process:
        next(line for line in process.stdout if line.startswith(b"bestmove"))
        process.kill()
    time.sleep(1)  # Wine's server closes the dead process's files.
    output = run(*flags, program=exe).stdout
    files = list(tmp_path.glob("партии/data-*/game_*.gz"))
    assert (
        "resumed" in output and files and all(len(gzip.decompress(f.read_bytes())) % 8356 == 0 for f in files)
    )
    assert (tmp_path / "games.pgn").read_text().count("[Event") == len(files)
    assert checkpoints_in(tmp_path / "партии") == []


def test_the_manuals_c_program_runs_on_the_dll(folder, exe, tmp_path):
    source, script = tmp_path / "example.c", tmp_path / "example"
    source.write_text(examples_in("library.md", "c")[0])
    arguments = [source, "-I", folder, folder / "libleeward-0.dll", "-o", folder / "example.exe"]
    run(*arguments, program="x86_64-w64-mingw32-gcc-posix")
    script.write_text(exe.read_text().replace("leeward.exe", "example.exe"))
    script.chmod(0o755)
    assert re.search(r"^bestmove [a-h][78]", run(dos(TOWER), program=script).stdout, re.M)
