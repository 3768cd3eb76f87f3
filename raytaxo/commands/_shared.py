"""Options and output that the commands which use a policy have in common."""

import argparse
import sys
from typing import TYPE_CHECKING

from raytaxo.commands.mine import add_corpus_arguments
from raytaxo.errors import InputError
from raytaxo.policy.loading import load

if TYPE_CHECKING:
    from raytaxo.policy.policy import Policy
    from raytaxo.taxonomy import Taxonomy

TERMS_HELP = "a text, CSV, TSV, xlsx or JSON file of terms, or - for standard input"


def add_policy_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--definitions", metavar="FILE", help="terms with their definitions")
    parser.add_argument(
        "--model", metavar="URI", help="a policy's folder or MLflow URI (default: the shipped one)"
    )
    parser.add_argument("--language", help="en (the default) or zh; a --model brings its own")
    parser.add_argument("--int8", action="store_true", help="8-bit arithmetic, for large inputs")
    add_corpus_arguments(parser)


def add_output_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="write a file, such as tree.json, .ttl, .csv or .html",
    )


def load_policy(args: argparse.Namespace) -> Policy:
    policy = load(args.model, args.language or "en", int8=args.int8)
    if args.language not in (None, language := policy.settings.language):
        raise InputError(f"The policy {args.model} is for {language}, not {args.language}.")
    return policy


def read_terms_and_definitions(args: argparse.Namespace) -> tuple[list[str], dict[str, str]]:
    from raytaxo.formats import read_glossary

    listed = read_glossary(args.terms) if args.terms else {}
    glossary = read_glossary(args.definitions) if args.definitions else {}
    if args.definitions and not any(glossary.values()):
        raise InputError(
            f"{args.definitions} holds no definitions. Put each after its term, in a second "
            "column or after a tab."
        )
    return list(listed), {
        t: text for each in (listed, glossary) for t, text in each.items() if text
    }


def deliver(tree: Taxonomy, output: str | None) -> None:
    from raytaxo.formats.terminal import draw

    if output:
        tree.write(output)
        print(f"Wrote {len(tree):,} concepts to {output}.", file=sys.stderr)
    else:
        draw(tree)
