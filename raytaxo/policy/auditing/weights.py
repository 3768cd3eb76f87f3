"""What each sign counts for, as `benchmarks/auditing.py --fit` prints it. The last is a bias."""

import torch
from torch import Tensor

PLACING = (1.47, 0.71, 0.98, 11.94, 1.43, 1.52, -1.68, 1.2, 2.72, -0.84, 2.75, 0.94, 0.0)
DOUBT = (-0.86, 0.62, -0.06, -0.71, 0.24, 0.56, -0.84, -2.54, -1.49, 1.31, -3.73)
SWAPPING = (4.88, 8.53, 5.88, -4.53, 1.71, -1.97, 2.47, -0.67, -4.09)
# These two are estimates, not yet fitted.
MISPLACED = (0.75, -0.3, 0.15, -0.9)
REVERSED = (0.6, 0.5, -0.5, -1.0)


def log_odds(signs: Tensor, weights: tuple[float, ...]) -> Tensor:
    return signs @ torch.tensor(weights[:-1]) + weights[-1]
