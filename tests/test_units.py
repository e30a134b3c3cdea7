"""The C tests of every folder, one by one."""

import harness
import pytest


def pytest_generate_tests(metafunc):
    names = harness.run("--list", program=harness.BUILD / "tests" / "unit").stdout.split()
    marked = [pytest.param(name, marks=[pytest.mark.threads] * name.startswith("threads")) for name in names]
    metafunc.parametrize("name", marked)


def test_unit(name):
    output = harness.run(name, program=harness.BUILD / "tests" / "unit").stdout
    if "SKIPPED" in output:
        harness.require_isa(name.split("_kernels")[0])  # Nothing else may make a C test skip.
    assert f"OK ] {name}" in output
