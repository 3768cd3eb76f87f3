"""CSV, TSV and workbooks as plain rows of text."""

import io
import re
import warnings
import zipfile
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

from raytaxo.errors import InputError, LimitError
from raytaxo.formats.text import MAX_BYTES
from raytaxo.text import delimited

MAX_CELLS = 20_000_000

# A spreadsheet runs a cell that starts like this; a leading apostrophe keeps it text.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


@dataclass
class Grid:
    """Cells exactly as in the file, so that they can be written back."""

    rows: list[list[str]]
    delimiter: str | None = None
    sheet: str | None = None

    def values(self) -> list[list[str]]:
        """What the cells say, row for row, without empty cells at the end of a row."""
        rows = [[cell.strip() for cell in row] for row in self.rows]
        for row in rows:
            while row and not row[-1]:
                row.pop()
            if self.delimiter:
                row[:] = [c[1:] if c[:1] == "'" and _FORMULA.match(c) else c for c in row]
        return rows


def defuse(cell: str) -> str:
    """`cell` in a form that a spreadsheet shows as text, and that `Grid.values` undoes."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def split_text(text: str, usual: str) -> Grid:
    """Rows of delimited text. Another separator than the `usual` one is used if it fits better."""
    delimiter, records = delimited.split_text(text, usual)
    return Grid([record.cells for record in records], delimiter)


def open_workbook(data: bytes, **options: bool) -> Any:
    from openpyxl import load_workbook

    if sum(item.file_size for item in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_BYTES:
        raise LimitError(f"The workbook unpacks to more than the limit of {MAX_BYTES >> 20} MB.")
    with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
        return load_workbook(io.BytesIO(data), **options)


def split_workbook(data: bytes) -> list[Grid]:
    """The rows of each visible sheet that is not empty."""
    grids, cells = [], 0
    try:
        for sheet in open_workbook(data, read_only=True, data_only=True).worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # some tools record a wrong size
            rows = []
            for row in sheet.iter_rows(values_only=True):
                cells += len(row) + 1
                if cells > MAX_CELLS:
                    raise LimitError(f"The workbook has more than {MAX_CELLS:,} cells.")
                rows.append([_shown(value) for value in row])
            if any(map(any, rows)):
                grids.append(Grid(rows, sheet=sheet.title))
    except LimitError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file
        raise InputError(
            "The file is not an .xlsx workbook, or is damaged or locked with a password."
        ) from error
    return grids


def _shown(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)
