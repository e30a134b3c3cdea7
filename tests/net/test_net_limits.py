"""Weights files that are past a limit."""

import os
import zlib

import pytest
from memory_cap import bomb, capped

pytestmark = pytest.mark.unsanitized  # A sanitizer reserves terabytes.

MAGIC = b"\x0d\xc0\x01\0\0"


def test_net_that_inflates_to_10_gb(tmp_path):
    done = capped("eval", f"--weights={bomb(tmp_path / 'net', MAGIC, bytes(1))}", status=1)
    assert "more than 50 times" in done.stderr


@pytest.mark.long
def test_net_of_10_gb(tmp_path):
    (tmp_path / "net").write_bytes(MAGIC)
    os.truncate(tmp_path / "net", 10 << 30)
    assert "limit of 1024 MB" in capped("eval", f"--weights={tmp_path}/net", status=1).stderr


def test_net_of_millions_of_empty_blocks(tmp_path):
    blocks = b"\x12\0" * (1 << 24)
    (tmp_path / "net").write_bytes(zlib.compress(MAGIC + b"\x52\x80\x80\x80\x10" + blocks, 1, wbits=31))
    assert "far more layers" in capped("eval", f"--weights={tmp_path}/net", status=1).stderr
