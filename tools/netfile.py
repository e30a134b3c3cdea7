"""lc0's weight files as protobuf messages, by the schema that the engine is built from."""

import functools
import gzip
import pathlib
import subprocess
from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, message_factory

PLANES = 112
SCHEMA = pathlib.Path(__file__).resolve().parent.parent / "libs" / "proto" / "weights.proto"


@functools.cache
def net_class() -> Any:
    command = ["protoc-c", f"--proto_path={SCHEMA.parent}", "--descriptor_set_out=/dev/stdout", SCHEMA.name]
    files = descriptor_pb2.FileDescriptorSet.FromString(subprocess.check_output(command))
    return message_factory.GetMessages(files.file)["pb.Net"]


def new_net() -> Any:
    """A net without weights, whose header names the classical input, a WDL and a moves-left head."""
    net = net_class()(magic=0x1C0)
    net.min_version.minor = 30
    net.format.weights_encoding = 1
    header = net.format.network_format
    header.input, header.output, header.value, header.moves_left = 1, 2, 2, 1
    return net


def store(layer: Any, values: Any) -> None:
    """Puts the values into a layer as LINEAR16, the encoding of real nets: 16 bits from min to max."""
    low, high = float(values.min()), float(values.max())
    layer.min_val, layer.max_val = low, high
    layer.params = np.rint((values - low) * (65535 / ((high - low) or 1))).astype("<u2").tobytes()


def values_of(layer: Any) -> Any:
    """The values of a layer that is encoded as LINEAR16."""
    return layer.min_val + np.frombuffer(layer.params, "<u2") * ((layer.max_val - layer.min_val) / 65535)


def read_net(path: pathlib.Path) -> Any:
    return net_class().FromString(gzip.decompress(path.read_bytes()))


def write_net(net: Any, path: pathlib.Path) -> None:
    path.write_bytes(gzip.compress(net.SerializeToString(), compresslevel=1, mtime=0))
