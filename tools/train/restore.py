"""Reads a net that this trainer has written back into a Tower, so that it can be trained further."""

import functools
from typing import Any

import numpy as np
import torch
from netfile import PLANES, values_of
from torch import Tensor

from train.export import layers_of
from train.model import CLOCK_INPUT, CLOCK_SCALE, SEEN_PLANES, Convolution, Tower


def tensor_of(layer: Any, count: int) -> Tensor:
    values = values_of(layer)
    if len(values) != count:
        raise ValueError("the net to start from has another shape, or is not from this trainer")
    return torch.from_numpy(values.astype(np.float32))


def unfold_norm(lengths: Tensor, biases: Tensor, norm: Any, inputs: tuple[Tensor]) -> None:
    """Sets a batch norm so that, on these inputs, it only multiplies by `lengths` and adds `biases`.

    The file has each norm folded into its convolution, so the restored norm must not normalize again.
    """
    variance, mean = torch.var_mean(inputs[0], (0, 2, 3), correction=0)
    norm.weight.copy_(lengths * (variance + norm.eps).sqrt())
    norm.bias.copy_(biases + lengths * mean)
    norm.running_mean.copy_(mean)
    norm.running_var.copy_(variance)


@torch.no_grad()
def restore(tower: Tower, net: Any, planes: Tensor, moves: Tensor) -> None:
    """Loads the net's weights. `planes` and `moves` are a few thousand positions to set the norms by."""
    if len(net.weights.residual) != len(tower.blocks):
        raise ValueError(f"the net to start from has {len(net.weights.residual)} blocks")
    hooks = []
    for stored, part in layers_of(tower, net.weights):
        if not isinstance(part, Convolution):
            part.copy_(tensor_of(stored, part.numel()).view_as(part))
            continue
        outputs = len(part.weight)
        if part is tower.input:
            rows = tensor_of(stored.weights, outputs * PLANES * 9).view(outputs, PLANES, 9)[:, SEEN_PLANES]
            rows[:, CLOCK_INPUT] /= CLOCK_SCALE
        else:
            rows = tensor_of(stored.weights, part.weight.numel())
        rows = rows.reshape(outputs, -1).to(planes.device)
        lengths = rows.norm(dim=1).clamp(min=1e-9)  # The optimizer's steps suit rows of length 1.
        part.weight.copy_(rows / lengths[:, None])
        hook = functools.partial(unfold_norm, lengths, tensor_of(stored.biases, outputs).to(planes.device))
        hooks.append(part.norm.register_forward_pre_hook(hook))
    tower.eval()(planes, moves)
    for handle in hooks:
        handle.remove()
