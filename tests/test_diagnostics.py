import re

import pytest
from harness import TOWER, run

NET = f"--weights={TOWER}"


def test_doctor_names_the_files_and_tests_the_backends(tmp_path):
    (tmp_path / "my.config").write_text(NET)
    output = run("doctor", f"--config={tmp_path}/my.config").stdout
    assert f"Config: {tmp_path}/my.config\n" in output and f"Net: {TOWER} (" in output
    assert f"Cache: {tmp_path}/xdg_cache_home/leeward" in output
    assert "  cpu: ok on " in output and "The engine can play" in output


def test_doctor_exits_by_whether_the_engine_can_play():
    assert "can play, on cpu" in run("doctor").stdout
    assert "cannot play: cannot load the net /none" in run("doctor", "--weights=/none", status=1).stdout


@pytest.mark.unsanitized
def test_sysbench_recommends_flags_that_work():
    output = run("sysbench", NET).stdout
    assert re.search(r"Move generation +\d+.*Search alone.*\ncpu +\d+ +\d+", output, re.S)
    assert run("eval", NET, *output.split("Recommended:")[1].split(), stdin="startpos").stdout.startswith(
        '{"q"'
    )
