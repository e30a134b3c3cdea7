#!/usr/bin/env python3
"""Writes a .pb.gz net, inflated, as the C array that net/built_in.h declares: embed_net.py NET OUT"""

import gzip
import pathlib
import sys


def main() -> None:
    net, out = map(pathlib.Path, sys.argv[1:])
    numbers = ",".join(map(str, gzip.decompress(net.read_bytes())))
    out.write_text(
        '#include "net/built_in.h"\n'
        f"const uint8_t BUILT_IN_NET_BYTES[] = {{{numbers}}};\n"
        "const size_t BUILT_IN_NET_SIZE = sizeof BUILT_IN_NET_BYTES;\n"
    )


if __name__ == "__main__":
    main()
