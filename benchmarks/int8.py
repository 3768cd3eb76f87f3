"""What int8 arithmetic in the encoder gains in speed and costs in accuracy, on a CPU.

    python benchmarks/int8.py GOLD [GOLD ...]

Weights are scaled by row, and activations by token. oneDNN multiplies them.
"""

import sys
import time

import torch
from torch import Tensor, nn

import raytaxo
from raytaxo.formats import read_taxonomies
from raytaxo.policy.encoder import Adapted
from raytaxo.policy.evaluation import evaluate
from raytaxo.policy.gold import GoldTree


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.float()
        self.scales = weight.abs().amax(1) / 127
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        whole = (weight / self.scales[:, None]).round().to(torch.int8)
        self.packed, self.bias = torch.ops.onednn.qlinear_prepack(whole, None), layer.bias

    def forward(self, x: Tensor) -> Tensor:
        rows = x.flatten(0, -2).to(self.bias.dtype)
        scale = rows.abs().amax(1, keepdim=True).clamp(min=1e-6) / 126
        # Only unsigned activations get a fast kernel.
        whole = (rows / scale).add_(128).round_().to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, 128, self.packed, self.scales, self.zeros, None,
            1.0, 0, rows.dtype, "none", [], "",
        )  # fmt: skip
        return torch.addcmul(self.bias, product, scale).unflatten(0, x.shape[:-1])


def main() -> None:
    trees = [GoldTree(tree) for path in sys.argv[1:] for tree in read_taxonomies(path)]
    policy = raytaxo.load()
    for name in ("as shipped", "int8"):
        began = time.process_time()
        scores = evaluate(policy, trees)
        rate = len(trees) / (time.process_time() - began)
        print(f"{name}: {scores['ancestor_f1']:.1f} / {scores['edge_f1']:.1f}, {rate:.1f} trees/s")
        for layer in policy.network.modules():
            if isinstance(layer, Adapted) and isinstance(layer.base, nn.Linear):
                layer.base = Int8Linear(layer.base)


if __name__ == "__main__":
    main()
