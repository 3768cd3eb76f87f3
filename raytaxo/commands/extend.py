"""Place new terms in an existing taxonomy."""

import argparse
import sys
from typing import TYPE_CHECKING

from raytaxo.commands import _advisor, _shared, _tables
from raytaxo.commands.mine import corpus_evidence
from raytaxo.progress import ProgressBar

if TYPE_CHECKING:
    from raytaxo.taxonomy import Taxonomy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("taxonomy", metavar="TAXONOMY", help="a taxonomy file in any format")
    parser.add_argument("terms", metavar="TERMS", help=_shared.TERMS_HELP)
    parser.add_argument(
        "--inner", action="store_true", help="new terms may become parents, of old concepts too"
    )
    _shared.add_output_argument(parser)
    _shared.add_evidence_arguments(parser)
    _tables.add_arguments(parser)
    _tables.add_arguments(parser, "terms")
    _shared.add_policy_arguments(parser)
    _advisor.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from raytaxo.formats import check_writable
    from raytaxo.policy.request import BuildRequest

    if args.output:
        check_writable(args.output)
    tree = _tables.read_taxonomy(args, args.taxonomy)
    terms, definitions = _shared.read_terms_and_definitions(args, "terms")
    BuildRequest.of(terms)  # refuses bad input before the slow start
    everything = [*terms, *(concept.label for concept in tree.concepts.values())]
    policy = _shared.load_policy(args, everything, _advisor.chosen(args))
    corpus = corpus_evidence(args, policy.language_of(everything))
    with _advisor.billing(policy.advisor), ProgressBar("Placing") as progress:
        extended = policy.extend(tree, terms, definitions, corpus, args.inner, progress=progress)
    if args.output:
        _shared.deliver(extended, args.output)
    _report(tree, extended)
    if not args.output:
        print("Nothing was saved: -o FILE writes the extended taxonomy.", file=sys.stderr)


def _report(before: Taxonomy, after: Taxonomy) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from raytaxo.formats.terminal import printable
    from raytaxo.text.terms import fold

    def name(concept: str, confidence: float | None = None) -> Text:
        label = printable(after.concepts[concept].label)
        return Text(label if confidence is None else f"{label} {confidence:.2f}")

    old = {(edge.child, edge.parent) for edge in before.edges}
    review = set(after.metadata["review"])
    table = Table("", "term", "parent", "second choice", "third choice", box=None, pad_edge=False)
    placed = [edge for edge in after.edges if (edge.child, edge.parent) not in old]
    for edge in sorted(placed, key=lambda edge: -(edge.confidence or 0)):
        choices = [name(edge.parent, edge.confidence)]
        choices += [name(other.parent, other.confidence) for other in edge.alternatives]
        table.add_row("?" if edge.child in review else "", name(edge.child), *choices)
    if placed:
        # Piped output is never cut: a row holds at most four labels.
        Console(width=None if sys.stdout.isatty() else 1_000_000).print(table)
    if doubtful := review - set(after.metadata["unplaced"]):
        print(f"{len(doubtful):,} marked ? are doubtful: review them.", file=sys.stderr)
    if unplaced := [after.concepts[key].label for key in after.metadata["unplaced"]]:
        print(
            f"Fits nowhere, so left at the top: {printable(', '.join(unplaced))}", file=sys.stderr
        )
    if present := after.metadata["present_as"]:
        labels = {term: after.concepts[key].label for term, key in present.items()}
        names = (
            t if fold(t) == fold(label) else f"{t} (as {label})" for t, label in labels.items()
        )
        print(f"Already in the taxonomy: {printable(', '.join(names))}", file=sys.stderr)
