import importlib
import sys

import harness
import pytest


@pytest.fixture(scope="session")
def leeward():
    """The package in the build folder. Python cannot load it if that is sanitized."""
    sys.path.insert(0, str(harness.BUILD / "python"))
    return importlib.import_module("leeward")


@pytest.fixture
def engine(leeward):
    with leeward.Engine(harness.TOWER, threads=1, backend_opts="precision=fp32") as opened:
        yield opened
