"""Options and output that the commands which use a policy have in common."""

import argparse
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from raytaxo.advisor.client import Advisor
from raytaxo.commands import _tables
from raytaxo.commands.mine import add_corpus_arguments
from raytaxo.errors import InputError
from raytaxo.policy.loading import load
from raytaxo.progress import say

if TYPE_CHECKING:
    from raytaxo.policy.policy import Policy
    from raytaxo.taxonomy import Taxonomy

TERMS_HELP = "a text, CSV, TSV, xlsx or JSON file of terms, or - for standard input"
LANGUAGE_HELP = "a code such as en, zh, de, fr or es (default: the terms' own)"


def add_policy_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", metavar="URI", help="a policy's folder or MLflow URI (default: the shipped one)"
    )
    parser.add_argument("--language", help=LANGUAGE_HELP)
    parser.add_argument("--int8", action="store_true", help="8-bit arithmetic, for large inputs")
    parser.add_argument("--no-lexicon", action="store_true", help="recall no known links")


def add_evidence_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--definitions", metavar="FILE", help="terms with their definitions")
    add_corpus_arguments(parser)


def add_output_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="write a file, such as tree.json, .ttl, .csv or .html",
    )


def load_policy(
    args: argparse.Namespace, terms: Sequence[str], advisor: Advisor | None = None
) -> Policy:
    """For the terms' language, which is chosen first so that only one policy is opened."""
    from raytaxo.text.languages import MEASURED, choose_language

    language = args.language if args.model else choose_language(terms, args.language)
    policy = load(args.model, language, not args.no_lexicon, advisor, int8=args.int8)
    if language and not policy.settings.speaks(language):
        raise InputError(
            f"The policy {args.model} is for {policy.settings.language}, not {language}."
        )
    if not args.model and language not in MEASURED:
        say(f"Reading the terms as {language!r}, a language in which the policy is unmeasured.")
    elif not args.language and language not in (None, "en"):
        say(f"Reading the terms as {language!r}. --language chooses another.")
    return policy


def read_terms_and_definitions(
    args: argparse.Namespace, prefix: str = ""
) -> tuple[list[str], dict[str, str]]:
    from raytaxo.formats import read_glossary

    listed = _tables.read_glossary(args, args.terms, prefix) if args.terms else {}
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
