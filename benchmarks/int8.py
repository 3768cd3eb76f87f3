"""What int8 arithmetic gains in speed and costs in accuracy, on one core.

python benchmarks/int8.py GOLD [GOLD ...]
"""

import sys
import time

import torch

import raytaxo
from raytaxo.formats import read_taxonomies
from raytaxo.policy.evaluation import evaluate
from raytaxo.policy.gold import GoldTree


def main() -> None:
    torch.set_num_threads(1)
    trees = [GoldTree(tree) for path in sys.argv[1:] for tree in read_taxonomies(path)]
    raytaxo.load()  # so that neither pays for the imports
    for int8 in (False, True):
        began = time.perf_counter()
        policy = raytaxo.load(int8=int8)
        loaded = time.perf_counter()
        scores = evaluate(policy, trees)
        print(
            f"int8={int8}: {scores['ancestor_f1']:.1f} / {scores['edge_f1']:.1f}, loads in "
            f"{loaded - began:.1f} s, {len(trees) / (time.perf_counter() - loaded):.1f} trees/s"
        )


if __name__ == "__main__":
    main()
