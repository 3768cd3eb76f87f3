"""Averages a policy with a fine-tune of it, and fits the confidences again.

python scripts/blend_policies.py FIRST FINE_TUNED HELD_OUT_FOLDER OUTPUT
"""

import sys
from pathlib import Path

from raytaxo.policy.policy import Policy
from raytaxo.training.data.hints import add_recollections
from raytaxo.training.data.splits import draw_dev_trees
from raytaxo.training.objective import calibrate


def main(first: str, fine_tuned: str, held_out: str, output: str) -> None:
    policy, before = Policy.open(fine_tuned), Policy.read(first).tensors
    for name, weight in policy.weights().items():
        weight.lerp_(before[name].to(weight), 0.5)
    dev = []
    for path in sorted(Path(held_out).iterdir()):
        for tree in draw_dev_trees(path, forests=True):
            add_recollections(tree, policy.network.lexicon, (path.stem,))
            dev.append(tree)
    calibrate(policy, dev)
    policy.provenance |= {"averaged_with_its_start": True, "scores": {}}
    policy.save(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
