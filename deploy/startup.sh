#!/usr/bin/env bash
# Turns a fresh Ubuntu or Debian machine into one that plays self-play games, and goes on after every restart.
# It is safe to run at every boot, as root. docs/cloud.md has the steps.

# ---- Fill these in, between the quotes. ---------------------------------------------------------------------

SOURCE='' # The address of Leeward's git repository.

# To send games to a training server, whose operator gives you these:
SERVER=''
USER_NAME=''
PASSWORD=''       # Any characters but the single quote.
CLIENT_VERSION='' # Only if that operator has agreed to it.

# Or, with no server, to keep the games on this machine:
NET='' # The address of a .pb.gz file.
SELFPLAY_FLAGS='--visits=800 --parallelism=32'

# ---- Nothing below needs changing. --------------------------------------------------------------------------

CLIENT_SOURCE=https://github.com/LeelaChessZero/lczero-client.git
PREFIX=/opt/leeward
STATE=/var/lib/leeward
UNIT=leeward-selfplay.service

say() {
    echo "leeward: $*" >&2
}

fail() {
    say "$*"
    exit 1
}

check_settings() {
    [ -n "$SERVER$NET" ] || fail "fill in SERVER, or else NET, at the top of the start-up script"
    [ -z "$SERVER" ] || { [ -n "$USER_NAME" ] && [ -n "$PASSWORD" ]; } || fail "SERVER needs USER_NAME and PASSWORD"
    [ -n "$SOURCE" ] || fail "fill in SOURCE at the top of the start-up script"
}

# At boot, the system's own updates may hold a lock for a while. DPkg::Lock::Timeout waits for only some of
# apt's locks, not for that of "update", and dpkg never waits. So this tries again, for half an hour.
when_unlocked() {
    local errors try
    for try in {1..180}; do
        { errors=$(LC_ALL=C DEBIAN_FRONTEND=noninteractive "$@" 2>&1 >&3); } 3>&1 && break
        if [ "$try" = 180 ] || ! grep -qE 'Could not get lock|locked by another process' <<<"$errors"; then
            say "$* failed: $errors"
            return 1
        fi
        [ "$try" != 1 ] || say "waiting for another program that is installing packages"
        sleep 10
    done
    [ -z "$errors" ] || echo "$errors" >&2
}

apt_install() {
    when_unlocked apt-get update -qq && when_unlocked apt-get install -y -qq --no-install-recommends "$@"
}

install() {
    local states
    # dpkg-query fails if it has never heard of one of them.
    if states=$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null) && ! grep -qvx installed <<<"$states"; then
        return 0
    fi
    say "installing $*"
    when_unlocked dpkg --configure -a || true # In case the last boot was cut off.
    apt_install "$@"
}

# Looks on the PCI bus for a display controller (class 0x03) from NVIDIA (vendor 0x10de).
has_nvidia_card() {
    local device
    for device in /sys/bus/pci/devices/*; do
        grep -qsx 0x10de "$device/vendor" && grep -qs ^0x03 "$device/class" && return 0
    done
    return 1
}

# Prefers CUDA 12, which runs on more cards than 13. The open kernel module needs a T4 or anything newer.
install_nvidia() {
    local system
    # shellcheck source=/dev/null
    system=$(. /etc/os-release && echo "$ID${VERSION_ID//./}")
    if ! dpkg -s cuda-keyring >/dev/null 2>&1; then
        curl -fsSL --retry 5 -o "$PREFIX/keyring.deb" \
            "https://developer.download.nvidia.com/compute/cuda/repos/$system/x86_64/cuda-keyring_1.1-1_all.deb"
        when_unlocked dpkg -i "$PREFIX/keyring.deb"
    fi
    install build-essential "linux-headers-$(uname -r)" nvidia-open
    local version=12-9
    apt-cache show "cuda-nvrtc-dev-$version" >/dev/null 2>&1 || version=13-1 # The newest systems have no CUDA 12.
    install "cuda-cudart-dev-$version" "cuda-crt-$version" "cuda-nvrtc-dev-$version" "libcublas-dev-$version"
    modprobe nvidia || fail "the NVIDIA driver does not load; restart the machine once"
    cuda_options=(-Dcuda=enabled "-Dnvidia_include=/usr/local/cuda-${version/-/.}/include"
        "-Dnvidia_libdirs=/usr/local/cuda-${version/-/.}/lib64")
}

# Gives a finished file its final name, so that a boot that is cut off leaves nothing half made under it.
publish() {
    sync "$1"
    mv "$1" "$2"
}

build_engine() {
    [ ! -x "$PREFIX/lc0" ] || return 0
    say "building the engine"
    install build-essential meson ninja-build pkg-config zlib1g-dev libprotobuf-c-dev protobuf-c-compiler
    rm -rf "$PREFIX/source"
    git clone --quiet --depth=1 "$SOURCE" "$PREFIX/source"
    "$PREFIX/source/build.sh" "${cuda_options[@]}" >"$PREFIX/build.log" 2>&1 || fail "the build failed; see $PREFIX/build.log"
    publish "$PREFIX/source/build/release/lc0" "$PREFIX/lc0"
}

build_client() {
    [ ! -x "$PREFIX/client" ] || return 0
    say "building lczero-client"
    install golang-go
    rm -rf "$PREFIX/client-source"
    git clone --quiet --depth=1 "$CLIENT_SOURCE" "$PREFIX/client-source"
    (cd "$PREFIX/client-source" && HOME=$PREFIX go build -o "$PREFIX/client.new" lc0_main.go)
    publish "$PREFIX/client.new" "$PREFIX/client"
}

download_net() {
    local net
    net=$STATE/net-$(printf %s "$NET" | sha256sum | cut -c1-16)
    if [ ! -f "$net" ]; then
        curl -fsSL --retry 5 -o "$net.new" "$NET"
        "$PREFIX/lc0" describenet --weights="$net.new" --backend-opts=precision=fp32 >/dev/null
        publish "$net.new" "$net"
    fi
    ln -sfn "$net" "$STATE/net"
}

write_run_script() {
    printf '#!/bin/bash\ncd %q && exec%s\n' "$PREFIX" "$(printf ' %q' "$@")" >"$PREFIX/run.new"
    chmod +x "$PREFIX/run.new"
    publish "$PREFIX/run.new" "$PREFIX/run"
}

# The password goes through a pipe from a shell builtin, so it is on no command line.
write_client_files() {
    local to_json='import json, sys; print(json.dumps(dict(zip(["User", "Pass"], sys.stdin.buffer.read().decode().split("\0")))))'
    (umask 077 && printf '%s\0%s' "$USER_NAME" "$PASSWORD" | python3 -c "$to_json" >"$STATE/client.json")
    write_run_script ./client "--hostname=$SERVER" "--config=$STATE/client.json" "--cache=$STATE" \
        ${CLIENT_VERSION:+"--lc0args=--client-version=$CLIENT_VERSION"}
}

write_selfplay_files() {
    local flags
    read -ra flags <<<"$SELFPLAY_FLAGS"
    write_run_script ./lc0 selfplay "--weights=$STATE/net" --training=true "--training-dir=$STATE/games" "${flags[@]}"
}

print_unit() {
    cat <<END
[Unit]
Description=Leeward self-play
Wants=network-online.target
After=network-online.target
StartLimitIntervalSec=0

[Service]
User=leeward
Environment=HOME=$STATE
ExecStart=$PREFIX/run
Restart=always
RestartSec=30

[Install]
WantedBy=multi-user.target
END
}

main() {
    set -euo pipefail
    local cuda_options=()
    check_settings
    mkdir -p "$PREFIX" "$STATE"
    install ca-certificates curl git python3
    if has_nvidia_card; then
        install_nvidia
    fi
    build_engine
    if [ -n "$SERVER" ]; then
        build_client
        write_client_files
    else
        download_net
        write_selfplay_files
    fi
    id leeward >/dev/null 2>&1 || useradd --system --home-dir "$STATE" --shell /usr/sbin/nologin leeward
    chown -R leeward: "$STATE"
    print_unit >"/etc/systemd/system/$UNIT"
    systemctl daemon-reload
    systemctl enable "$UNIT"
    systemctl restart --no-block "$UNIT"
    say "running; follow it with: journalctl -f -u $UNIT"
}

# The tests and apt_install.sh read the functions without running them.
(return 0 2>/dev/null) || main
