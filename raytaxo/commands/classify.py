"""Sort entities under the concepts that they belong to."""

import argparse
import sys
from collections import Counter
from dataclasses import replace

from raytaxo.commands import _advisor, _tables
from raytaxo.commands._shared import LANGUAGE_HELP
from raytaxo.commands.mine import add_corpus_arguments, corpus_evidence
from raytaxo.errors import InputError
from raytaxo.progress import ProgressBar

_UNTYPED_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("entities", metavar="ENTITIES", help="a list of terms; - for stdin")
    parser.add_argument("concepts", metavar="CONCEPTS", help="a list of terms; - for stdin")
    parser.add_argument(
        "--taxonomy", action="store_true", help="CONCEPTS is a taxonomy, whose links will help"
    )
    parser.add_argument("--hierarchy", action="store_true", help="link the concepts to each other")
    parser.add_argument(
        "--method", choices=["policy", "pairs"], help="default: pairs for Chinese, else policy"
    )
    parser.add_argument("--seeds", metavar="FILE", help="known pairs: any taxonomy file")
    parser.add_argument(
        "--rules", metavar="FILE", help="suffix rules, in place of the shipped ones"
    )
    parser.add_argument(
        "--no-adapt", action="store_true", help="do not fit the classifier to the corpus or seeds"
    )
    parser.add_argument(
        "--model", metavar="URI", help="a policy's or classifier's folder or MLflow URI"
    )
    parser.add_argument("--language", help=LANGUAGE_HELP)
    parser.add_argument("-o", "--output", metavar="FILE", help="the format goes by the extension")
    _tables.add_arguments(parser)
    _tables.add_arguments(parser, "concepts")
    add_corpus_arguments(parser)
    _advisor.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    import networkx as nx

    from raytaxo.entities.api import load_judge
    from raytaxo.entities.request import ClassifyRequest
    from raytaxo.formats import check_writable
    from raytaxo.formats.terminal import draw
    from raytaxo.taxonomy import Taxonomy

    if [args.entities, args.concepts, *(args.corpus or [])].count("-") > 1:
        raise InputError("Only one of the inputs can come from standard input.")
    if args.output:
        check_writable(args.output)
    entities = _tables.read_glossary(args, args.entities)
    glossary = {} if args.taxonomy else _tables.read_glossary(args, args.concepts, "concepts")
    request = ClassifyRequest.of(
        entities,
        _tables.read_taxonomy(args, args.concepts, "concepts") if args.taxonomy else glossary,
        None,
        args.seeds,
        args.language,
        args.rules,
        definitions=entities | glossary,
        hierarchy=args.hierarchy,
    )
    advisor = _advisor.chosen(args)
    model = load_judge(args.model, request.language, args.method, advisor)
    request = replace(request, corpus=corpus_evidence(args, request.language))

    from raytaxo.entities import pipeline

    with _advisor.billing(advisor), ProgressBar("Reading") as bar:
        taxonomy = pipeline.run(model, request, adapt=not args.no_adapt, progress=bar.phase)
    if args.output:
        taxonomy.write(args.output)
    else:
        direct = nx.transitive_reduction(taxonomy.to_networkx())
        shown = (edge for edge in taxonomy.edges if direct.has_edge(edge.parent, edge.child))
        draw(Taxonomy(taxonomy.concepts.values(), shown))

    stages = Counter(edge.metadata["stage"] for edge in taxonomy.edges)
    shares = ", ".join(f"{count:,} from {stage}" for stage, count in stages.most_common())
    print(f"Edges: {shares or 'none'}.", file=sys.stderr)
    if untyped := taxonomy.metadata["untyped"]:
        names = ", ".join(map(repr, untyped[:_UNTYPED_SHOWN]))
        more = ", ..." * (len(untyped) > _UNTYPED_SHOWN)
        print(f"No concept for {len(untyped):,}: {names}{more}", file=sys.stderr)
