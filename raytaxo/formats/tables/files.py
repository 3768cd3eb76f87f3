"""Reads and writes taxonomies as CSV, TSV and Excel files."""

import logging
from contextlib import suppress
from dataclasses import fields
from typing import Any

from raytaxo.errors import InputError, LimitError
from raytaxo.formats import original
from raytaxo.formats.comparison import difference
from raytaxo.formats.encodings import BOM, encoded
from raytaxo.formats.tables.delimited import new_text, patched_text
from raytaxo.formats.tables.grid import Edits, Grid
from raytaxo.formats.tables.layout import Layout
from raytaxo.formats.tables.table import Table
from raytaxo.formats.tables.understanding import DELIMITERS, FORMATS, Source, open_table
from raytaxo.formats.tables.workbook.writing import new_workbook, patched_workbook
from raytaxo.formats.tables.writer import edits_for, own_headings
from raytaxo.taxonomy import Reading, Taxonomy, allowing_cycles

log = logging.getLogger(__name__)


def read(
    data: bytes, format: str, columns: str | None = None, sheet: str | None = None
) -> list[Taxonomy]:
    source = Source.of(data, format, sheet, columns)
    table = open_table(source)
    source.sheet = table.grid.sheet
    table.tree.metadata[original.KEY] = _stored(source)
    roles = ["label", "id" if "label" not in table.layout else None, table.layout.source]
    table.tree.reading = Reading(source.describe(table.layout, table.grid, roles), table.notes)
    return [table.tree]


def write(tree: Taxonomy, format: str) -> bytes:
    """The bytes are read back before they are returned."""
    source = _recalled(tree)
    if source and source.format == format:
        return _edited(tree, source, format)
    extra: list[str] = []
    if source:
        with suppress(_UnfitError):  # the taxonomy has outgrown the layout of the other file
            return _edited(tree, source, format)
        extra = list(open_table(source, trusting=True).others().values())
    headings = own_headings(tree)
    named = {"child": "label"}
    cells = dict(enumerate(dict.fromkeys(headings + extra)))
    roles = {named.get(heading, heading): [column] for column, heading in enumerate(headings)}
    table = Table(Grid({1: cells}), Layout(1, cells, roles), {}, trusting=True, notes=[])
    data = _new_file(table.grid, edits_for(tree, table), format)
    return _checked(tree, data, Source.of(data, format, None, None), table.layout)


def shown_table(tree: Taxonomy) -> dict[str, Any] | None:
    """The taxonomy's own rows and visible columns, for a page to carry in place of its file."""
    if not (source := _recalled(tree)):
        return None
    table = open_table(source, trusting=True)
    others = table.others()
    try:
        edits = edits_for(tree, table)
    except InputError:
        return None
    layout = table.layout
    layout.roles = {
        role: columns
        for role, columns in layout.roles.items()
        if role in ("id", "label", layout.source) or table.grid.hidden.isdisjoint(columns)
        if role != "ignore"
    }
    kept = {column: n for n, column in enumerate(sorted(layout.used | others.keys()))}
    own_rows = {0, layout.header, *table.body}
    lines = [line for line in edits.lines if line.source in own_rows]
    rows = [table.grid.rows.get(line.source, {}) | line.cells for line in lines]
    rows = [{kept[n]: cell for n, cell in row.items() if n in kept} for row in rows]
    roles = {role: [kept[column] for column in columns] for role, columns in layout.roles.items()}
    spec = Layout(int(layout.header > 0), {}, roles).spec()
    return _stored(Source("tsv", new_text(rows, "\t"), columns=spec))


class _UnfitError(InputError):
    """The layout has no way to say what the taxonomy does."""


def _stored(source: Source) -> dict[str, Any]:
    values = {field.name: (getattr(source, field.name), field.default) for field in fields(source)}
    return {name: value for name, (value, default) in values.items() if value != default}


def _recalled(tree: Taxonomy) -> Source | None:
    match tree.metadata.get(original.KEY) or tree.metadata.get(original.SHOWN_KEY):
        case {"format": str(format), "content": str(content), **rest} if format in FORMATS:
            options = ("encoding", "sheet", "columns")
            chosen = {key: str(rest[key]) for key in options if isinstance(rest.get(key), str)}
            source = Source(format, content, **chosen)
            if format == "xlsx" and not source.sheet:  # stored by 0.1, which read the first sheet
                source.book.visible.sort(key=list(source.book.paths).index)
            return source
    return None


def _edited(tree: Taxonomy, source: Source, format: str, with_header: bool = False) -> bytes:
    table = open_table(source, trusting=True)
    headless = not table.layout.header
    edits = edits_for(tree, table, with_header)
    if format != source.format:
        data = _new_file(table.grid, edits, format)
    elif format == "xlsx":
        data = patched_workbook(source.book, table.grid, edits)
    else:
        mark = BOM * source.content.startswith(BOM)
        data = encoded(mark + patched_text(table.grid, edits), source.encoding)
    written = Source.of(data, format, table.grid.sheet if format == source.format else None, None)
    if source.columns:
        written.columns = table.layout.spec()
    elif headless and not table.layout.header and _misread(tree, written):
        # The table was understood by its shape, which the edits have blurred.
        return _edited(tree, source, format, with_header=True)
    return _checked(tree, data, written, table.layout)


def _new_file(grid: Grid, edits: Edits, format: str) -> bytes:
    rows = edits.applied_to(grid.rows)
    return new_workbook(rows) if format == "xlsx" else new_text(rows, DELIMITERS[format]).encode()


def _checked(tree: Taxonomy, data: bytes, written: Source, layout: Layout) -> bytes:
    if not tree.concepts or not _misread(tree, written):
        return data
    written.columns = layout.spec()
    if reason := _misread(tree, written):
        raise _UnfitError(
            f"The table's layout cannot hold this taxonomy: {reason} Write another format, or use "
            "`raytaxo convert --fresh` for a table with ids."
        )
    log.warning("The table now needs --columns %s to be read.", written.columns)
    return data


def _misread(tree: Taxonomy, written: Source) -> str | None:
    try:
        with allowing_cycles(False):
            return difference(tree, open_table(written).tree, marks=True)
    except LimitError:
        raise
    except InputError as error:
        return str(error)
