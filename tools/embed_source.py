#!/usr/bin/env python3
"""Joins source files into one C string, for a compiler that runs later: embed_source.py NAME OUT FILE..."""

import pathlib
import sys


def main() -> None:
    name, out, *paths = sys.argv[1:]
    text = ""
    for path in map(pathlib.Path, paths):
        text += f'#line 1 "{path.name}"\n'
        # The order of the files does the work of the includes. Blank lines keep the numbers right.
        for line in path.read_text().splitlines():
            text += "\n" if line.startswith(("#include", "#pragma once")) else line + "\n"
    # As numbers, since C need not accept a string literal this long.
    pathlib.Path(out).write_text(f"const char {name}[] = {{{','.join(map(str, text.encode('ascii')))},0}};\n")


if __name__ == "__main__":
    main()
