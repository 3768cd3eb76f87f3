"""Ancestor and edge F1 on held-out WordNet trees, with bootstrap intervals.

    python benchmarks/accuracy.py DATA [--split dev|test|all] [MODEL ...]

DATA holds bansal/{dev,test}.ptb and bansal/definitions.json. "all" is both splits and the packaged
dev trees. Each policy after the first is also compared with the first, tree by tree. The lexicon
is off, since it holds these trees.
"""

import argparse
from pathlib import Path

import numpy as np

import raytaxo
from raytaxo.formats import read_taxonomies
from raytaxo.policy.evaluation import evaluate_suffix_rule, summarise, tree_scores
from raytaxo.policy.gold import GoldTree, read_glossaries
from raytaxo.training.data.dataset import champion_dev

CONDITIONS = ("terms", "one_root", "root", "definitions")


def interval(values: np.ndarray) -> str:
    """The mean over trees, with its 95% bootstrap interval."""
    means = np.random.default_rng(0).choice(values, (5000, len(values))).mean(1)
    low, high = np.percentile(means, [2.5, 97.5])
    return f"{values.mean():.1f} [{low:.1f}, {high:.1f}]"


def gold_trees(folder: Path, split: str, condition: str) -> list[GoldTree]:
    names = ["dev", "test"] if split == "all" else [split]
    trees = [tree for name in names for tree in read_taxonomies(folder / f"{name}.ptb")]
    if condition == "definitions":
        glossaries = read_glossaries(str(folder / "definitions.json"))
        return [GoldTree(tree, glossaries=glossaries) for tree in trees]
    trees += [example.gold() for example in champion_dev("en")] if split == "all" else []
    return [GoldTree(tree, condition == "root", one_root=condition == "one_root") for tree in trees]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("models", nargs="*", default=[None])
    parser.add_argument("--split", choices=["dev", "test", "all"], default="dev")
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=CONDITIONS)
    args = parser.parse_intermixed_args()
    golds = {c: gold_trees(args.data / "bansal", args.split, c) for c in args.conditions}
    print("no-model rule, root given:", evaluate_suffix_rule(golds[args.conditions[0]], "en"))
    first = {}
    for model in args.models:
        policy = raytaxo.load(model, "en", lexicon=False)
        for condition, trees in golds.items():
            rows = tree_scores(policy, trees)
            scores = np.array([[row["ancestor_f1"], row["edge_f1"]] for row in rows])
            gain = (scores - first.setdefault(condition, scores)).mean(1)
            summary = summarise(rows)
            print(
                f"{model or 'shipped'}, {condition}, {len(rows)} trees: "
                f"ancestor {interval(scores[:, 0])}, edge {interval(scores[:, 1])}, "
                f"root {summary['root_accuracy']:.1f}, "
                f"calibration error {summary['calibration_error']:.3f}"
                + (f", gain in mean F1 {interval(gain)}" if gain.any() else ""),
                flush=True,
            )


if __name__ == "__main__":
    main()
