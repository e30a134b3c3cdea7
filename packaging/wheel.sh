#!/usr/bin/env bash
# Writes a wheel to build/packages, for any Python from 3.10 on. It holds all that it needs but glibc.
# Arguments are meson options.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$PWD/build/wheel
rm -rf "$work" build/wheel-build
mkdir -p "$work" build/packages

files=$work/LICENSE-libraries
cat /usr/share/doc/{zlib1g-dev,libprotobuf-c-dev}/copyright >"$files"
fathom=$(cc -print-file-name=libfathom.so.1)
if [ -f "$fathom" ]; then
    cat /usr/share/doc/libfathom1/copyright >>"$files"
    files+=,$fathom
fi

python3 -m venv "$work/venv"
pip=("$work/venv/bin/pip" --quiet --disable-pip-version-check)
"${pip[@]}" install wheel
"${pip[@]}" wheel --no-deps --wheel-dir "$work" -Cbuild-dir=build/wheel-build -Csetup-args="-Dwheel_files=$files" \
    "${@/#/-Csetup-args=}" .

# meson-python ties a wheel to the Python that has built it, but ctypes needs no such tie.
glibc=$(objdump -p build/wheel-build/python/leeward/{leeward,libleeward.so} | grep -o 'GLIBC_2\.[0-9]*' | cut -d . -f 2 | sort -n | tail -n 1)
"$work/venv/bin/wheel" tags --remove --python-tag=py3 --abi-tag=none \
    --platform-tag="manylinux_2_${glibc}_$(uname -m)" "$work"/*.whl
mv "$work"/*.whl build/packages
