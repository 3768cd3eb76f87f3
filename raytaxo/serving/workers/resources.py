"""What a replica that runs a model takes of its machine."""

import os

import ray

from raytaxo.cluster import claim_device

# oneDNN, and PyTorch around it, each keep 1,024 compiled kernels, one for each shape of input.
_KERNEL_CACHES = ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY")


def claim_resources(*, all_cores: bool) -> None:
    """Call it before importing torch, which reads the variables.

    Ray gives a replica a thread for each CPU that it reserved. With `all_cores`, one that
    reserved none has a thread for each of its node's.
    """
    for name in _KERNEL_CACHES:
        os.environ.setdefault(name, "384")  # keeps a long-lived replica's memory flat
    context = ray.get_runtime_context()
    if all_cores and not context.get_assigned_resources().get("CPU"):
        (node,) = (node for node in ray.nodes() if node["NodeID"] == context.get_node_id())
        threads = str(max(1, int(node["Resources"].get("CPU", 1))))
        os.environ.update(OMP_NUM_THREADS=threads, MKL_NUM_THREADS=threads)
    claim_device()
