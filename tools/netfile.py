"""lc0's weight files as protobuf messages, by the schema that the engine is built from."""

import functools
import gzip
import pathlib
import subprocess
from typing import Any

from google.protobuf import descriptor_pb2, message_factory

SCHEMA = pathlib.Path(__file__).resolve().parent.parent / "libs" / "proto" / "weights.proto"


@functools.cache
def net_class() -> Any:
    command = ["protoc-c", f"--proto_path={SCHEMA.parent}", "--descriptor_set_out=/dev/stdout", SCHEMA.name]
    files = descriptor_pb2.FileDescriptorSet.FromString(subprocess.check_output(command))
    return message_factory.GetMessages(files.file)["pb.Net"]


def read_net(path: pathlib.Path) -> Any:
    return net_class().FromString(gzip.decompress(path.read_bytes()))


def write_net(net: Any, path: pathlib.Path) -> None:
    path.write_bytes(gzip.compress(net.SerializeToString(), compresslevel=1, mtime=0))
