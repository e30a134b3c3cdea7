"""The macOS build, compiled and linked with Zig's copy of Apple's headers. Nothing here can run it.

It goes through our own meson files, with warnings as errors. The libraries that Homebrew would give are
stood in for by this machine's headers, and by lists of the symbols that this machine's copies export. So a
function that neither they nor macOS has fails the link.
"""

import importlib.util
import os
import pathlib
import shutil
import struct
import subprocess
import sys

import pytest
from harness import ROOT

# By pkg-config's name: the library's name, and its headers.
LIBRARIES = {
    "zlib": ("z", ["zlib.h", "zconf.h"]),
    "libprotobuf-c": ("protobuf-c", ["protobuf-c"]),
    "cmocka": ("cmocka", ["cmocka.h"]),
}
# Of the libraries that are opened at run time.
OTHER_HEADERS = ["curl", "CL", "clblast_c.h", "tbprobe.h", "tbconfig.h"]
MACH_O_MAGIC, ARM64, EXECUTABLE = 0xFEEDFACF, 0x0100000C, 2


def output_of(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-2000:]
    return done.stdout


def link_header(name, folder):
    places = [
        pathlib.Path("/usr/include", below, name) for below in ("", output_of("cc", "-dumpmachine").strip())
    ]
    (folder / name).symlink_to(next(place for place in places if place.exists()))


def write_library(package, name, folder):
    """Writes a stub in Apple's text format, as their SDK has for its own libraries."""
    library = output_of("cc", f"-print-file-name=lib{name}.so").strip()
    exports = output_of("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
    symbols = ", ".join(f"'_{symbol.partition('@')[0]}'" for symbol in exports)
    (folder / f"lib{name}.tbd").write_text(
        f"--- !tapi-tbd\ntbd-version: 4\ntargets: [ arm64-macos ]\ninstall-name: '/usr/lib/lib{name}.dylib'\n"
        f"exports:\n  - targets: [ arm64-macos ]\n    symbols: [ {symbols} ]\n...\n"
    )
    (folder / f"{package}.pc").write_text(
        f"Name: {package}\nDescription: A stub\nVersion: 1\nLibs: -L{folder} -l{name}\n"
    )


def write_cross_file(folder):
    zig = pathlib.Path(importlib.util.find_spec("ziglang").origin).parent / "zig"
    for package, (name, _) in LIBRARIES.items():
        write_library(package, name, folder)
    for header in [header for _, headers in LIBRARIES.values() for header in headers] + OTHER_HEADERS:
        link_header(header, folder)
    # Zig does not understand Clang's values for -march. The M1 has all that they ask for but i8mm.
    compiler = folder / "zig-cc"
    compiler.write_text(f"""#!/bin/bash
set -- "${{@/#-march=*i8mm/-mcpu=apple_m2}}"
exec "{zig}" cc -target aarch64-macos "${{@/#-march=*/-mcpu=apple_m1}}"
""")
    compiler.chmod(0o755)
    (folder / "cross.ini").write_text(f"""
[binaries]
c = '{compiler}'
ar = ['{zig}', 'ar']
pkg-config = 'pkg-config'

[built-in options]
c_args = ['-isystem', '{folder}', '-O0', '-g0', '-fno-sanitize=undefined']
c_link_args = ['-fno-sanitize=undefined']

[properties]
pkg_config_libdir = '{folder}'

[host_machine]
system = 'darwin'
cpu_family = 'aarch64'
cpu = 'arm64'
endian = 'little'
""")
    return folder / "cross.ini"


@pytest.mark.long
def test_everything_compiles_and_links_for_apple_silicon(tmp_path, monkeypatch):
    if not importlib.util.find_spec("ziglang"):
        pytest.skip("needs the packages of .ci/requirements.txt")
    stubs, build = tmp_path / "stubs", tmp_path / "build"
    stubs.mkdir()
    monkeypatch.setenv("ZIG_GLOBAL_CACHE_DIR", str(tmp_path / "zig"))
    monkeypatch.chdir(tmp_path)  # Meson's probes make Zig leave a file in the working folder.
    options = [
        "--buildtype=plain",
        "-Dwerror=true",
        "-Dauto_features=enabled",
        "-Dcuda=disabled",
        "-Dcudnn=disabled",
    ]
    # Debian's meson is too old to know Zig's linker.
    meson = [sys.executable, "-m", "mesonbuild.mesonmain"]
    output_of(*meson, "setup", build, ROOT, f"--cross-file={write_cross_file(stubs)}", *options)
    output_of("ninja", "--quiet", "-j2", "-k0", "-C", build, "all", "test-programs")

    program = (build / "leeward").read_bytes()
    magic, processor, _, kind = struct.unpack_from("<4I", program)
    assert (magic, processor, kind) == (MACH_O_MAGIC, ARM64, EXECUTABLE)
    assert b"Accelerate.framework" in program


def test_build_script_installs_with_homebrew(tmp_path):
    """The tools are scripts that note how they were called."""
    tools, homebrew, calls = tmp_path / "bin", tmp_path / "homebrew", tmp_path / "calls"
    scripts = {
        tools / "uname": "echo Darwin",
        tools / "brew": f'[ "$1" = --prefix ] && echo {homebrew} || echo brew "$@" >>{calls}',
        tools / "pkg-config": "true",
        tools / "meson": f'echo meson "$@" >>{calls}',
        tools / "ninja": f'echo ninja "$@" >>{calls}',
        tmp_path / "build/release/leeward": "cat",
    }
    for path, text in scripts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
    (homebrew / "opt/opencl-headers").mkdir(parents=True)

    script = shutil.copy(ROOT / "build.sh", tmp_path)
    output = output_of(script, "demo", "-Dblas=disabled", env={"PATH": f"{tools}:{os.environ['PATH']}"})
    headers = f"{homebrew}/opt/opencl-headers/include,{homebrew}/opt/clblast/include"
    assert calls.read_text().splitlines() == [
        "brew install clblast",
        f"meson setup build/release -Dopencl_include={headers} -Dblas=disabled",
        "ninja -C build/release",
    ]
    assert "go movetime" in output
