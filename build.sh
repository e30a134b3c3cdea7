#!/usr/bin/env bash
# Builds Leeward, and on request installs what that needs and runs it or its tests.
set -euo pipefail
cd "$(dirname "$0")"

usage() {
    cat <<'END'
Usage: ./build.sh [demo | test] [meson options, such as -Dblas=disabled]
  (nothing)  builds build/release/leeward and its copy lc0
  demo       installs missing packages (Debian, Ubuntu), builds, and runs a search
  test       installs missing packages, builds, and runs the tests
END
}

# Each entry is a Debian package, and a command that succeeds if what we need of it is there.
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

missing() {
    for entry in "$@"; do
        ${entry#*:} >/dev/null 2>&1 || printf '%s ' "${entry%%:*}"
    done
}

install() {
    local packages sudo=()
    read -ra packages <<<"$(missing "$@")"
    [ ${#packages[@]} -gt 0 ] || return 0
    if ! command -v apt-get >/dev/null; then
        echo "Install your system's equivalents of these Debian packages: ${packages[*]}" >&2
        exit 1
    fi
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    echo "Installing ${packages[*]}"
    "${sudo[@]}" deploy/apt_install.sh "${packages[@]}"
}

build() {
    local packages
    packages=$(missing "${required[@]}")
    if [ -n "$packages" ]; then
        echo "Missing packages: $packages" >&2
        echo "Run ./build.sh demo to install them, or: sudo apt-get install $packages" >&2
        exit 1
    fi
    packages=$(missing "${optional[@]}")
    [ -z "$packages" ] || echo "Some features are left out, for lack of: $packages"
    # Configuring each time finds the packages that were installed since the last build.
    if [ -f build/release/build.ninja ]; then
        meson setup --reconfigure build/release "$@"
    else
        meson setup build/release "$@"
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
    [ -x build/venv/bin/pip ] || python3 -m venv build/venv
    build/venv/bin/pip install --quiet --disable-pip-version-check -r tests/requirements.txt
    exec build/venv/bin/pytest --numprocesses=2 --dist=worksteal
    ;;
-h | --help)
    usage
    ;;
*)
    usage >&2
    exit 2
    ;;
esac
