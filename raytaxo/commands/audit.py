"""List what is probably wrong with a taxonomy, with a fix for each."""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from raytaxo.commands import _advisor, _shared, _tables
from raytaxo.errors import InputError
from raytaxo.files import replacing
from raytaxo.policy.auditing.findings import KINDS, RULE_KINDS, THRESHOLD, Finding
from raytaxo.progress import ProgressBar, say

if TYPE_CHECKING:
    from raytaxo.taxonomy import Taxonomy

FOUND = 3  # 1 is for an error, and 2 for a mistyped command


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("taxonomy", metavar="TAXONOMY", help="a taxonomy file in any format")
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="write the findings as .csv, .json or an .html page"
    )
    parser.add_argument("--to", choices=("csv", "json", "html"), help="print this, not a table")
    parser.add_argument(
        "--threshold", type=float, metavar="P", help=f"the least confidence (default: {THRESHOLD})"
    )
    parser.add_argument("--rules-only", action="store_true", help="quick, with no model")
    parser.add_argument(
        "--fail-on",
        metavar="KIND",
        type=_kinds,
        action="extend",
        default=[],
        help=f"exit with {FOUND} on a finding of these kinds, with commas: any, {', '.join(KINDS)}",
    )
    parser.add_argument(
        "--dismissed",
        metavar="FILE",
        type=Path,
        help="findings to leave out (default: TAXONOMY.dismissed.csv, if it exists)",
    )
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--dismiss",
        nargs=2,
        action="append",
        metavar=("KIND", "CONCEPT"),
        help="add a finding, by its concept's id or label, to the dismissed ones, and stop",
    )
    instead.add_argument(
        "--apply",
        metavar="REPORT",
        type=Path,
        help="make the fixes that are in a CSV or JSON report; -o then names the taxonomy to write",
    )
    _tables.add_arguments(parser)
    _shared.add_policy_arguments(parser)
    _advisor.add_arguments(parser)


def _kinds(text: str) -> list[str]:
    kinds = [kind.strip() for kind in text.split(",")]
    if unknown := [kind for kind in kinds if kind not in (*KINDS, "any")]:
        raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not any, {', '.join(KINDS)}")
    return kinds


def run(args: argparse.Namespace) -> None:
    tree = _tables.read_taxonomy(args, args.taxonomy, cycles=True)
    dismissals = args.dismissed or Path(f"{args.taxonomy}.dismissed.csv")
    if args.apply:
        _apply(tree, args.apply, args.output)
    elif args.dismiss:
        _dismiss(tree, args.dismiss, dismissals)
    else:
        _audit(tree, args, dismissals)


def _audit(tree: Taxonomy, args: argparse.Namespace, dismissals: Path) -> None:
    from raytaxo.policy.auditing.findings import checked_threshold, dismissed_in, ranked
    from raytaxo.policy.auditing.reports import read_report, report
    from raytaxo.policy.auditing.rules import broken_rules

    threshold, format = checked_threshold(args.threshold), _format(args, dismissals)
    if args.rules_only and (unseen := set(args.fail_on) - {*RULE_KINDS, "any"}):
        raise InputError(f"--rules-only never finds {min(unseen)!r}, which needs the model.")
    dismissed = dismissed_in(tree)
    if args.dismissed or dismissals.exists():
        dismissed |= {(finding.concept, finding.kind) for finding in read_report(dismissals)}
    if dismissed:
        tree.metadata["dismissed"] = [{"concept": c, "kind": kind} for c, kind in sorted(dismissed)]

    if args.rules_only:
        findings = ranked(broken_rules(tree), tree, threshold)
    else:
        labels = [concept.label_in(args.language or "en") for concept in tree.concepts.values()]
        policy = _shared.load_policy(args, labels, _advisor.chosen(args))
        with _advisor.billing(policy.advisor), ProgressBar("Auditing") as progress:
            findings = policy.audit(tree, threshold=threshold, progress=progress)

    if args.output:
        with replacing(args.output) as scratch:
            scratch.write_bytes(report(tree, findings, format))
    elif format:
        sys.stdout.buffer.write(report(tree, findings, format))
    else:
        _print(tree, findings)
    sys.stdout.flush()
    counts = Counter(finding.kind for finding in findings)
    summary = ", ".join(f"{count:,} {kind}" for kind, count in counts.most_common()) or "none"
    left_out = f"; {len(dismissed):,} dismissed" if dismissed else ""
    say(f"Findings{f' in {args.output}' if args.output else ''}: {summary}{left_out}.")
    if counts and ("any" in args.fail_on or counts.keys() & set(args.fail_on)):
        sys.exit(FOUND)


def _format(args: argparse.Namespace, dismissals: Path) -> str:
    """Of the report, which is checked before the slow start. Empty for a table."""
    from raytaxo.formats import check_writable
    from raytaxo.policy.auditing.reports import REPORTS

    if not args.output:
        return args.to or ""
    output = Path(args.output)
    if (format := args.to or output.suffix.lower()[1:]) not in REPORTS:
        raise InputError(f"{output}: Findings are written as .csv, .json or .html.")
    for kept, what in (Path(args.taxonomy), "taxonomy"), (dismissals, "dismissed findings"):
        if output.exists() and kept.exists() and output.samefile(kept):
            raise InputError(f"{output}: The report would replace the {what}. Name another file.")
    check_writable(output, format=format)
    return format


def _print(tree: Taxonomy, findings: list[Finding]) -> None:
    from raytaxo.policy.auditing.fixes import in_words

    rows = [(f"{f.confidence:.0%}", f.kind, f.reason, in_words(tree, f)) for f in findings]
    print_table(("sure", "kind", "finding", "fix"), rows)


def print_table(headings: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> None:
    """Wrapped in a terminal, and one line for each row in a pipe."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from raytaxo.formats.terminal import printable

    console = Console()

    def shown(cell: str) -> str:
        return printable(cell).encode(console.encoding, "backslashreplace").decode(console.encoding)

    if not sys.stdout.isatty():
        sys.stdout.writelines("\t".join(map(shown, row)).rstrip() + "\n" for row in rows)
    elif rows:
        table = Table(*(Column(h, overflow="fold") for h in headings), box=None, pad_edge=False)
        for row in rows:
            table.add_row(*(Text(shown(cell)) for cell in row))
        console.print(table)


def _dismiss(tree: Taxonomy, wanted: list[list[str]], path: Path) -> None:
    from raytaxo.policy.auditing.reports import with_dismissals

    rows = []
    for kind, name in wanted:
        if kind not in KINDS:
            raise InputError(f"There is no kind {kind!r}. Use one of: {', '.join(KINDS)}.")
        labelled = [concept.id for concept in tree.concepts.values() if concept.label == name]
        if len(ids := [name] if name in tree.concepts else labelled) != 1:
            choice = f" Give one of the ids {', '.join(map(repr, ids[:10]))}." if ids else ""
            raise InputError(f"{len(ids) or 'No'} concepts are called {name!r}.{choice}")
        rows.append({"kind": kind, "concept": ids[0], "label": tree.concepts[ids[0]].label})
    data = with_dismissals(path, rows)
    with replacing(path) as scratch:
        scratch.write_bytes(data)
    say(f"Dismissed in {path}. Delete a row there to see its finding again.")


def _apply(tree: Taxonomy, path: Path, output: str | None) -> None:
    from raytaxo.policy.auditing.fixes import fixed
    from raytaxo.policy.auditing.reports import read_report

    if not output:
        raise InputError("--apply needs -o FILE, for the taxonomy with the fixes made.")
    if Path(output).resolve() == path.resolve():
        raise InputError(f"{output}: The taxonomy would replace the report. Name another file.")
    findings = [finding for finding in read_report(path) if finding.fix]
    cut = {finding.concept for finding in findings if finding.kind == "cycle"}
    for cycle in tree.metadata.get("cycles", []):
        if cycle["child"] not in cut:
            raise InputError(
                f"{tree.concepts[cycle['child']].label!r} is its own ancestor, and no taxonomy is "
                "saved with a cycle. Keep that finding in the report, or mend the file first."
            )
    mended = fixed(tree, findings)
    _shared.deliver(mended, output)
    say(f"Fixes made: {len(findings):,}. `raytaxo diff` lists the changes.")
