"""A trained tower as one of lc0's weight files."""

from collections.abc import Iterator
from typing import Any

import torch
from netfile import PLANES, new_net, store

from train.model import CLOCK_INPUT, CLOCK_SCALE, SEEN_PLANES, Convolution, Tower


def store_tensor(layer: Any, values: torch.Tensor) -> None:
    store(layer, values.detach().cpu().double().numpy())


def store_convolution(block: Any, convolution: Convolution, filters: torch.Tensor) -> None:
    norm: Any = convolution.norm
    gain = norm.weight / (norm.running_var + norm.eps).sqrt()
    store_tensor(block.weights, filters * gain[:, None, None, None])
    store_tensor(block.biases, norm.bias - gain * norm.running_mean)


def layers_of(tower: Tower, weights: Any) -> Iterator[tuple[Any, Any]]:
    """Pairs each layer of the weight file with the tower's Convolution or parameter that it holds."""
    yield weights.input, tower.input
    blocks: Any = tower.blocks
    for stored, block in zip(weights.residual, blocks):
        yield from ((stored.conv1, block.first), (stored.conv2, block.second))
        yield from ((stored.se.w1, block.squeeze.weight), (stored.se.b1, block.squeeze.bias))
        yield from ((stored.se.w2, block.excite.weight), (stored.se.b2, block.excite.bias))
    yield weights.value, tower.value
    yield weights.ip4_pol_w, tower.promotion.weight
    stems = {"ip_pol": tower.embedding, "ip2_pol": tower.query, "ip3_pol": tower.key}
    for stem, dense in (stems | {"ip1_val": tower.value_hidden, "ip2_val": tower.wdl}).items():
        yield getattr(weights, f"{stem}_w"), dense.weight
        yield getattr(weights, f"{stem}_b"), dense.bias


def filters_for_all_planes(convolution: Convolution) -> torch.Tensor:
    seen = convolution.filters().detach().clone()
    seen[:, CLOCK_INPUT] *= CLOCK_SCALE
    filters = seen.new_zeros(len(seen), PLANES, 3, 3)
    filters[:, SEEN_PLANES] = seen
    return filters


def net_of(tower: Tower, steps: int) -> Any:
    net = new_net()
    header = net.format.network_format
    header.network, header.policy, header.moves_left = 4, 3, 0
    net.training_params.training_steps = steps
    for _ in tower.blocks:
        net.weights.residual.add()
    for stored, part in layers_of(tower, net.weights):
        if isinstance(part, Convolution):
            store_convolution(
                stored, part, filters_for_all_planes(part) if part is tower.input else part.filters()
            )
        else:
            store_tensor(stored, part)
    return net
