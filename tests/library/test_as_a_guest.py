"""The library in somebody else's process: its symbols, signals, locale, output, and other libraries."""

import os
import re
import subprocess
import sys

import harness
import pytest
from harness import ROOT, TOWER, require_backend, run
from random_nets import write_net

pytestmark = pytest.mark.unsanitized


def run_python(code, **variables):
    """The library must print nothing, so the output is the script's own."""
    environment = os.environ | {"PYTHONPATH": str(harness.BUILD / "python"), "NET": str(TOWER)} | variables
    start = "import os, signal, threading, leeward\nNET = os.environ['NET']\n"
    done = run("-c", start + code, program=sys.executable, env=environment)
    assert re.sub(r"(?m)^stand-in: .*\n", "", done.stderr) == ""  # The made-up GPU counts its batches there.
    return done.stdout


def symbols(name, *flags):
    listed = run(*flags, harness.BUILD / "src" / "library" / name, program="nm").stdout
    return set(re.findall(r" [A-Za-z] ([^@\s]+)", listed))


@pytest.mark.parametrize("name, flags", [("libleeward.so", ["-D"]), ("libleeward.a", [])])
def test_only_the_header_is_exported_and_nothing_prints_exits_or_handles_signals(name, flags):
    header = (ROOT / "src" / "library" / "leeward.h").read_text()
    declared = set(re.findall(r"^(?!typedef)\w.*?\b(leeward_\w+)\(", header, re.M))
    assert symbols(name, *flags, "--extern-only", "--defined-only") == declared
    used = symbols(name, *flags, "--undefined-only")
    forbidden = {"exit", "_exit", "signal", "sigaction", "setlocale", "chdir", "perror", "puts"}
    assert "malloc" in used and used & forbidden == set()


def test_the_python_structures_are_those_of_the_header(leeward, tmp_path):
    native = leeward._native
    names = {
        "error" if name == "Failure" else re.sub(r"\B(?=[A-Z])", "_", name).lower(): value
        for name, value in vars(native).items()
        if hasattr(value, "_fields_")
    }
    assert {"result", "review_options"} < set(names)
    lines = ["#include <library/package/package.h>"]
    for name, structure in names.items():
        lines.append(f'_Static_assert(sizeof(leeward_{name}) == {native.ctypes.sizeof(structure)}, "");')
        for field, _ in structure._fields_:
            offset = getattr(structure, field).offset
            lines.append(f'_Static_assert(offsetof(leeward_{name}, {field}) == {offset}, "");')
    lines += [f'_Static_assert(LEEWARD_{status.name} == {status.value}, "");' for status in native.Status]
    run("-fsyntax-only", "-I", ROOT / "src", "-xc", "-", stdin="\n".join(lines), program="cc")


@pytest.mark.parametrize(
    "call",
    [
        "engine.search('startpos', infinite=True)",
        "list(engine.search_many(['startpos'] * 4, nodes=10**9))",
        "list(engine.review('1. e4 e5\\n', nodes=10**9))",
        "while True: engine.evaluate(['startpos'] * 200_000, policy=False)",
    ],
    ids=["search", "search_many", "review", "evaluate"],
)
def test_ctrl_c_ends_a_call_and_the_engine_goes_on(call):
    """The timer's thread could not run if the call held the GIL."""
    code = f"""
signal.signal(signal.SIGINT, signal.default_int_handler)
engine = leeward.Engine(NET, hash=16, backend_opts="precision=fp32")
try:
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    {call}
except KeyboardInterrupt:
    print(engine.search("4k3/p7/8/8/8/8/P7/4K3 w - -", nodes=7).nodes)
"""
    assert run_python(code) == "7\n"


def test_signals_stay_as_they_were_and_a_limit_on_file_size_is_an_error(tmp_path):
    code = f"""
import re, resource
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
def signals():
    return re.findall(r"Sig(?:Blk|Ign|Cgt).*", open("/proc/thread-self/status").read())
threading.Thread().start()  # For its first thread, glibc installs a handler of its own.
before = signals()
with leeward.Engine(NET) as engine:
    engine.search("startpos", nodes=300)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    try:
        engine.save_graph("{tmp_path}/graph")
    except leeward.Error as error:
        print(error, signals() == before)
"""
    assert run_python(code).endswith("File too large True\n")


def test_a_locale_with_a_decimal_comma_changes_nothing(tmp_path):
    (tmp_path / "source").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    )
    # It complains of the categories that are left out.
    subprocess.run(["localedef", "-c", "-i", tmp_path / "source", tmp_path / "comma"], capture_output=True)
    code = """
import locale
locale.setlocale(locale.LC_NUMERIC, "comma")
with leeward.Engine(NET, cpuct=1.5, time_manager="legacy(steepness=7.5)") as engine:
    engine.search("startpos", clock=100, progress=lambda result: None)
    try:
        engine.set(policy_softmax_temp=0.01)
    except ValueError as error:
        print(error, locale.localeconv()["decimal_point"])
"""
    assert run_python(code, LOCPATH=str(tmp_path)).endswith("in 0.1..10 ,\n")


def test_openblas_gets_its_threads_back():
    require_backend("blas")
    code = """
import ctypes
blas = ctypes.CDLL("libopenblas.so.0")
blas.openblas_set_num_threads(3)
engines = [leeward.Engine(NET, backend="blas") for _ in range(2)]
for engine in engines:
    print(blas.openblas_get_num_threads())
    engine.close()
print(blas.openblas_get_num_threads())
"""
    assert run_python(code).split() == ["1", "1", "3"]


def test_a_forked_child_is_told_and_an_open_engine_does_not_hold_up_the_exit():
    code = """
import warnings
warnings.simplefilter("ignore")
engine = leeward.Engine(NET)
results = engine.search_many(["startpos"] * 100, nodes=50)
next(results)
if os.fork() == 0:
    try:
        engine.evaluate("startpos")
    except leeward.Error as error:
        print(error)
else:
    os.wait()
"""
    assert "fork()" in run_python(code)


@pytest.mark.long
def test_a_gpu_races_in_the_program_that_came_with_the_library(machine, tmp_path):
    """The process's own executable is Python. With SIGCHLD ignored, no exit status is kept."""
    sizes = {"layers": 1, "width": 16, "heads": 1, "ffn": 32, "smolgen": 8, "head_width": 2, "hidden": 16}
    net = write_net(tmp_path, "tiny", **sizes).removeprefix("--weights=")
    others = "graph_capture pedantic tensor_attention half_sums own_product int8 own_int8"
    others += " whole_waves timed_algorithms"
    keys = ",".join(["race=true,min_batch=8", *(f"{name}=false" for name in others.split())])
    options = machine.flags("cuda-auto", keys)[1].removeprefix("--backend-opts=")
    code = f"""
with leeward.Engine({net!r}, backend="cuda-auto", backend_opts={options!r}) as engine:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    engine.calibrate()
    print(engine.info.details, len(list(engine.search_many(["startpos"] * 3, nodes=10))))
"""
    assert run_python(code) == "Stand-in 0, fp16; one_pass 3\n"


def test_memory_is_that_of_the_outputs():
    code = """
import itertools, resource
def peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
fen = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R b KQkq - 7 9"
engine = leeward.Engine(backend="random", threads=2, minibatch_size=16)
for count in (500, 5000):
    before = peak()
    for result in engine.search_many(itertools.repeat(fen, count), nodes=5):
        pass
print(peak() - before)
out = engine.evaluate([fen] * 20_000)
print((peak() - before) / out.policy.nbytes)
"""
    searching, evaluating = map(float, run_python(code).split())
    assert searching < 4e6 and evaluating < 1.1
