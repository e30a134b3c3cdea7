"""Running the engine under a memory cap of 2 GB, on input that would need more."""

import gzip
import resource

from harness import run


def capped(*arguments, **options):
    return run(
        *arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)), **options
    )


def bomb(path, start, filler):
    """Gzip members may follow each other, so 10 GB cost one compression."""
    path.write_bytes(gzip.compress(start) + gzip.compress(filler * (10 << 20)) * 1024)
    return path
