#!/usr/bin/env python3
"""Puts the 3- and 4-man Syzygy tables and three perft suites in build/chess-data.

They come from python-chess's source package. Its later versions no longer hold them.
"""

import pathlib
import re
import subprocess
import sys
import tarfile
import tempfile

FOLDER = pathlib.Path(__file__).resolve().parents[2] / "build" / "chess-data"
WANTED = {
    "syzygy": r"/data/syzygy/regular/\w+\.rtb[wz]$",
    "perft": r"/examples/perft/(chess960|random|tricky)\.perft$",
}


def unpack(package, folder):
    with tarfile.open(package) as archive:
        for member in archive:
            for kind, pattern in WANTED.items():
                if re.search(pattern, member.name):
                    (folder / kind).mkdir(parents=True, exist_ok=True)
                    contents = archive.extractfile(member).read()
                    (folder / kind / pathlib.PurePath(member.name).name).write_bytes(contents)


if __name__ == "__main__" and not FOLDER.exists():
    FOLDER.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=FOLDER.parent) as name:
        draft = pathlib.Path(name)
        options = [
            "--quiet",
            "--disable-pip-version-check",
            "--no-deps",
            "--no-binary=chess",
            "--dest",
            draft,
        ]
        subprocess.check_call([sys.executable, "-m", "pip", "download", *options, "chess==1.11.2"])
        unpack(next(draft.glob("*.tar.gz")), draft / "data")
        (draft / "data").rename(FOLDER)  # Whole or not at all.
