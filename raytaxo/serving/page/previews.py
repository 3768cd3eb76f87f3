"""An upload as it was understood, which the page shows before it uses the file."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from raytaxo.errors import InputError, LimitError
from raytaxo.formats import original, parse_taxonomy, parse_terms, preview_table, understood
from raytaxo.formats.catalog import find_format
from raytaxo.formats.terms import Glossary
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.checks import checked_terms
from raytaxo.text.decoding import decode
from raytaxo.text.terms import spelling_key


@dataclass
class Spelling:
    term: str
    definition: str | None
    count: int


@dataclass
class Preview:
    """`table` has the sheets and columns. With a `problem`, they are all that could be read."""

    table: dict[str, Any] | None = None
    problem: str | None = None
    understood: str | None = None
    notes: list[str] = field(default_factory=list)
    terms: list[list[Spelling]] | None = None
    taxonomy: dict[str, Any] | None = None
    format: str | None = None


def preview(
    data: bytes, filename: str, terms: bool, columns: str | None, sheet: str | None
) -> Preview:
    seen = Preview(preview_table(data, filename, terms=terms, columns=columns, sheet=sheet))
    read: Glossary | Taxonomy
    try:
        if terms:
            read = parse_terms(data, filename, columns=columns, sheet=sheet)
            checked_terms(read)
            seen.terms = spellings(read)
        else:
            # The editor is where a cycle gets mended, so it opens a file that has one.
            read = parse_taxonomy(data, filename, columns=columns, sheet=sheet, cycles=True)
            seen.taxonomy, seen.format = read.to_dict(), _format_of(read, data, filename)
    except InputError as error:
        if seen.table is None or isinstance(error, LimitError):
            raise
        seen.problem = str(error)
    else:
        seen.understood, seen.notes = understood(read), read.reading.notes
    return seen


def spellings(glossary: Glossary) -> list[list[Spelling]]:
    """The terms that differ only in case, number or spacing, together, and the commonest first.

    Those with different definitions, as "Apple" and "apple" may have, are different terms.
    """
    alike = defaultdict(list)
    for term, definition in glossary.items():
        alike[spelling_key(term)].append(Spelling(term, definition, glossary.counts[term]))
    groups = []
    for group in alike.values():
        if len({each.definition for each in group} - {None}) > 1:
            groups += [[each] for each in group]
        else:
            groups.append(sorted(group, key=lambda each: -each.count))
    return groups


def _format_of(tree: Taxonomy, data: bytes, filename: str) -> str:
    """The format that writes this file back. Several share .json and .txt."""
    named = find_format(filename, reading=True).name
    kept = original.recall(tree, ("nested", "jsonld", "tsv")) if named in ("json", "text") else None
    # raytaxo's own JSON may carry the file that it was made from.
    return kept.format if kept and (named == "text" or kept.content == decode(data)) else named
