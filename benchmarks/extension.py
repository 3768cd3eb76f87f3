"""How often a held-out leaf's first choice of parent is right, and how often one of three is.

    python benchmarks/extension.py TAXONOMY ... [--model URI] [--fine-tune]

A seeded fifth of each taxonomy's leaves is held out. --fine-tune first trains on the rest.
"""

import argparse
import random
import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import raytaxo
from raytaxo.metrics import main_root, suffix_rule
from raytaxo.policy.gold import GoldTree
from raytaxo.policy.policy import Policy
from raytaxo.taxonomy import Taxonomy


def split(path: Path) -> tuple[Taxonomy, dict[str, list[str]]]:
    """The rest of the taxonomy, and each held-out leaf's parents."""
    gold = GoldTree(raytaxo.read_taxonomy(path)).gold()
    parents = gold.parents()
    leaves = sorted({edge.child for edge in gold.edges} - {edge.parent for edge in gold.edges})
    held = {leaf: parents[leaf] for leaf in random.Random(0).sample(leaves, len(leaves) // 5)}
    rest = Taxonomy(
        (concept for concept in gold.concepts.values() if concept.id not in held),
        (edge for edge in gold.edges if edge.child not in held),
    )
    return rest, held


def fine_tuned(rest: Taxonomy, model: str | None) -> Policy:
    with TemporaryDirectory() as folder:
        rest.write(f"{folder}/rest.json")
        options = [f"start_from={model or 'shipped'}", f"output={folder}/out", "registered=false"]
        command = [sys.executable, "-m", "raytaxo.train", f"{folder}/rest.json", *options]
        subprocess.run(command, check=True)
        return raytaxo.load(f"{folder}/out")


def score(policy: Policy, rest: Taxonomy, held: dict[str, list[str]]) -> dict[str, float]:
    began = time.perf_counter()
    placed = [edge for edge in policy.extend(rest, list(held)).edges if edge.child in held]
    seconds = time.perf_counter() - began
    rule = suffix_rule([*rest.concepts, *held], main_root(rest)).parents()
    choices: dict[str, list[str | None]] = {leaf: [None] for leaf in held}  # if it fits nowhere
    choices |= {e.child: [e.parent, *(other.parent for other in e.alternatives)] for e in placed}
    return {
        "first": 100 * fmean(choices[leaf][0] in held[leaf] for leaf in held),
        "top three": 100 * fmean(not set(choices[leaf]).isdisjoint(held[leaf]) for leaf in held),
        "mean confidence": 100 * fmean(edge.confidence or 0 for edge in placed),
        "suffix rule": 100 * fmean(rule[leaf][0] in held[leaf] for leaf in held),
        "seconds": seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("taxonomies", type=Path, nargs="+")
    parser.add_argument("--model")
    parser.add_argument("--fine-tune", action="store_true")
    args = parser.parse_args()
    for path in args.taxonomies:
        rest, held = split(path)
        policy = fine_tuned(rest, args.model) if args.fine_tune else raytaxo.load(args.model)
        figures = (f"{name} {value:.1f}" for name, value in score(policy, rest, held).items())
        print(f"{path.name}, {len(held)} leaves:", ", ".join(figures), flush=True)


if __name__ == "__main__":
    main()
