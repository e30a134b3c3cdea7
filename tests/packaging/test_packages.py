"""Each way to install, from a clone of HEAD, with the build tree gone."""

import os
import platform
import re
import shutil
import subprocess
import sys

import pytest
from harness import ROOT, TOWER, best_moves, run, syzygy_tables, uci
from manual import examples_in

pytestmark = pytest.mark.long

# With the flags of CI's release build, ccache can supply most objects of the two builds here. Meson's probe
# for -Wformat-security fails under -Werror without -Wformat, which -Wall implies in the build itself.
CACHED = {"CC": "ccache cc", "CFLAGS": "-Werror -Wformat", "CCACHE_IGNOREOPTIONS": "-Wformat"}


def call(*command, **options):
    environment = os.environ | (CACHED if shutil.which("ccache") else {})
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A folder with the packages, and what `meson install` gave in installed/."""
    if not (ROOT / ".git").exists() or not shutil.which("dpkg-deb"):
        pytest.skip("needs a git checkout and dpkg-deb")
    folder = tmp_path_factory.mktemp("packages")
    clone = folder / "clone"
    call("git", "clone", ROOT.as_uri(), clone)
    call(clone / "packaging" / "linux.sh")
    call(clone / "packaging" / "wheel.sh")
    call("meson", "install", "-C", clone / "build" / "linux", "--destdir", folder / "installed")
    shutil.copytree(clone / "build" / "packages", folder, dirs_exist_ok=True)
    shutil.rmtree(clone)
    return folder


def check_program(program):
    assert best_moves(uci("go nodes 50", f"--weights={TOWER}", program=program))[0] != "0000"
    commit = re.fullmatch(r"Leeward \S+ \(commit (\w+)\)\n", run("--version", program=program).stdout)[1]
    assert call("git", "-C", ROOT, "rev-parse", "HEAD").startswith(commit)


def test_meson_install(made):
    program = made / "installed/usr/bin/leeward"
    check_program(program)
    manual = (made / "installed/usr/share/man/man6/leeward.6").read_text()
    modes = re.findall(r"^  ([a-z]+)  ", run("--help", program=program).stdout, re.M)
    assert (
        len(modes) > 10
        and [mode for mode in modes if not re.search(rf"^\.BR? .*\b{mode}\b", manual, re.M)] == []
    )


@pytest.mark.parametrize(
    "typed, offered",
    [
        ("self", "selfplay"),
        ("--weig", "--weights="),
        ("selfplay --visi", "--visits="),
        ("--backend = round", "roundrobin"),
        ("-b round", "roundrobin"),
        ("nets get bt", "bt3 bt4"),
        ("review /usr/share/bash-completion/bash_comp", "/usr/share/bash-completion/bash_completion"),
    ],
)
def test_completion(made, typed, offered):
    program = made / "installed/usr/bin/leeward"
    script = f"""
        source /usr/share/bash-completion/bash_completion
        source {made}/installed/usr/share/bash-completion/completions/leeward
        COMP_WORDS=({program} {typed}) COMP_LINE='{program} {typed.replace(" = ", "=")}'
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)) COMP_POINT=${{#COMP_LINE}}
        _leeward {program}; echo "${{COMPREPLY[@]}}"
    """
    assert call("bash", "-c", script).strip() == offered


@pytest.mark.parametrize("is_static", [False, True], ids=["shared", "static"])
def test_the_manuals_c_program_builds_through_pkg_config(made, tmp_path, monkeypatch, is_static):
    folder = next(made.glob("installed/**/leeward.pc")).parents[1]
    monkeypatch.setenv("PKG_CONFIG_PATH", str(folder / "pkgconfig"))
    prefix = f"--define-variable=prefix={made}/installed/usr"
    flags = call("pkg-config", prefix, "--cflags", "--libs", *["--static"] * is_static, "leeward").split()
    if is_static:
        flags[flags.index("-lleeward")] = "-l:libleeward.a"
    else:
        monkeypatch.setenv("LD_LIBRARY_PATH", str(folder))
    (tmp_path / "example.c").write_text(examples_in("library.md", "c")[0])
    call("cc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "example.c", *flags, cwd=tmp_path)
    assert ("libleeward" in call("objdump", "-p", tmp_path / "a.out")) != is_static
    output = call(tmp_path / "a.out", TOWER)
    assert re.fullmatch(r"q -?[\d.]+\nbestmove \w{4}\n(\w{4}: \d+ visits, pv .*\n){3}", output)
    assert "absent" in run("absent", program=tmp_path / "a.out", status=1).stderr


def check_pip_install(folder, *arguments):
    """In a fresh environment, with nothing of ours on any path. Returns the package's folder."""
    call(sys.executable, "-m", "venv", "--without-pip", folder)
    python = folder / "bin" / "python"
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *arguments)
    check_program(folder / "bin" / "leeward")
    code = f"""
import leeward
with leeward.Engine(syzygy_paths="{syzygy_tables()}") as engine:
    print(len(engine.evaluate("startpos").moves(0)), engine.search("8/8/8/4k3/8/8/8/1NB1K3 w - -", nodes=2).q)
    print(next(engine.review("1. f3 e5 2. g4 Qh4#\\n", nodes=20)).moves[2].grade)
"""
    assert call(python, "-I", "-c", code, cwd=folder) == "20 1.0\nblunder\n"
    packages = next(folder.glob("lib/*/site-packages"))
    assert {path.name.split("-")[0] for path in packages.glob("*.dist-info")} == {"leeward", "numpy"}
    assert (packages / "leeward" / "py.typed").exists()
    return packages / "leeward"


def test_wheel(made, tmp_path):
    package = check_pip_install(tmp_path / "an environment", next(made.glob("*-py3-none-manylinux*.whl")))
    needed = call(
        "objdump", "-p", *(package / name for name in ("leeward", "libleeward.so", "libfathom.so.1"))
    )
    assert set(re.findall(r"NEEDED +(\w+)", needed)) <= {"libc", "libm", "ld", "libpthread"}


def test_pip_installs_from_a_git_url(made, tmp_path):
    """A build folder at the usual depth lets ccache supply the objects."""
    check_pip_install(tmp_path / "environment", "-Cbuild-dir=build/pip", f"git+{ROOT.as_uri()}")


def test_deb(made, tmp_path):
    package = next(made.glob("*.deb"))
    call("apt-get", "install", "--simulate", "--no-install-recommends", package)
    call("dpkg-deb", "--extract", package, tmp_path)
    check_program(tmp_path / "usr/bin/leeward")


def test_tarball_runs_anywhere(made, tmp_path):
    shutil.unpack_archive(next(made.glob("*-linux-*.tar.gz")), tmp_path / "a folder", filter="tar")
    program = next(tmp_path.glob("*/*/bin/lc0"))
    check_program(program)
    assert set(re.findall(r"NEEDED +(\w+)", call("objdump", "-p", program))) <= {"libc", "libm", "ld"}
    if platform.machine() == "x86_64" and shutil.which("qemu-x86_64"):
        output = uci("go nodes 5", "-cpu", "Opteron_G1", program, f"--weights={TOWER}", program="qemu-x86_64")
        assert "on cpu (c, " in output and best_moves(output)[0] != "0000"


def test_source_archive_builds_for_openbench(made, tmp_path):
    shutil.unpack_archive(next(made.glob("*-source.tar.gz")), tmp_path, filter="tar")
    source, program = next(tmp_path.glob("leeward-*")), tmp_path / "engine-1"
    call("make", "-j", f"EXE={program}", f"EVALFILE={TOWER}", cwd=source)
    shutil.rmtree(source)
    check_program(program)
    bench = run("bench", program=program)
    assert f"loaded {program} " in bench.stdout + bench.stderr and re.search(
        r"\d+ nodes \d+ nps\n$", bench.stdout
    )
