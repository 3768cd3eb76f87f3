"""Averages a policy with its own fine-tune, which keeps most of what each is good at.

python scripts/blend_policies.py POLICY FINE_TUNED SHARE_OF_FINE_TUNED OUTPUT
"""

import sys
from pathlib import Path

import torch

from raytaxo.models.storage import read_policy, write_policy


def main(first: str, fine_tuned: str, share: str, output: str) -> None:
    before = read_policy(Path(first))[2]
    settings, provenance, after = read_policy(Path(fine_tuned))
    blend = after | {
        name: torch.lerp(before[name].float(), weight.float(), float(share))
        for name, weight in after.items()
        if weight.is_floating_point()  # not the lexicon
    }
    provenance |= {"blend_share": float(share), "scores": {}}
    write_policy(Path(output), settings, provenance, blend)


if __name__ == "__main__":
    main(*sys.argv[1:])
