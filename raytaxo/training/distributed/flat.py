"""Weights and gradients travel as one float32 array, which Ray shares without a copy."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn


def flatten(tensors: Iterable[Tensor]) -> np.ndarray:
    return torch.cat([tensor.detach().reshape(-1).float() for tensor in tensors]).cpu().numpy()


def unflatten(flat: Tensor, like: Iterable[Tensor]) -> list[Tensor]:
    """Views of `flat` in the shapes of `like`."""
    shapes = [tensor.shape for tensor in like]
    pieces = flat.split([shape.numel() for shape in shapes])
    return [piece.view(shape) for piece, shape in zip(pieces, shapes, strict=True)]


def trainable(network: nn.Module) -> list[nn.Parameter]:
    return [parameter for parameter in network.parameters() if parameter.requires_grad]
