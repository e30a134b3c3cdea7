"""A trained tower as one of lc0's weight files."""

from typing import Any

import torch
from netfile import PLANES, new_net, store

from train.model import CLOCK_INPUT, CLOCK_SCALE, SEEN_PLANES, Convolution, Tower


def store_tensor(layer: Any, values: torch.Tensor) -> None:
    store(layer, values.detach().cpu().double().numpy())


def store_convolution(block: Any, convolution: Convolution, filters: torch.Tensor | None = None) -> None:
    norm: Any = convolution.norm
    gain = norm.weight / (norm.running_var + norm.eps).sqrt()
    store_tensor(
        block.weights, (convolution.filters() if filters is None else filters) * gain[:, None, None, None]
    )
    store_tensor(block.biases, norm.bias - gain * norm.running_mean)


def net_of(tower: Tower, steps: int) -> Any:
    net = new_net()
    header, weights = net.format.network_format, net.weights
    header.network, header.policy, header.moves_left = 4, 3, 0
    net.training_params.training_steps = steps

    seen = tower.input.filters().detach().clone()
    seen[:, CLOCK_INPUT] *= CLOCK_SCALE
    filters = seen.new_zeros(len(seen), PLANES, 3, 3)
    filters[:, SEEN_PLANES] = seen
    store_convolution(weights.input, tower.input, filters)
    blocks: Any = tower.blocks
    for block in blocks:
        stored = weights.residual.add()
        store_convolution(stored.conv1, block.first)
        store_convolution(stored.conv2, block.second)
        for number, dense in ((1, block.squeeze), (2, block.excite)):
            store_tensor(getattr(stored.se, f"w{number}"), dense.weight)
            store_tensor(getattr(stored.se, f"b{number}"), dense.bias)
    store_convolution(weights.value, tower.value)
    store_tensor(weights.ip4_pol_w, tower.promotion.weight)
    stems = {"ip_pol": tower.embedding, "ip2_pol": tower.query, "ip3_pol": tower.key}
    for stem, dense in (stems | {"ip1_val": tower.value_hidden, "ip2_val": tower.wdl}).items():
        store_tensor(getattr(weights, f"{stem}_w"), dense.weight)
        store_tensor(getattr(weights, f"{stem}_b"), dense.bias)
    return net
