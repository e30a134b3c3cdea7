#!/usr/bin/env python3
"""Joins the files of the review's page into two C strings: what comes before the games, and what after.

embed_page.py OUT PAGE PART...

In the page, {{name}} stands for the part of that name, and {{games}} for the games.
"""

import pathlib
import sys


def main() -> None:
    out, page, *parts = map(pathlib.Path, sys.argv[1:])
    text = page.read_text(encoding="utf-8")
    for part in parts:
        text = text.replace("{{" + part.name + "}}", part.read_text(encoding="utf-8").strip())
    source = ""
    for name, half in zip(("PAGE_START", "PAGE_END"), text.split("{{games}}\n")):
        # An array of characters, since C need not accept a string literal this long.
        characters = "".join(f"'\\{byte:o}'," for byte in half.encode())
        source += f"const char {name}[] = {{{characters}0}};\n"
    out.write_text(source)


if __name__ == "__main__":
    main()
