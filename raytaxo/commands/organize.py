"""Turn a flat list into a taxonomy: merge duplicates, and propose the parents that it lacks."""

import argparse
from typing import TYPE_CHECKING

from raytaxo.commands import _advisor, _shared, _tables
from raytaxo.progress import ProgressBar, say

if TYPE_CHECKING:
    from raytaxo.taxonomy import Taxonomy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("terms", metavar="TERMS", help=_shared.TERMS_HELP)
    parser.add_argument(
        "--depth", type=int, metavar="N", help="the most levels: 2 is groups and their members"
    )
    parser.add_argument("--width", type=int, metavar="N", help="the usual number of children")
    parser.add_argument(
        "--into", metavar="TAXONOMY", help="a taxonomy whose parents are used before new ones"
    )
    _shared.add_output_argument(parser)
    _tables.add_arguments(parser)
    _tables.add_arguments(parser, "into")
    _shared.add_policy_arguments(parser)
    _advisor.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from raytaxo.formats import check_writable
    from raytaxo.policy.organizing.request import OrganizeRequest

    if args.output:
        check_writable(args.output)
    listed = _tables.read_glossary(args, args.terms)
    into = _tables.read_taxonomy(args, args.into, "into") if args.into else None
    wanted = (list(listed), args.depth, args.width, into, listed.counts)
    OrganizeRequest.of(*wanted)  # refuses bad input before the slow start
    policy = _shared.load_policy(args, list(listed), _advisor.chosen(args))
    with _advisor.billing(policy.advisor), ProgressBar("Organizing") as progress:
        tree = policy.organize(*wanted, progress=progress)
    old = {} if into is None else into.concepts
    new = [concept for key, concept in tree.concepts.items() if key not in old]
    for concept in new:
        definitions = (listed.get(name) for name in [concept.label, *concept.synonyms])
        concept.definition = next(filter(None, definitions), None)
    _shared.deliver(tree if args.output or into is None else _used_branches(tree), args.output)
    proposed = sum(bool(concept.metadata.get("proposed")) for concept in new)
    kept = len(new) - proposed if into is None else len(tree.metadata["given"])
    say(f"Terms: {len(listed):,}. After merging: {kept:,}. Proposed parents: {proposed:,}.")


def _used_branches(tree: Taxonomy) -> Taxonomy:
    """A drawing of all of a large taxonomy would hide the terms."""
    from raytaxo.taxonomy import Taxonomy

    used, parents = set(tree.metadata["given"]), tree.parents()
    for concept in reversed(tree.top_down()):
        if concept in used:
            used.update(parents[concept])
    concepts = [concept for key, concept in tree.concepts.items() if key in used]
    return Taxonomy(concepts, [edge for edge in tree.edges if edge.child in used])
