#!/usr/bin/env bash
# Writes a .deb, a tarball that runs from any folder, and a source archive of HEAD to build/packages.
# Arguments are meson options.
set -euo pipefail
cd "$(dirname "$0")/.."
out=$PWD/build/packages
stage=$out/stage
rm -rf build/linux "$stage"
mkdir -p "$out"

meson setup build/linux --prefix=/usr --strip -Dstatic_libraries=true -Dtests=disabled "$@"
meson install -C build/linux --quiet --destdir "$stage"
version=$(build/linux/leeward --version | cut -d ' ' -f 2)
cat /usr/share/doc/{zlib1g-dev,libprotobuf-c-dev}/copyright >"$stage/usr/share/doc/leeward/LICENSE-libraries"
gzip -9n "$stage/usr/share/man/man6/leeward.6"

git archive --prefix="leeward-$version/" -o "$out/leeward-$version-source.tar.gz" HEAD

# Only the tarball has the name lc0: the .deb must not take the place of an installed lc0.
folder=leeward-$version-linux-$(uname -m)
cp -a "$stage/usr" "$stage/$folder"
cp "$stage/$folder/bin/"{leeward,lc0}
tar -C "$stage" --owner=0 --group=0 -czf "$out/$folder.tar.gz" "$folder"
rm -r "${stage:?}/$folder"

glibc=$(objdump -p build/linux/leeward | grep -o 'GLIBC_[0-9.]\+' | cut -d _ -f 2 | sort -V | tail -n 1)
mkdir "$stage/DEBIAN"
echo "activate-noawait ldconfig" >"$stage/DEBIAN/triggers"
cat >"$stage/DEBIAN/control" <<END
Package: leeward
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The Leeward authors
Section: games
Priority: optional
Installed-Size: $(du -sk "$stage/usr" | cut -f 1)
Depends: libc6 (>= $glibc)
Recommends: libcurl4, ca-certificates, libfathom1
Suggests: ocl-icd-libopencl1, libclblast1, libopenblas0
Description: UCI chess engine for the nets of Leela Chess Zero
 It takes the nets, flags and options of lc0, and runs on CPUs, CUDA and OpenCL.
END
dpkg-deb --root-owner-group --build "$stage" "$out"
rm -r "$stage"
