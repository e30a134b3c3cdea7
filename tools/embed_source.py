#!/usr/bin/env python3
"""Joins GPU kernels into one C string, which the engine compiles at run time.

embed_source.py NAME OUT FILE...
"""

import pathlib
import sys


def main() -> None:
    name, out, *paths = sys.argv[1:]
    text = ""
    for path in map(pathlib.Path, paths):
        text += f'#line 1 "{path.name}"\n'
        # The files come in the order of their includes, so those lines are not needed. Each is left
        # blank, to keep the line numbers in the compiler's messages right.
        for line in path.read_text().splitlines():
            text += "\n" if line.startswith(("#include", "#pragma once")) else line + "\n"
    # The text is written as an array of numbers, since C need not accept a string literal this long.
    pathlib.Path(out).write_text(f"const char {name}[] = {{{','.join(map(str, text.encode('ascii')))},0}};\n")


if __name__ == "__main__":
    main()
