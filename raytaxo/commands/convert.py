"""Write a taxonomy in another format, or draw it."""

import argparse
import sys

from raytaxo.commands import _tables


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="IN", help="a taxonomy file, or - for standard input")
    parser.add_argument(
        "output",
        metavar="OUT",
        nargs="?",
        help="the file to write, such as out.ttl, out.csv or out.html; without it, draw the tree",
    )
    parser.add_argument("--from", dest="source", metavar="FORMAT", help="if IN's name does not say")
    parser.add_argument(
        "--to", metavar="FORMAT", help="if OUT's name does not say; without OUT, print this format"
    )
    parser.add_argument(
        "--fresh",
        action="store_true",
        help="use raytaxo's own layout, and drop whatever in IN it does not interpret",
    )
    parser.add_argument("--base", metavar="IRI", help="the namespace of new concepts in RDF")
    _tables.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from raytaxo import formats
    from raytaxo.formats import original, terminal

    printing = args.output in (None, "-")
    if not printing:
        formats.check_writable(args.output, format=args.to)
    tree = _tables.read_taxonomy(args, args.input, format=args.source)
    if args.fresh:
        for key in original.KEY, original.SHOWN_KEY:
            tree.metadata.pop(key, None)
    if args.base:
        tree.metadata["base_iri"] = args.base
    if not printing:
        tree.write(args.output, format=args.to)
        print(f"Wrote {len(tree):,} concepts to {args.output}.", file=sys.stderr)
    elif args.to:
        sys.stdout.buffer.write(formats.dump_taxonomy(tree, args.to))
    else:
        terminal.draw(tree)
