"""The parts of the start-up script that write files, and those that install packages, on a mock apt."""

import json
import os
import re
import shutil
import stat
import subprocess

import pytest
from harness import ROOT, engine


def call(tmp_path, settings, function):
    script = (
        f'source "{ROOT}/deploy/startup.sh"\nPREFIX="{tmp_path}" STATE="{tmp_path}"\n{settings}\n{function}'
    )
    return subprocess.run(["bash"], input=script, capture_output=True, text=True)


# Each kind of call finds its lock held at first, and says so in the real tool's words.
MOCK_INSTALLER = """#!/bin/bash
call="$(basename "$0") $*"
[[ $call = "dpkg -s"* ]] && exit 1
[[ $call = "dpkg --add-architecture"* ]] && exit 0
echo "$call" >>"$MOCK/tried"
if [ "$(grep -cxF "$call" "$MOCK/tried")" -le "${LOCKED_TRIES:-2}" ]; then
    case $call in
    dpkg*) echo "dpkg: error: dpkg frontend lock was locked by another process with pid 7" ;;
    *) echo "E: Could not get lock /var/lib/apt/lists/lock. It is held by process 7 (apt-get)" ;;
    esac >&2
    exit 100
fi
[[ $call = *misspelt* ]] && echo "E: Unable to locate package misspelt" >&2 && exit 100
echo "$call" >>"$MOCK/done"
"""


@pytest.fixture
def apt(tmp_path, monkeypatch):
    """A folder of mocks that hide the real tools. Its file `done` lists the calls that went through."""
    folder = tmp_path / "mock"
    folder.mkdir()
    scripts = dict.fromkeys(["apt-get", "dpkg"], MOCK_INSTALLER)
    scripts |= dict.fromkeys(["sleep", "curl", "apt-cache", "modprobe"], "#!/bin/sh\n")
    scripts |= {"dpkg-query": "#!/bin/sh\necho not-installed\n", "sudo": '#!/bin/sh\nexec "$@"\n'}
    for name, text in scripts.items():
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)
    (folder / "done").touch()
    monkeypatch.setenv("MOCK", str(folder))
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    return folder


def test_first_boot_waits_for_every_lock(tmp_path, apt):
    done = call(tmp_path, "set -euo pipefail", "install_nvidia")
    assert done.returncode == 0 and "waiting for another program" in done.stderr
    steps = "dpkg -i .*dpkg --configure.*apt-get update.*nvidia-open.*libcublas-dev"
    assert re.match(steps, (apt / "done").read_text(), re.S)


@pytest.mark.parametrize(
    "locked_tries, tries, message", [(0, 1, "Unable to locate package"), (999, 180, "Could not get lock")]
)
def test_only_a_lock_is_waited_for_and_not_for_ever(tmp_path, apt, locked_tries, tries, message):
    done = call(tmp_path, f"export LOCKED_TRIES={locked_tries}", "when_unlocked apt-get install misspelt")
    assert done.returncode and message in done.stderr
    assert len((apt / "tried").read_text().splitlines()) == tries


@pytest.mark.parametrize(
    "query, installs",
    [
        ("echo installed; echo 'no packages found' >&2; exit 1", True),
        ("echo installed; echo installed", False),
    ],
)
def test_a_package_that_dpkg_has_never_seen_is_installed(tmp_path, apt, query, installs):
    (apt / "dpkg-query").write_text(f"#!/bin/sh\n{query}\n")
    assert call(tmp_path, "set -euo pipefail; export LOCKED_TRIES=0", "install git meson").returncode == 0
    assert ("git meson" in (apt / "done").read_text()) == installs


def test_build_script_waits_for_the_lock(tmp_path, apt):
    """With no library to be found, it installs packages and then stops."""
    shutil.copy(ROOT / "build.sh", tmp_path)
    shutil.copytree(ROOT / "deploy", tmp_path / "deploy")
    (apt / "pkg-config").symlink_to(shutil.which("false"))
    subprocess.run([tmp_path / "build.sh", "demo"], capture_output=True)
    assert re.match("apt-get update.*apt-get install.*zlib1g-dev", (apt / "done").read_text(), re.S)


def test_ci_waits_for_the_lock(apt):
    script = (ROOT / ".ci" / "run").read_text()
    functions = re.search(r"^as_root\(\) {.*?^install_tools\(\) {.*?^}", script, re.M | re.S)[0]
    subprocess.run(["bash", "-c", f"{functions}\ninstall_tools"], cwd=ROOT, check=True)
    assert re.match("apt-get update.*apt-get install.*clang-tidy", (apt / "done").read_text(), re.S)


def test_nothing_points_at_a_server_by_default(tmp_path):
    done = call(tmp_path, "", "check_settings")
    assert done.returncode and "SERVER" in done.stderr


def test_password_reaches_the_config_file_and_nothing_else(tmp_path):
    settings = "SERVER=http://127.0.0.1:1 USER_NAME=é PASSWORD='se\"cr\\et $x' CLIENT_VERSION=v0.32.1"
    done = call(tmp_path, settings, "write_client_files; print_unit")
    config = tmp_path / "client.json"
    assert json.loads(config.read_text()) == {"User": "é", "Pass": 'se"cr\\et $x'}
    assert stat.S_IMODE(config.stat().st_mode) == 0o600
    run_script = (tmp_path / "run").read_text()
    assert (
        "cr\\et" not in done.stdout + done.stderr + run_script
        and "--hostname=http://127.0.0.1:1 " in run_script
    )


def test_plain_selfplay_command_plays(tmp_path):
    (tmp_path / "lc0").symlink_to(engine())
    assert (
        call(
            tmp_path, "SELFPLAY_FLAGS='--backend=trivial --visits=9 --games=2'", "write_selfplay_files"
        ).returncode
        == 0
    )
    assert f"gameready trainingfile {tmp_path}/games/data-" in subprocess.check_output(
        [tmp_path / "run"], text=True
    )
