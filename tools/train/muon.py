"""The Muon optimizer (Jordan and others, 2024), in fp32. PyTorch's own uses bf16, slow on many CPUs."""

import math
from typing import Any

import torch
from torch import Tensor

MOMENTUM, WEIGHT_DECAY = 0.95, 0.05


def orthogonalized(matrices: Tensor) -> Any:
    """Five Newton-Schulz steps, which bring each singular value near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalized(matrices.mT).mT
    x = matrices / torch.linalg.matrix_norm(matrices, keepdim=True).clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: list[Any]) -> None:
        super().__init__(matrices, {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        rate, matrices = self.param_groups[0]["lr"], self.param_groups[0]["params"]
        for shape in {matrix.shape for matrix in matrices}:
            alike = [matrix for matrix in matrices if matrix.shape == shape]
            directions = []
            for matrix in alike:
                average = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
                directions.append(matrix.grad.lerp(average.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM))
            # This makes a step as long as AdamW's, so that one learning rate suits both optimizers.
            length = 0.2 * math.sqrt(max(shape))
            for matrix, direction in zip(alike, orthogonalized(torch.stack(directions))):
                matrix.mul_(1 - rate * WEIGHT_DECAY).sub_(direction, alpha=rate * length)
