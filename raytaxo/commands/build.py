"""Build a tree from a list of terms, from text, or from both."""

import argparse

from raytaxo.commands import _advisor, _shared, _tables
from raytaxo.commands.mine import corpus_evidence
from raytaxo.errors import InputError
from raytaxo.progress import ProgressBar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("terms", metavar="TERMS", nargs="?", help=_shared.TERMS_HELP)
    parser.add_argument("--root", help="the term at the top; it is added if it is not listed")
    parser.add_argument("--one-root", action="store_true", help="a single tree, never a forest")
    parser.add_argument(
        "--size",
        type=int,
        metavar="N",
        help="without TERMS: how many terms to take from the corpus",
    )
    _shared.add_output_argument(parser)
    _shared.add_evidence_arguments(parser)
    _tables.add_arguments(parser)
    _shared.add_policy_arguments(parser)
    _advisor.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from raytaxo.formats import check_writable
    from raytaxo.policy.request import BuildRequest

    if not args.terms and not args.corpus:
        raise InputError("Give a file of terms, or --corpus with text to take them from.")
    if args.terms and args.size is not None:
        raise InputError("--size is for terms taken from a corpus; with TERMS, all are used.")
    if args.output:
        check_writable(args.output)
    terms, definitions = _shared.read_terms_and_definitions(args)
    if terms:
        BuildRequest.of(terms, args.root)  # refuses bad input before the slow start
    policy = _shared.load_policy(args, terms, _advisor.chosen(args))
    corpus, root = corpus_evidence(args, policy.language_of(terms)), args.root
    if not terms and corpus is not None:
        from raytaxo.mining.selection import DEFAULT_SIZE, select_terms

        terms, root = select_terms(corpus, DEFAULT_SIZE if args.size is None else args.size, root)
    with _advisor.billing(policy.advisor), ProgressBar("Building") as progress:
        tree = policy.build(terms, root, definitions, corpus, args.one_root, progress=progress)
    _shared.deliver(tree, args.output)
