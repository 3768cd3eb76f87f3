"""List what was added, removed, renamed and moved between two taxonomy files."""

import argparse
import json
import sys
from collections import Counter
from dataclasses import asdict

from raytaxo.commands import _tables
from raytaxo.commands.audit import FOUND, print_table
from raytaxo.progress import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a taxonomy file in any format")
    parser.add_argument("new", metavar="NEW", help="its later version, in that format or another")
    parser.add_argument("--to", choices=("csv", "json"), help="print this, not a table")
    parser.add_argument(
        "--exit-code", action="store_true", help=f"exit with {FOUND} if there is any change"
    )
    _tables.add_arguments(parser, "old")
    _tables.add_arguments(parser, "new")


def run(args: argparse.Namespace) -> None:
    from raytaxo.differences import diff
    from raytaxo.policy.auditing.reports import as_csv

    old = _tables.read_taxonomy(args, args.old, "old", cycles=True)
    new = _tables.read_taxonomy(args, args.new, "new", cycles=True)
    changes = diff(old, new)
    if args.to == "json":
        text = json.dumps({"changes": list(map(asdict, changes))}, ensure_ascii=False, indent=2)
        sys.stdout.buffer.write(f"{text}\n".encode())
    elif args.to == "csv":
        rows = [
            (c.kind, c.concept, c.label, *map(" | ".join, (c.before, c.after))) for c in changes
        ]
        sys.stdout.buffer.write(as_csv([("kind", "concept", "label", "before", "after"), *rows]))
    else:
        lines = [(c.kind, c.label, _in_words(c.kind, c.before, c.after)) for c in changes]
        print_table(("change", "concept", ""), lines)
    sys.stdout.flush()
    counts = Counter(change.kind for change in changes)
    summary = ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
    say(f"{summary or 'No concept was added, removed, renamed or moved'}.")
    if changes and args.exit_code:
        sys.exit(FOUND)


def _in_words(kind: str, before: list[str], after: list[str]) -> str:
    source, target = (" and ".join(labels) or "the top" for labels in (before, after))
    return {
        "added": f"to {target}",
        "removed": f"from {source}",
        "merged": f"into {target}",
        "renamed": f"was {source}",
        "moved": f"from {source} to {target}",
    }[kind]
