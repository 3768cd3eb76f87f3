"""Keeps a long-lived replica's memory flat."""

import os

# oneDNN, and PyTorch around it, each keep 1,024 compiled kernels, one for each shape of input.
_KERNEL_CACHES = ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY")


def limit_kernel_caches() -> None:
    """Call it before the first product of matrices, which reads the variables."""
    for name in _KERNEL_CACHES:
        os.environ.setdefault(name, "384")
