"""CI's closing count, on reports that pytest has really written."""

import subprocess
import sys

import pytest
from harness import ROOT, run

TESTS = """
import os, pytest
def test_sound(): pass
def test_under_one_build(): assert os.environ["STAGE"] != "broken"
def test_excused(): pytest.skip("this processor lacks neon")
def test_lazy():
    if os.environ["STAGE"] == "lazy":
        pytest.skip("needs wine")
"""


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """The JUnit report of each of three stages."""
    folder = tmp_path_factory.mktemp("stages")
    (folder / "test_sample.py").write_text(TESTS)
    (folder / "test_absent.py").write_text("import pytest; pytest.importorskip('no_such_package')")
    stages = {"good": ["test_sample.py"], "broken": ["test_sample.py"], "lazy": []}
    for stage, files in stages.items():
        command = [sys.executable, "-m", "pytest", f"--junitxml={stage}.xml", *files]
        subprocess.run(command, cwd=folder, env={"STAGE": stage}, capture_output=True)
    return {stage: (folder / f"{stage}.xml").read_text() for stage in stages}


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "files, count, named",
    [
        ("good.xml", "3 passed, 0 failed, 1 skipped", ""),
        ("good.xml broken.xml broken.failed", "2 passed, 1 failed, 1 skipped", "test_under_one_build"),
        ("good.xml lazy.xml", "2 passed, 2 failed, 1 skipped", "does not allow: needs wine"),
        ("good.xml good.failed tidy.failed", "3 passed, 2 failed, 1 skipped", "the stage tidy"),
        ("", "0 passed, 0 failed", "0 passed"),
    ],
)
def test_each_test_counts_once_and_a_skip_needs_an_excuse(reports, tmp_path, files, count, named):
    for name in files.split():
        (tmp_path / name).write_text(reports[name[:-4]] if name.endswith(".xml") else "")
    output = run(ROOT / ".ci" / "tally.py", tmp_path, program=sys.executable, status=int(bool(named))).stdout
    assert output.splitlines()[-1] == count and named in output
