#!/usr/bin/env bash
# Cross-builds on Debian, and writes a zip for 64-bit Windows to build/packages.
#   packaging/windows.sh [--without-clblast] [meson options]
# Debian has no Windows builds of protobuf-c, Fathom and CLBlast, so they are built from its source packages.
set -euo pipefail
cd "$(dirname "$0")/.."
deps=$PWD/build/windows-deps
target=x86_64-w64-mingw32
packages=(protobuf-c fathom clblast)
if [ "${1:-}" = --without-clblast ]; then
    unset 'packages[2]'
    shift
fi

# With a list of sources of its own, this needs no root and changes nothing in the system.
get_source() {
    [ ! -d "$deps/$1" ] || return 0
    mkdir -p "$deps"/apt/{parts,lists/partial}
    sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >"$deps/apt/parts/debian.sources" 2>/dev/null ||
        sed -n 's/^deb /deb-src /p' /etc/apt/sources.list >"$deps/apt/parts/debian.list"
    local apt=(apt-get -qq -o "Dir::Etc::SourceParts=$deps/apt/parts" -o Dir::Etc::SourceList=/dev/null
        -o "Dir::State::Lists=$deps/apt/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=)
    (cd "$deps/apt" && "${apt[@]}" update && "${apt[@]}" source --download-only "$1" &&
        dpkg-source -q --no-check -x "$1"_*.dsc "$deps/$1")
}

build_protobuf-c() {
    "$target-gcc-posix" -O2 -c "$deps/protobuf-c/protobuf-c/protobuf-c.c" -o "$deps/protobuf-c.o"
    "$target-ar" rcs "$deps/libprotobuf-c.a" "$deps/protobuf-c.o"
    printf '%s\n' "Name: libprotobuf-c" "Description:" "Version: 1" "Cflags: -I$deps/protobuf-c" \
        "Libs: -L$deps -lprotobuf-c" >"$deps/libprotobuf-c.pc"
}

build_fathom() {
    "$target-gcc-posix" -O2 -w -shared -static -s -DTB_NO_HW_POP_COUNT -I"$deps/fathom/src" "$deps/fathom/src/tbprobe.c" -o "$deps/fathom.dll"
    cp "$deps"/fathom/src/{tbprobe,tbconfig}.h "$deps/include"
}

build_clblast() {
    [ ! -f "$deps/clblast.dll" ] || return 0
    # Each OpenCL 1.2 function is a name for the import library. Windows has OpenCL.dll with any GPU driver.
    { echo EXPORTS && grep -o '^cl[A-Za-z0-9]*' /usr/include/CL/cl.h | sort -u; } >"$deps/OpenCL.def"
    "$target-dlltool" -D OpenCL.dll -d "$deps/OpenCL.def" -l "$deps/libOpenCL.a"
    cmake -S "$deps/clblast" -B "$deps/clblast/out" -G Ninja -DCMAKE_SYSTEM_NAME=Windows -DTUNERS=OFF \
        -DCMAKE_C_COMPILER="$target-gcc-posix" -DCMAKE_CXX_COMPILER="$target-g++-posix" \
        -DCMAKE_SHARED_LINKER_FLAGS="-static -s" -DOPENCL_INCLUDE_DIRS="$deps/include" -DOPENCL_LIBRARIES="$deps/libOpenCL.a"
    ninja -C "$deps/clblast/out" clblast
    cp "$deps/clblast/out/libclblast.dll" "$deps/clblast.dll"
}

mkdir -p "$deps/include" build/packages
cp -r /usr/include/CL /usr/include/clblast_c.h "$deps/include"
for package in "${packages[@]}"; do
    get_source "$package"
    "build_$package"
done

again=()
[ ! -f build/windows/build.ninja ] || again=(--reconfigure)
meson setup "${again[@]}" build/windows --cross-file=packaging/mingw.ini --pkg-config-path="$deps" -Dc_args="-isystem $deps/include" \
    -Dstatic_libraries=true -Dtests=disabled -Dblas=disabled -Dopencl=enabled -Dsyzygy=enabled "$@"
ninja -C build/windows

name=leeward-$(sed -n 's/.*LEEWARD_VERSION "\(.*\)"/\1/p' build/windows/src/version.h)-windows-x86_64
folder=build/windows/$name
rm -rf "$folder"
mkdir "$folder"
"$target-strip" -o "$folder/leeward.exe" build/windows/leeward.exe
cp "$folder/leeward.exe" "$folder/lc0.exe"
"$target-strip" -o "$folder/libleeward-0.dll" build/windows/src/library/libleeward-0.dll
cp -r README.md LICENSE docs src/library/leeward.h "$deps"/*.dll "$folder"
cat /usr/share/doc/{libz-mingw-w64-dev,mingw-w64-common}/copyright "$deps"/*/debian/copyright >"$folder/LICENSE-libraries"
(cd build/windows && python3 -m zipfile -c "../packages/$name.zip" "$name")
