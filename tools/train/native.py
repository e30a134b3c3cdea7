"""Trains a tower's body on the kernels of convolution.c and scaling.c. Boards have their channels last."""

import ctypes
import pathlib
from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function
from torch.nn import functional

from train.model import Convolution, Tower

POINTS, INPUT_BLOCK, OUTPUT_BLOCK = 36, 4, 16


class Kernels:
    def __init__(self, path: pathlib.Path) -> None:
        self.library = ctypes.CDLL(str(path.resolve()))
        self.library.convolution_apply.restype = ctypes.c_bool
        self.library.convolution_filter_gradient.restype = ctypes.c_bool
        self.to_points = torch.zeros(9, POINTS)
        for tap, points in zip(torch.eye(9), self.to_points):
            self.call("convolution_filter", tap, points)

    def call(self, name: str, *arguments: Tensor | int | None) -> None:
        dense = [part.contiguous() if isinstance(part, Tensor) else part for part in arguments]
        plain = (ctypes.c_void_p(part.data_ptr()) if isinstance(part, Tensor) else part for part in dense)
        if getattr(self.library, name)(*plain) is False:
            raise MemoryError

    def convolve(self, boards: Tensor, filters: Tensor) -> Tensor:
        outputs, inputs = filters.shape[:2]
        points = self.to_points.T @ filters.permute(2, 3, 1, 0).reshape(9, -1)
        out = boards.new_empty(len(boards), 8, 8, outputs)
        self.call("convolution_apply", boards, points, out, len(boards), inputs, outputs)
        return out


class Convolve(Function):
    """Gives the convolution, and each board's means and mean squares by channel."""

    @staticmethod
    def forward(ctx: Any, kernels: Kernels, boards: Tensor, filters: Tensor) -> tuple[Tensor, ...]:
        out = kernels.convolve(boards, filters)
        means, mean_squares = (out.new_zeros(len(out), len(filters)) for _ in range(2))
        kernels.call("moments", out, means, mean_squares, *means.shape)
        ctx.kernels = kernels
        ctx.save_for_backward(boards, filters, out)
        return out, means, mean_squares

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (boards, filters, out), (d_out, d_means, d_mean_squares) = ctx.saved_tensors, gradients
        kernels, (outputs, inputs) = ctx.kernels, filters.shape[:2]
        # d_out may be changed in place: it comes from Scale.backward, and nothing else reads it.
        kernels.call("moments_back", out, d_means, d_mean_squares, d_out, *d_means.shape)
        points = boards.new_zeros(POINTS, inputs * outputs)
        kernels.call("convolution_filter_gradient", boards, d_out, points, len(boards), inputs, outputs)
        d_filters = (kernels.to_points @ points).view(3, 3, inputs, outputs).permute(3, 2, 0, 1)
        if not ctx.needs_input_grad[1]:
            return None, None, d_filters
        return None, kernels.convolve(d_out, filters.flip(2, 3).transpose(0, 1)), d_filters


class Scale(Function):
    """relu(gains * boards + shifts + skip), with a gain and a shift for each board and channel."""

    @staticmethod
    def forward(
        ctx: Any, kernels: Kernels, boards: Tensor, gains: Tensor, shifts: Tensor, skip: Tensor | None
    ) -> Tensor:
        out = torch.empty_like(boards)
        kernels.call("scale", boards, gains, shifts, skip, out, *gains.shape)
        ctx.kernels, ctx.has_skip = kernels, skip is not None
        ctx.save_for_backward(boards, gains, out)
        return out

    @staticmethod
    def backward(ctx: Any, *d_out: Tensor) -> tuple[Tensor | None, ...]:
        boards, gains, out = ctx.saved_tensors
        gradients = torch.empty_like(boards), gains.new_zeros(gains.shape), gains.new_zeros(gains.shape)
        d_skip = torch.empty_like(boards) if ctx.has_skip else None
        ctx.kernels.call("scale_back", boards, gains, out, *d_out, *gradients, d_skip, *gains.shape)
        return None, *gradients, d_skip


class NativeTower:
    """Gives the outputs and gradients of a Tower in training mode, but updates no running statistics."""

    def __init__(self, tower: Tower, library: pathlib.Path) -> None:
        if len(tower.input.weight) % OUTPUT_BLOCK:
            raise ValueError(f"the kernels need a width that is a multiple of {OUTPUT_BLOCK}")
        self.tower, self.kernels = tower, Kernels(library)

    def convolve(self, layer: Convolution, boards: Tensor) -> tuple[Tensor, ...]:
        """The bare convolution, its means by board, and the gain and shift that its norm would apply."""
        filters = layer.filters()
        if extra := -boards.shape[3] % INPUT_BLOCK:
            boards = functional.pad(boards, (0, extra))
            filters = functional.pad(filters, (0, 0, 0, 0, 0, extra))
        out, means, mean_squares = Convolve.apply(self.kernels, boards, filters)
        mean = means.mean(0)
        gain = (
            layer.norm.weight * ((mean_squares.mean(0) - mean * mean).clamp(min=0) + layer.norm.eps).rsqrt()
        )
        return out, means, gain, layer.norm.bias - gain * mean

    def activated(self, layer: Convolution, boards: Tensor) -> Any:
        out, means, gain, shift = self.convolve(layer, boards)
        return Scale.apply(self.kernels, out, gain.expand_as(means), shift.expand_as(means), None)

    def __call__(self, planes: Tensor, moves: Tensor) -> tuple[Tensor, Tensor]:
        boards = self.activated(self.tower.input, planes.permute(0, 2, 3, 1))
        blocks: Any = self.tower.blocks
        for block in blocks:
            out, means, gain, shift = self.convolve(block.second, self.activated(block.first, boards))
            gate, lift = block.excitation(gain * means + shift)
            boards = Scale.apply(self.kernels, out, gate * gain, gate * shift + lift, boards)
        return self.tower.heads(boards.permute(0, 3, 1, 2), moves)
