"""Findings as files: reports, which can be read back, and the list of dismissed ones."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from raytaxo.errors import InputError
from raytaxo.formats import dump_taxonomy
from raytaxo.formats.tables.delimited import new_text
from raytaxo.formats.tables.grid import shown
from raytaxo.formats.text import load_json
from raytaxo.policy.auditing.findings import KINDS, Finding
from raytaxo.policy.auditing.fixes import in_words
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.decoding import decode
from raytaxo.text.delimited import split_text

REPORTS = ("csv", "json", "html")


def report(tree: Taxonomy, findings: Sequence[Finding], format: str) -> bytes:
    listed = [finding.to_dict() for finding in findings]
    if format == "json":
        return json.dumps({"findings": listed}, ensure_ascii=False, indent=2).encode() + b"\n"
    if format == "html":
        page = tree.copy()
        page.metadata["findings"] = listed
        return dump_taxonomy(page, "html")
    rows = (
        (
            f.kind,
            f.concept,
            tree.concepts[f.concept].label,
            f"{f.confidence:.2f}",
            f.reason,
            in_words(tree, f),
            json.dumps(f.fix, ensure_ascii=False),
        )
        for f in findings
    )
    return as_csv([("kind", "concept", "label", "confidence", "reason", "advice", "fix"), *rows])


def as_csv(rows: Iterable[Sequence[str]]) -> bytes:
    # Without the mark, Excel takes UTF-8 for the local code page.
    return new_text([dict(enumerate(row)) for row in rows], ",").encode("utf-8-sig")


def read_report(path: Path) -> list[Finding]:
    """The kind, concept and fix of each finding in a CSV or JSON file. Only two are needed."""
    try:
        text = decode(path.read_bytes())
        records = load_json(text) if path.suffix.lower() == ".json" else _records(text)
        if isinstance(records, dict):
            records = records.get("findings")
        if not isinstance(records, list):
            raise InputError('A report in JSON is {"findings": [...]}.')
        return [_finding(record) for record in records]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _records(text: str) -> list[dict[str, str]]:
    rows = [record.cells for record in split_text(text, ",")[1] if any(record.cells)]
    headings = [cell.strip().lower() for cell in rows[0]] if rows else []
    if rows and not {"kind", "concept"} <= set(headings):
        raise InputError('The first row must name the columns "kind" and "concept".')
    return [dict(zip(headings, map(shown, row), strict=False)) for row in rows[1:]]


def _finding(record: object) -> Finding:
    match record:
        case {"kind": str(kind), "concept": str(concept), **rest} if kind.strip() in KINDS:
            fix = rest.get("fix") or []
            if isinstance(fix := load_json(fix) if isinstance(fix, str) else fix, list):
                return Finding(concept, kind.strip(), 1.0, str(rest.get("reason", "")), fix)
    raise InputError(f"A finding has a concept and one of the kinds {', '.join(KINDS)}: {record}")


def with_dismissals(path: Path, new: list[dict[str, str]]) -> bytes:
    """The CSV file with more rows. Any columns that its owner has added are kept."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"{path}: Dismissals are added to a .csv file only.")
    known = {(f.concept, f.kind) for f in read_report(path)} if path.exists() else set()
    records = _records(decode(path.read_bytes())) if known else []
    records += [record for record in new if (record["concept"], record["kind"]) not in known]
    headings = list(dict.fromkeys(heading for record in records for heading in record))
    return as_csv([headings, *([record.get(h, "") for h in headings] for record in records)])
