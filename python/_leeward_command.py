"""The `leeward` command. It is outside the package, so that starting the program does not wait for numpy."""

import importlib.util
import os
import sys
from typing import NoReturn


def main() -> NoReturn:
    package = importlib.util.find_spec("leeward")
    if not package or not package.origin:
        sys.exit("error: the package leeward is not installed")
    program = os.path.join(os.path.dirname(package.origin), "leeward")
    if sys.platform == "win32":  # There execv() returns to the shell while the program still runs.
        import subprocess

        sys.exit(subprocess.call([program + ".exe", *sys.argv[1:]]))
    os.execv(program, [program, *sys.argv[1:]])
