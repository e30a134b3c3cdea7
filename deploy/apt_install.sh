#!/usr/bin/env bash
# Installs Debian packages, as root, and waits if another program holds apt's locks.
#   deploy/apt_install.sh PACKAGE...
# The code is in startup.sh, which needs it too and has to work as a single file.
set -euo pipefail
# shellcheck source=deploy/startup.sh
source "$(dirname "$0")/startup.sh"
apt_install "$@"
