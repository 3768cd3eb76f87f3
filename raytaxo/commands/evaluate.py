"""Score a policy against gold taxonomies, or mined evidence against hypernymy sets."""

import argparse
import json
from pathlib import Path

from raytaxo.commands import _shared
from raytaxo.commands.mine import corpus_evidence
from raytaxo.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "gold", metavar="GOLD", help="a file of gold trees; or a hypernymy set, or a folder of them"
    )
    parser.add_argument("--root-given", action="store_true", help="tell the policy each root")
    parser.add_argument(
        "--score",
        choices=["count", "probability", "ppmi", "svd", "spmi"],
        default="spmi",
        help="for hypernymy sets: the score to judge (default: spmi)",
    )
    parser.add_argument("--rank", type=int, default=50, help="of svd and spmi (default: 50)")
    parser.add_argument("--json", action="store_true", help="print JSON, not a table")
    _shared.add_evidence_arguments(parser)
    _shared.add_policy_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from raytaxo.mining.evaluation import is_hypernymy_set

    of_pairs = Path(args.gold).exists() and is_hypernymy_set(args.gold)
    rows = _score_pairs(args) if of_pairs else _score_trees(args)
    if args.json:
        print(json.dumps(rows, indent=2))
        return
    width = max(map(len, rows))
    for name, figures in rows.items():
        shown = (
            f"{k} {v:.{1 if k.endswith(('f1', 'root_accuracy')) else 3}f}"
            for k, v in figures.items()
        )
        print(name.ljust(width), *shown, sep="  ")


def _score_pairs(args: argparse.Namespace) -> dict[str, dict[str, float]]:
    from raytaxo.mining.evaluation import evaluate_hypernymy

    corpus = corpus_evidence(args, args.language or "en")
    if corpus is None:
        raise InputError("A hypernymy set scores mined evidence: give --corpus.")
    return evaluate_hypernymy(corpus, args.gold, args.score, rank=args.rank)


def _score_trees(args: argparse.Namespace) -> dict[str, dict[str, float]]:
    from raytaxo.formats import read_taxonomies
    from raytaxo.policy.evaluation import evaluate, evaluate_suffix_rule
    from raytaxo.policy.gold import GoldTree, read_glossaries

    taxonomies = read_taxonomies(args.gold)
    glossaries = read_glossaries(args.definitions) if args.definitions else []
    labels = [concept.label for tree in taxonomies for concept in tree.concepts.values()]
    policy = _shared.load_policy(args, labels)
    language = policy.language_of(labels)
    corpus = corpus_evidence(args, language)
    golds = [GoldTree(each, args.root_given, glossaries, corpus) for each in taxonomies]
    for gold in golds:
        policy.check(gold.request())
    return {
        "policy": evaluate(policy, golds),
        "no-model rule, root given": evaluate_suffix_rule(golds, language),
    }
