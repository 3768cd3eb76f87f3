"""CSV, TSV and Excel files."""

import csv
import io
from base64 import b64decode, b64encode
from typing import Any

from raytaxo.errors import InputError, LimitError
from raytaxo.formats import original
from raytaxo.formats.tables.grid import Grid, defuse, open_workbook, split_text, split_workbook
from raytaxo.formats.tables.layout import find_header, find_layout
from raytaxo.formats.tables.reader import Table, read_table
from raytaxo.formats.tables.writer import Cells, Edits, edits_for, header_for
from raytaxo.formats.text import decode, line_ending, xml_safe
from raytaxo.taxonomy import Taxonomy

_DELIMITERS = {"csv": ",", "tsv": "\t"}
_BOM = "\ufeff"
_MAX_CELL = 32_767  # Excel's


def read(data: bytes, format: str) -> list[Taxonomy]:
    if format == "xlsx":
        content = b64encode(data).decode()
    else:
        content = _BOM * data.startswith(_BOM.encode()) + decode(data)
    source = original.Original(format, content)
    return [original.remember(_table(_grid(source)).tree, *source)]


def write(tree: Taxonomy, format: str) -> bytes:
    source = original.recall(tree, [*_DELIMITERS, "xlsx"])
    grid = _grid(source) if source else Grid([header_for(tree)])
    table = _table(grid)
    edits = edits_for(tree, table)
    if table.layout.header < 0:
        _name_columns_if_needed(grid, table, edits)
    same = source.content if source and source.format == format else None
    if same is not None and format == "xlsx":
        return _patch_workbook(b64decode(same), grid, edits)
    if same is not None:
        # The user's own cells stay as they are, formulas included.
        delimiter = grid.delimiter or _DELIMITERS[format]
        text = _delimited(_apply(grid.rows, _defused(edits)), delimiter, line_ending(same))
        text = same.partition("\n")[0] + "\n" + text.lstrip() if same[:4] == "sep=" else text
        return (_BOM * same.startswith(_BOM) + text).encode()
    rows = _apply(grid.values(), edits)
    if format == "xlsx":
        return _new_workbook(rows)
    rows = [[defuse(cell) for cell in row] for row in rows]
    return _delimited(rows, _DELIMITERS[format], "\n").encode()


def _grid(source: original.Original) -> Grid:
    if source.format != "xlsx":
        return split_text(source.content.removeprefix(_BOM), _DELIMITERS[source.format])
    try:
        sheets = split_workbook(b64decode(source.content)) or [Grid([])]
    except InputError:
        raise
    except ValueError:
        raise InputError("The workbook kept in the taxonomy's metadata is damaged.") from None
    return next((grid for grid in sheets if find_header(grid.values())), sheets[0])


def _table(grid: Grid) -> Table:
    rows = grid.values()
    if not any(rows):
        raise InputError("The file holds no terms.")
    return read_table(rows, find_layout(rows))


def _name_columns_if_needed(grid: Grid, table: Table, edits: Edits) -> None:
    """A table with no header was understood by its shape, which the edits may have blurred."""
    try:
        find_layout(Grid(_apply(grid.values(), edits)).values())
    except InputError:
        names = table.layout.columns.items()
        edits.header = {column: "child" if role == "label" else role for role, column in names}


def _defused(edits: Edits) -> Edits:
    def safe(cells: Cells) -> Cells:
        return {column: defuse(cell) for column, cell in cells.items()}

    changed = {number: safe(cells) for number, cells in edits.changed.items()}
    return Edits(changed, edits.deleted, [safe(cells) for cells in edits.appended], edits.header)


def _apply(rows: list[list[str]], edits: Edits) -> list[list[str]]:
    table = [
        dict(enumerate(row)) | edits.changed.get(number, {})
        for number, row in enumerate(rows)
        if number not in edits.deleted
    ]
    table[:0] = [edits.header] if edits.header else []
    end = max((n for n, cells in enumerate(table, 1) if any(cells.values())), default=0)
    table[end:end] = edits.appended
    width = max((max(cells, default=0) for cells in table), default=0) + 1
    return [[cells.get(n, "") for n in range(width)] if cells else [] for cells in table]


def _delimited(rows: list[list[str]], delimiter: str, ending: str) -> str:
    lines = []
    for row in rows:
        # Only with "\r\n" as its ending does csv quote a cell that holds either character.
        line = io.StringIO()
        csv.writer(line, delimiter=delimiter).writerow(row[:2] if row[:1] == ["sep="] else row)
        lines.append(line.getvalue().removesuffix("\r\n") + ending)
    return "".join(lines)


def _patch_workbook(data: bytes, grid: Grid, edits: Edits) -> bytes:
    book = open_workbook(data, rich_text=True)
    sheet = book[grid.sheet]
    end = max(n for n, row in enumerate(grid.rows, 1) if any(row))
    # Emptying a row, unlike deleting it, leaves the formulas that refer to later rows right.
    emptied = {n: dict.fromkeys(range(len(grid.rows[n])), "") for n in edits.deleted}
    rows = edits.changed | emptied | dict(enumerate(edits.appended, end))
    for merged in list(sheet.merged_cells.ranges):
        if any(column - 1 in rows.get(row - 1, ()) for row, column in merged.cells):
            sheet.unmerge_cells(str(merged))
    for number, cells in rows.items():
        for column, text in cells.items():
            _put(sheet.cell(number + 1, column + 1), text)
    if edits.header:
        sheet.insert_rows(1)
        for column, text in edits.header.items():
            _put(sheet.cell(1, column + 1), text)
    return _saved(book)


def _new_workbook(rows: list[list[str]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.utils import get_column_letter

    book = Workbook()
    sheet = book.active
    sheet.title = "Taxonomy"
    for column in range(max(map(len, rows))):
        longest = max(len(row[column]) for row in rows if row)
        sheet.column_dimensions[get_column_letter(column + 1)].width = min(longest + 3, 50)
    for number, row in enumerate(rows, 1):
        for column, text in enumerate(row, 1):
            if text:
                _put(sheet.cell(number, column), text)
    return _saved(book)


def _put(cell: Any, text: str) -> None:
    if len(text) > _MAX_CELL:
        raise LimitError(f"{text[:40]!r}... is past Excel's {_MAX_CELL:,} characters to a cell.")
    if text.isascii() and text.isdigit() and len(text) < 15 and str(int(text)) == text:
        cell.value = int(text)  # so that look-ups match it with the sheet's other ids
    else:
        cell.value = xml_safe(text) or None
        cell.data_type = "s" if text else "n"  # never a formula


def _saved(book: Any) -> bytes:
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
