#!/usr/bin/env python3
"""Writes a net with random weights in a real net's shape, for timing and for tests.

    make_net.py bt4 bt4.pb.gz
    make_net.py tower tower.pb.gz --layers 20 --width 256

The weights are scaled so that activations keep a usual size, and the outputs depend on the position.
"""

import argparse
import dataclasses
import math
import pathlib
from typing import Any

import numpy as np
from netfile import PLANES, new_net, store, write_net

CLOCK_PLANE, SQUARES = 109, 64


@dataclasses.dataclass
class Shape:
    layers: int
    width: int
    heads: int = 0  # Attention heads. With none, the net is a residual tower.
    ffn: int = 0
    position_code: int = 32
    smolgen: int = 256
    head_width: int = 0  # Channels of the value and moves-left heads. 0 gives those of real nets.
    hidden: int = 128
    outliers: float = 1  # Makes a few channels of each layer this many times the others, as training does.


SHAPES = {
    "tower": Shape(10, 128),
    "tiny": Shape(3, 64, heads=2, ffn=128, position_code=8, smolgen=32),
    "t1": Shape(10, 256, heads=8, ffn=1024),
    "bt3": Shape(15, 768, heads=24, ffn=1024, position_code=512),
    "bt4": Shape(15, 1024, heads=32, ffn=1536, position_code=512),
}


class Maker:
    def __init__(self, shape: Shape, seed: int) -> None:
        self.shape = shape
        self.random = np.random.default_rng(seed)

    def emphasis(self, channels: int) -> Any:
        """A factor for each channel, which makes a few of them outliers.

        One layer multiplies its outputs by these and the next divides its inputs by them, so that the
        activations after that keep their usual size.
        """
        factors = np.ones(channels, dtype=np.float32)
        factors[5::50] = self.shape.outliers
        return factors

    def normal(self, deviation: float, *size: int) -> Any:
        return self.random.standard_normal(size, dtype=np.float32) * deviation

    def matrix(self, outputs: int, inputs: int, gain: float = 1) -> Any:
        return self.normal(gain / math.sqrt(inputs), outputs, inputs)

    def dense(self, owner: Any, stem: str, outputs: int, inputs: int, gain: Any = 1) -> None:
        store(getattr(owner, f"{stem}_w"), self.matrix(outputs, inputs) * gain)
        store(getattr(owner, f"{stem}_b"), self.normal(0.1, outputs))

    def norm(self, owner: Any, stem: str, size: int) -> None:
        store(getattr(owner, f"{stem}_gammas"), 1 + self.normal(0.1, size))
        store(getattr(owner, f"{stem}_betas"), self.normal(0.1, size))

    def convolution(self, block: Any, weights: Any) -> None:
        store(block.weights, weights)
        store(block.biases, self.normal(0.1, len(weights)))

    def input_matrix(self, taps: int, extra: int) -> Any:
        """The first layer's weights, for `taps` squares of each plane and `extra` other inputs.

        They are larger than other layers', since few planes are set on any square. Those of the
        50-move counter's plane are smaller, since its value goes up to 100.
        """
        planes = self.normal(0.3 / math.sqrt(taps), self.shape.width, PLANES, taps)
        planes[:, CLOCK_PLANE] /= 20
        return np.hstack(
            [
                planes.reshape(self.shape.width, -1),
                self.normal(0.5 / math.sqrt(extra or 1), self.shape.width, extra),
            ]
        )

    def tower(self, weights: Any) -> None:
        width = self.shape.width
        self.convolution(weights.input, self.input_matrix(9, 0))
        for _ in range(self.shape.layers):
            block = weights.residual.add()
            self.convolution(
                block.conv1, self.matrix(width, 9 * width, gain=1.4) * self.emphasis(width)[:, None]
            )
            self.convolution(
                block.conv2, self.matrix(width, 9 * width, gain=0.7) / self.emphasis(width).repeat(9)
            )
            for number, outputs, inputs in ((1, width // 4, width), (2, 2 * width, width // 4)):
                store(getattr(block.se, f"w{number}"), self.matrix(outputs, inputs, gain=0.5))
                store(getattr(block.se, f"b{number}"), self.normal(0.1, outputs))
        self.convolution(weights.policy1, self.matrix(width, 9 * width))
        self.convolution(weights.policy, self.matrix(80, 9 * width))
        value, length = self.shape.head_width or 32, self.shape.head_width or 8
        self.convolution(weights.value, self.matrix(value, width))
        self.convolution(weights.moves_left, self.matrix(length, width))
        self.scalar_heads(weights, value, length)

    def ffn(self, ffn: Any) -> None:
        self.dense(ffn, "dense1", self.shape.ffn, self.shape.width, self.emphasis(self.shape.ffn)[:, None])
        self.dense(ffn, "dense2", self.shape.width, self.shape.ffn, 1 / self.emphasis(self.shape.ffn))

    def encoder(self, layer: Any) -> None:
        shape, smolgen = self.shape, layer.mha.smolgen
        emphasis = self.emphasis(shape.width)
        for stem, gain in (("q", 1), ("k", 1), ("v", emphasis[:, None]), ("dense", 1 / emphasis)):
            self.dense(layer.mha, stem, shape.width, shape.width, gain)
        store(smolgen.compress, self.matrix(32, shape.width))
        self.dense(smolgen, "dense1", shape.smolgen, 32 * SQUARES)
        self.norm(smolgen, "ln1", shape.smolgen)
        self.dense(smolgen, "dense2", shape.smolgen * shape.heads, shape.smolgen)
        self.norm(smolgen, "ln2", shape.smolgen * shape.heads)
        self.ffn(layer.ffn)
        for stem in ("ln1", "ln2"):
            self.norm(layer, stem, shape.width)

    def transformer(self, weights: Any) -> None:
        shape = self.shape
        self.dense(weights, "ip_emb_preproc", SQUARES * shape.position_code, 12 * SQUARES, gain=5)
        store(weights.ip_emb_w, self.input_matrix(1, shape.position_code))
        store(weights.ip_emb_b, self.normal(0.1, shape.width))
        self.norm(weights, "ip_emb_ln", shape.width)
        store(weights.ip_mult_gate, 1 + self.normal(0.1, shape.width, SQUARES))
        store(weights.ip_add_gate, self.normal(0.3, shape.width, SQUARES))
        self.ffn(weights.ip_emb_ffn)
        self.norm(weights, "ip_emb_ffn_ln", shape.width)
        weights.headcount = shape.heads
        store(weights.smolgen_w, self.matrix(SQUARES * SQUARES, shape.smolgen))
        for _ in range(shape.layers):
            self.encoder(weights.encoder.add())
        self.dense(weights, "ip_pol", shape.width, shape.width)
        self.dense(weights, "ip2_pol", shape.width, shape.width, gain=1.5)
        self.dense(weights, "ip3_pol", shape.width, shape.width, gain=1.5)
        store(weights.ip4_pol_w, self.matrix(4, shape.width))
        value, length = shape.head_width or 128, shape.head_width or 32
        self.dense(weights, "ip_val", value, shape.width)
        self.dense(weights, "ip_mov", length, shape.width)
        self.scalar_heads(weights, value, length)

    def scalar_heads(self, weights: Any, value_channels: int, length_channels: int) -> None:
        hidden = self.shape.hidden
        self.dense(weights, "ip1_val", hidden, SQUARES * value_channels, gain=1.4)
        self.dense(weights, "ip2_val", 3, hidden, gain=1.4)
        self.dense(weights, "ip1_mov", hidden, SQUARES * length_channels)
        store(weights.ip2_mov_w, self.matrix(1, hidden, gain=10))
        store(weights.ip2_mov_b, np.array([60.0]))


def make_net(shape: Shape, seed: int = 1) -> Any:
    net = new_net()
    header = net.format.network_format
    if shape.heads:
        header.network, header.policy, header.input_embedding = 6, 3, 2
        header.default_activation, header.smolgen_activation = 1, 7  # Mish and swish.
        Maker(shape, seed).transformer(net.weights)
    else:
        header.network, header.policy = 4, 2
        Maker(shape, seed).tower(net.weights)
    return net


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("out", type=pathlib.Path)
    parser.add_argument("--layers", type=int)
    parser.add_argument("--width", type=int)
    parser.add_argument("--outliers", type=float, help="how many times larger a few channels are")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    changes = {name: value for name in ("layers", "width", "outliers") if (value := getattr(args, name))}
    write_net(make_net(dataclasses.replace(SHAPES[args.shape], **changes), args.seed), args.out)


if __name__ == "__main__":
    main()
