"""The parts of the start-up script that write files. Those that install packages are not run here."""

import json
import stat
import subprocess

from harness import ROOT, engine


def call(tmp_path, settings, function):
    script = (
        f'source "{ROOT}/deploy/startup.sh"\nPREFIX="{tmp_path}" STATE="{tmp_path}"\n{settings}\n{function}'
    )
    return subprocess.run(["bash"], input=script, capture_output=True, text=True)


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
