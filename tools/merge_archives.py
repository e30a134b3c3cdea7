#!/usr/bin/env python3
"""Make the static library: one object, whose only global names are those of leeward.h.

    merge_archives.py OUTPUT OBJCOPY AR API_ARCHIVE ARCHIVE... -- COMPILER...

All of the first archive goes in, and of the others what that needs.
"""

import pathlib
import subprocess
import sys
import tempfile


def main() -> None:
    split = sys.argv.index("--")
    output, objcopy, ar, api, *others = sys.argv[1:split]
    with tempfile.TemporaryDirectory() as folder:
        merged = pathlib.Path(folder, "leeward.o")
        inputs = ["-Wl,--whole-archive", api, "-Wl,--no-whole-archive", *others]
        subprocess.run([*sys.argv[split + 1 :], "-r", "-nostdlib", *inputs, "-o", merged], check=True)
        subprocess.run([objcopy, "--wildcard", "--keep-global-symbol=leeward_*", merged], check=True)
        pathlib.Path(output).unlink(missing_ok=True)
        subprocess.run([ar, "rcsD", output, merged], check=True)


if __name__ == "__main__":
    main()
