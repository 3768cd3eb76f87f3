"""Find is-a pairs in text, with the sentences that state them."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from raytaxo.errors import InputError

if TYPE_CHECKING:
    from raytaxo.mining import Evidence

_PATHS_HELP = "files, folders or globs of text, PDF, DOCX or HTML; saved evidence; counts files"
_ROWS_ON_A_TERMINAL = 40


def add_corpus_arguments(parser: argparse.ArgumentParser) -> None:
    """Give another command `--corpus` and the options for reading it; see `corpus_evidence`."""
    group = parser.add_argument_group("corpus")
    group.add_argument("--corpus", nargs="+", action="extend", metavar="PATH", help=_PATHS_HELP)
    _add_reading_arguments(group)


def corpus_evidence(args: argparse.Namespace, language: str) -> Evidence | None:
    """The evidence in `--corpus`, or None without that option."""
    return _mine(args.corpus, args, language) if args.corpus else None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help=f"{_PATHS_HELP}; - for stdin")
    parser.add_argument("--language", default="en", help="en (the default) or zh")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="save the evidence (.json) or its counts (.tsv, .csv)",
    )
    _add_reading_arguments(parser.add_argument_group("corpus"))
    shown = parser.add_argument_group("what is printed")
    about = shown.add_mutually_exclusive_group()
    about.add_argument("--hypernyms", metavar="TERM", help="only what TERM is a kind of")
    about.add_argument("--hyponyms", metavar="TERM", help="only the kinds of TERM")
    shown.add_argument(
        "--score",
        choices=["count", "probability", "ppmi", "svd", "spmi"],
        default="count",
        help="what pairs are ranked by (default: count)",
    )
    shown.add_argument("--rank", type=int, default=50, help="of svd and spmi (default: 50)")
    shown.add_argument("--threshold", type=float, help="only pairs that score above this")
    shown.add_argument("--top", type=int, metavar="N", help="only the N best pairs")


def _add_reading_arguments(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--column", help="the CSV or TSV column, or JSON field, that holds the text")
    group.add_argument(
        "--patterns", action="append", default=[], metavar="FILE", help="patterns of your own"
    )
    group.add_argument("--pipeline", metavar="NAME", help="a spaCy package or folder of your own")
    group.add_argument(
        "--workers", type=int, metavar="N", help="Ray workers; 1 for no Ray (default: by size)"
    )
    group.add_argument(
        "--skip-unreadable", action="store_true", help="warn of an unreadable file and go on"
    )


def _mine(paths: Sequence[str], args: argparse.Namespace, language: str) -> Evidence:
    from raytaxo.mining import mine, mine_paths, read_document

    if list(paths) == ["-"]:
        data = sys.stdin.buffer.read()
        name = "stdin.pdf" if data.startswith(b"%PDF-") else "stdin"
        texts = read_document(data, name, column=args.column)
        return mine(texts, language, patterns=args.patterns, pipeline=args.pipeline)
    return mine_paths(
        paths,
        language,
        column=args.column,
        patterns=args.patterns,
        pipeline=args.pipeline,
        workers=args.workers,
        skip_unreadable=args.skip_unreadable,
        progress=True,
    )


def run(args: argparse.Namespace) -> None:
    from raytaxo.mining.storage import check_writable, is_saved

    if min(args.rank, 1 if args.top is None else args.top) < 1:
        raise InputError("--rank and --top must be at least 1")
    if args.output:
        check_writable(args.output)
        output = Path(args.output).resolve()
        if output.exists() and args.paths != ["-"] and not is_saved(output):
            _refuse_if_among(output, args.paths)
    evidence = _mine(args.paths, args, args.language)
    if not evidence:
        print(f"Found no pairs. Is the text in --language {args.language}?", file=sys.stderr)
    if args.output:
        evidence.save(args.output)
        print(f"Saved {len(evidence):,} pairs to {args.output}", file=sys.stderr)
    if not args.output or args.hypernyms or args.hyponyms or args.top:
        _print(_ranked(evidence, args), args)


def _refuse_if_among(output: Path, paths: Sequence[str]) -> None:
    from raytaxo.mining.reading.corpus import find_files

    if any(file.resolve() == output for file in find_files(paths)):
        raise InputError(f"{output} is part of the corpus; choose another output file")


def _ranked(evidence: Evidence, args: argparse.Namespace) -> list[tuple[str, str, float]]:
    options = {"top": len(evidence), "threshold": args.threshold or 0.0, "rank": args.rank}
    if args.hypernyms:
        found = evidence.hypernyms(args.hypernyms, args.score, **options)
        return [(args.hypernyms, hypernym, score) for hypernym, score in found]
    if args.hyponyms:
        found = evidence.hyponyms(args.hyponyms, args.score, **options)
        return [(hyponym, args.hyponyms, score) for hyponym, score in found]
    pairs = [(pair.hyponym, pair.hypernym) for pair in evidence.pairs]
    scores = evidence.score_many(pairs, args.score, rank=args.rank)
    rows = [(*pair, score) for pair, score in zip(pairs, scores, strict=True)]
    kept = [row for row in rows if args.threshold is None or row[2] > args.threshold]
    return sorted(kept, key=lambda row: -row[2])


def _print(rows: list[tuple[str, str, float]], args: argparse.Namespace) -> None:
    limit = args.top or (_ROWS_ON_A_TERMINAL if sys.stdout.isatty() else len(rows))
    if rows:
        print("hyponym", "hypernym", args.score, sep="\t")
    for hyponym, hypernym, score in rows[:limit]:
        print(hyponym, hypernym, int(score) if args.score == "count" else f"{score:.4g}", sep="\t")
    if len(rows) > limit and not args.top:
        print(f"... and {len(rows) - limit:,} more: see --top and --output", file=sys.stderr)
