"""A linear layer in 8-bit integers, for inference on CPUs. oneDNN multiplies them."""

import torch
from torch import Tensor, nn


def is_fast(device: torch.device) -> bool:
    """Without VNNI, oneDNN's sums of products can overflow."""
    return device.type == "cpu" and torch.cpu._is_vnni_supported()


class Int8Linear(nn.Module):
    """Weights are scaled by row and inputs by token, so a batch changes no answer."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach().float()
        self.scales = weight.abs().amax(1).clamp(min=1e-12) / 127
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        whole = (weight / self.scales[:, None]).round_().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(whole, None)
        bias = self.zeros if layer.bias is None else layer.bias.detach()
        self.bias = bias.to(layer.weight.dtype)

    def forward(self, x: Tensor) -> Tensor:
        rows = x.flatten(0, -2).to(self.bias.dtype)
        scale = rows.abs().amax(1, keepdim=True).clamp(min=1e-6) / 126
        # Only unsigned inputs get a fast kernel.
        whole = (rows / scale).add_(128).round_().to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, 128, self.packed, self.scales, self.zeros, None,
            1.0, 0, rows.dtype, "none", [], "",
        )  # fmt: skip
        return torch.addcmul(self.bias, product, scale).unflatten(0, x.shape[:-1])
