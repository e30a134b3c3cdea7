#!/usr/bin/env bash
# Builds Leeward, and on request installs what that needs and runs it or its tests.
set -euo pipefail
cd "$(dirname "$0")"

usage() {
    cat <<'END'
Usage: ./build.sh [demo | test] [meson options, such as -Dblas=disabled]
  (nothing)  builds build/release/leeward and its copy lc0
  demo       installs missing packages (Debian, Ubuntu, macOS), builds, and runs a search
  test       installs missing packages, builds, and runs the tests
END
}

# Each entry is a package, and a command that succeeds if what we need of it is there.
if [ "$(uname)" = Darwin ]; then
    if ! homebrew=$(brew --prefix 2>/dev/null); then
        echo "Building on macOS needs Homebrew; see https://brew.sh" >&2
        exit 1
    fi
    install_command="brew install"
    required=(
        "meson:command -v meson"
        "ninja:command -v ninja"
        "pkgconf:command -v pkg-config"
        "protobuf-c:pkg-config libprotobuf-c"
    )
    optional=(
        "opencl-headers:test -d $homebrew/opt/opencl-headers"
        "clblast:test -d $homebrew/opt/clblast"
    )
    for_tests=(
        "cmocka:pkg-config cmocka"
        "python:test -x $homebrew/bin/python3"
    )
    python=$homebrew/bin/python3 # Apple's own is too old for the tests.
    # Many of the others need Linux's /proc, its loader or its GPU drivers.
    tests=(
        tests/test_units.py tests/chess/test_perft.py tests/net tests/backends/test_parity.py tests/backends/compose
        tests/mcts/test_mates.py tests/engine/test_autosave.py tests/selfplay/test_selfplay.py
        tests/cli/test_nets_mode.py
    )
    default_option=-Dopencl_include=$homebrew/opt/opencl-headers/include,$homebrew/opt/clblast/include
else
    install_command="sudo apt-get install"
    required=(
        "build-essential:command -v cc"
        "meson:command -v meson"
        "ninja-build:command -v ninja"
        "pkg-config:command -v pkg-config"
        "zlib1g-dev:pkg-config zlib"
        "libprotobuf-c-dev:pkg-config libprotobuf-c"
        "protobuf-c-compiler:command -v protoc-c"
    )
    optional=(
        "libopenblas-dev:pkg-config openblas"
        "ocl-icd-opencl-dev:pkg-config OpenCL"
        "libclblast-dev:pkg-config clblast"
        "libcurl4-openssl-dev:pkg-config libcurl"
        "libfathom-dev:cc -E -include tbprobe.h -x c /dev/null"
    )
    for_tests=(
        "libcmocka-dev:pkg-config cmocka"
        "python3-venv:python3 -m ensurepip --version"
    )
    homebrew=
    python=python3
    tests=(tests)
    default_option=
fi

missing() {
    for entry in "$@"; do
        ${entry#*:} >/dev/null 2>&1 || printf '%s ' "${entry%%:*}"
    done
}

# macOS has bash 3.2, to which an empty array is an unset variable. So none is ever expanded here.
install() {
    local names packages
    names=$(missing "$@")
    [ -n "$names" ] || return 0
    read -ra packages <<<"$names"
    if [ -z "$homebrew" ] && ! command -v apt-get >/dev/null; then
        echo "Install your system's equivalents of these Debian packages: ${packages[*]}" >&2
        exit 1
    fi
    echo "Installing ${packages[*]}"
    if [ -n "$homebrew" ]; then
        brew install "${packages[@]}"
    elif [ "$(id -u)" = 0 ]; then
        deploy/apt_install.sh "${packages[@]}"
    else
        sudo deploy/apt_install.sh "${packages[@]}"
    fi
}

build() {
    local packages
    packages=$(missing "${required[@]}")
    if [ -n "$packages" ]; then
        echo "Missing packages: $packages" >&2
        echo "Run ./build.sh demo to install them, or: $install_command $packages" >&2
        exit 1
    fi
    packages=$(missing "${optional[@]}")
    [ -z "$packages" ] || echo "Some features are left out, for lack of: $packages"
    # Configuring each time finds the packages that were installed since the last build.
    if [ -f build/release/build.ninja ]; then
        meson setup --reconfigure build/release "$@"
    else
        meson setup build/release ${default_option:+"$default_option"} "$@"
    fi
    ninja -C build/release
}

action=build
if [ $# -gt 0 ] && [[ $1 != -D* ]]; then
    action=$1
    shift
fi
case $action in
build)
    build "$@"
    ;;
demo)
    install "${required[@]}" "${optional[@]}"
    build "$@"
    printf 'position startpos\ngo movetime 2000\nwait\n' | build/release/leeward
    ;;
test)
    install "${required[@]}" "${optional[@]}" "${for_tests[@]}"
    build "$@"
    ninja -C build/release test-programs
    [ -x build/venv/bin/pip ] || "$python" -m venv build/venv
    build/venv/bin/pip install --quiet --disable-pip-version-check -r tests/requirements.txt
    build/venv/bin/python tests/support/get_chess_data.py
    exec build/venv/bin/pytest --numprocesses=2 --dist=worksteal "${tests[@]}"
    ;;
-h | --help)
    usage
    ;;
*)
    usage >&2
    exit 2
    ;;
esac
