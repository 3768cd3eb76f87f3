"""From a file's bytes to its sheets, and from those to the one table that it means."""

import io
from base64 import b64decode, b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from raytaxo.errors import InputError
from raytaxo.formats.encodings import BOM, exact_encoding
from raytaxo.formats.tables.agreement import check_agreement
from raytaxo.formats.tables.grid import Grid, letter, text_grid
from raytaxo.formats.tables.guessing import guess_roles
from raytaxo.formats.tables.header import (
    find_header,
    is_plainly_header,
    left_out,
    overflowing_row,
    rows_below,
)
from raytaxo.formats.tables.layout import NAMING, Layout, UnclearTableError, given_layout
from raytaxo.formats.tables.reader import read_rows
from raytaxo.formats.tables.table import Table
from raytaxo.formats.tables.workbook.reading import Workbook, damage_explained
from raytaxo.taxonomy import cycles_allowed
from raytaxo.text.decoding import decode
from raytaxo.text.delimited import SAMPLE, find_delimiter, split_records

DELIMITERS = {"csv": ",", "tsv": "\t"}
FORMATS = (*DELIMITERS, "xlsx")
_SOURCES = {
    "label": "names",
    "id": "ids",
    "parent": "parents",
    "children": "children",
    "path": "paths",
    "level": "levels",
    "code": "nested codes",
    "depth": "depths",
    "definition": "definitions",
    "count": "counts",
}


@dataclass
class Source:
    """A table's file as a taxonomy's metadata keeps it, with the chosen sheet and roles."""

    format: str
    content: str  # a workbook's is in base 64
    encoding: str = "utf-8"
    sheet: str | None = None
    columns: str | None = None
    delimiter: str | None = None  # if it is known

    @classmethod
    def of(cls, data: bytes, format: str, sheet: str | None, columns: str | None) -> Source:
        if format == "xlsx":
            return cls(format, b64encode(data).decode(), sheet=sheet, columns=columns)
        if sheet:
            raise InputError("--sheet is for workbooks, and this file is text.")
        encoding, marked = exact_encoding(data)
        return cls(format, BOM * marked + decode(data), encoding, columns=columns)

    @cached_property
    def book(self) -> Workbook:
        with damage_explained():
            return Workbook(b64decode(self.content))

    def grids(self) -> Iterator[Grid]:
        """The chosen sheet, or else each visible one, the active first."""
        if self.format != "xlsx":
            yield text_grid(self.content.removeprefix(BOM), DELIMITERS[self.format], self.delimiter)
        else:
            names = [self.book.find(self.sheet)] if self.sheet else self.book.visible
            yield from map(self.book.grid, names)

    def layout(self, grid: Grid, notes: list[str]) -> Layout:
        """With the roles that the user gave, if any."""
        if self.columns:
            return given_layout(self.columns, grid, notes)
        header = find_header(grid.rows, notes)
        return Layout(header, dict(grid.rows.get(header, {})))

    def describe(self, layout: Layout, grid: Grid, roles: list[str | None]) -> str:
        parts = [
            f"{_SOURCES[r]} from {layout.letters(r)}"
            for r in _SOURCES
            if r in roles and r in layout
        ]
        how = ", ".join(parts)
        if grid.sheet and len(self.book.paths) > 1:
            how += f" of the sheet {grid.sheet!r}"
        names = {"cp1252": "Windows-1252", "gb18030": "GBK"}
        return how + (f"; read as {names[self.encoding]}" if self.encoding in names else "")


def starts_with_header(text: str) -> bool:
    """Whether a text file is a table, whatever its name."""
    lines = io.StringIO(text[:SAMPLE], newline="")
    records = split_records(lines, find_delimiter(text, "\t"), strict=False)
    filled = (r.cells for r in records if any(r.cells) and not r.text.startswith(("```", "# ")))
    rows = [dict(enumerate(filter(None, map(str.strip, cells)))) for cells in islice(filled, 5)]
    wide = [row for row in rows if len(row) > 1]  # a title has one cell
    return bool(wide) and is_plainly_header(wide[0]) and (wide[0] is rows[0] or len(wide) > 2)


def open_table(source: Source, trusting: bool = False) -> Table:
    """A sheet that holds no taxonomy, such as a page of notes, gives way to the next."""
    faults: list[tuple[Grid, UnclearTableError]] = []
    for grid in source.grids():
        try:
            table = lay_out(source, grid, trusting)
        except UnclearTableError as error:
            faults.append((grid, error))
            continue
        table.notes += [
            f"The sheet {passed.sheet!r} shows no taxonomy, so another was read: see --sheet."
            for passed, _ in faults[:1]
            if passed.rows
        ]
        read_rows(table)
        check_agreement(table)
        return table
    for grid, fault in faults:
        if grid.rows or grid.uncomputed:
            where = f" This is the sheet {grid.sheet!r}; --sheet chooses another."
            raise UnclearTableError(f"{fault}{where if faults[1:] else ''}")
    raise InputError("The file holds no terms.")


def lay_out(source: Source, grid: Grid, trusting: bool = False) -> Table:
    """The table with its rows and roles settled, but not yet read."""
    notes: list[str] = []
    layout = source.layout(grid, notes)
    body, totals = rows_below(grid, layout.header, notes)
    if not body and not (layout.header and trusting):
        check_computed(grid, layout, {column for _, column in grid.uncomputed})
        raise UnclearTableError("The file holds no terms.")
    given = bool(layout.roles.keys() - {"ignore"})
    if not given:
        try:
            guess_roles(layout, body, grid.hidden, notes)
        except UnclearTableError:
            check_computed(grid, layout, {column for _, column in grid.uncomputed})
            raise
    elif not layout.roles.keys() & {*NAMING}:
        raise InputError("--columns must say where the terms are: name, id, path, level or code.")
    layout.add_described(grid.hidden)
    needed = [layout.roles.get(role or "", []) for role in ("id", "label", layout.source)]
    check_computed(grid, layout, {column for columns in needed for column in columns})
    links = [n for role in ("parent", "code") for n in layout.roles.get(role, [])]
    parents = {row.get(column) for column in links for row in body.values()} if totals else set()
    for number, row in totals.items():
        if any(column in row for column in links if column != min(row)) or row[min(row)] in parents:
            body[number] = row  # a term that is called "Total"
        else:
            notes.append(left_out(number, row, "a total"))
    table = Table(
        grid, layout, dict(sorted(body.items())), trusting or given or cycles_allowed.get(), notes
    )
    if complaint := overflowing_row(grid, layout.header, body):
        table.doubt(complaint)
    return table


def check_computed(grid: Grid, layout: Layout, columns: set[int]) -> None:
    for number, column in grid.uncomputed:
        in_table = number > layout.header and (number in grid.rows or not layout.roles)
        if in_table and column in columns:
            raise InputError(
                f"The formula in {letter(column)}{number} has no stored result. Open the workbook "
                "in Excel or LibreOffice, and save it."
            )
