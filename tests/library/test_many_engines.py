"""Engines that share a process must not notice each other, or leave anything behind."""

import os
import re
import shutil

import harness
import pytest
from harness import NETS, run, syzygy_tables

THREE_MEN = "KQvK.* KRvK.* KBvK.* KNvK.* KPvK.* "
# Each has its own net, and these tables.
ENGINES = [
    ("se-convpolicy-wdl-mlh", "*"),
    ("attn-pedense-multihead", THREE_MEN),
    ("se-input3", ""),
    ("attn-pemap-plain", THREE_MEN + "KQvKR.*"),
    ("se-attnpolicy-mish", THREE_MEN + "KBNvK.*"),
    ("classical-noformat-scalar", "*.rtbw"),
    ("se-input5", "KRvK.*"),
    ("attn-pemap-smolgen-relu2", "KQvK.*"),
]


def many_engines(*arguments, **options):
    done = run(*arguments, program=harness.BUILD / "tests" / "library" / "many_engines", **options)
    assert done.stderr == ""
    return done.stdout.splitlines()


def copy_tables(patterns, folder):
    folder.mkdir()
    for pattern in patterns.split():
        for table in syzygy_tables().glob(pattern):
            shutil.copy(table, folder)
    return folder


@pytest.mark.threads
def test_eight_engines_in_four_threads_find_what_each_finds_alone(tmp_path):
    has_blas = "#define HAVE_BLAS" in (harness.BUILD / "src" / "build_features.h").read_text()
    arguments = []
    for number, (net, patterns) in enumerate(ENGINES):
        backend = "blas" if has_blas and number in (1, 3) else "cpu"
        tables = copy_tables(patterns, tmp_path / net)
        arguments += [NETS / f"{net}.pb.gz", backend, tables, tmp_path / f"{net}.log"]
    together = many_engines("together", *arguments)
    for net, _ in ENGINES:
        assert set(re.findall(r"loaded \S*/([^/]+)\.pb\.gz", (tmp_path / f"{net}.log").read_text())) == {net}
    assert together == many_engines("alone", *arguments)
    # Only an engine that has the table is sure of the win: in KRvK, KQvKR and KBNvK.
    sure = [[value == "1.000000" for value in line.split()[1:18:6]] for line in together]
    assert [[number for number, wins in enumerate(sure) if wins[ending]] for ending in range(3)] == [
        [0, 1, 3, 4, 5, 6],
        [0, 3, 5],
        [0, 4, 5],
    ]


def test_a_thousand_engines_leak_nothing(tmp_path):
    """Under ASan, LeakSanitizer judges too."""
    tables = copy_tables("KRvK.*", tmp_path / "tables")
    # Or glibc would keep an arena and a cache for each thread that happens to overlap with another.
    environment = os.environ | {"GLIBC_TUNABLES": "glibc.malloc.arena_max=1:glibc.malloc.tcache_count=0"}
    lines = many_engines("churn", "<built in>", "cpu", tables, os.devnull, env=environment)
    (heap, pages, *counts), (last_heap, last_pages, *last_counts) = (map(int, line.split()) for line in lines)
    assert last_counts == counts
    assert last_heap - heap < 900  # Less than a byte for each: a block may get a few spare ones.
    if heap:  # ASan has a heap of its own, which holds on to freed memory.
        assert last_pages - pages < 90  # Less than one for each that was used: the heap's end moves a little.
