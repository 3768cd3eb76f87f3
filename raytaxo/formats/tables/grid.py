"""A sheet or a CSV file as rows of text, and changes to them."""

import io
import re
import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

from raytaxo.errors import LimitError
from raytaxo.text.delimited import Record, find_delimiter, split_records

MAX_CELLS = 20_000_000

type Cells = dict[int, str]  # by column, from 0
type Rows = dict[int, Cells]  # by row, from 1 as a spreadsheet counts them

# A spreadsheet runs a cell that starts like this; a leading apostrophe keeps it text.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
# The fence around a code block, and the rule under a Markdown table's header.
MARKDOWN_FRAME = re.compile(r"```\w*|\|? *:?-{3,}:? *(?:\| *:?-{3,}:? *)+\|?")
_INVISIBLE = str.maketrans({"\xa0": " ", "\u200b": None, "\ufeff": None})


@dataclass
class Grid:
    """Only filled cells are held, so a sheet costs no more than they do."""

    rows: Rows
    delimiter: str | None = None
    records: list[Record] = field(default_factory=list)  # of delimited text, empty rows included
    sheet: str | None = None
    hidden: set[int] = field(default_factory=set)  # columns
    uncomputed: list[tuple[int, int]] = field(default_factory=list)  # formulas with no result
    totals: set[int] = field(default_factory=set)  # rows that Excel's tables mark as such


class Line(NamedTuple):
    """A row as it will be: the row that it was, or 0 if it is new, and the cells that change."""

    source: int
    cells: Cells


@dataclass
class Edits:
    """`lines` take the place of the rows in `span`. The first is the header, if there is one."""

    span: range
    lines: list[Line]
    meant: set[int] = field(default_factory=set)  # columns with a role
    derived: set[int] = field(default_factory=set)  # those of them that repeat others
    alike: dict[int, int] = field(default_factory=dict)  # columns that hold the same kind of value

    def applied_to(self, rows: Rows) -> list[Cells]:
        """Every row after the edits. The header keeps its number, and notes below it a gap."""
        above = [rows.get(n, {}) for n in range(1, self.span.start)]
        below = [cells for n, cells in rows.items() if n >= self.span.stop]
        lines = [rows.get(line.source, {}) | line.cells for line in self.lines]
        return [*above, *lines, *([{}] if below else []), *below]


def text_grid(text: str, usual: str, known: str | None = None) -> Grid:
    """Rows of delimited text. Another separator than the `usual` one is used if it fits better."""
    delimiter = known or find_delimiter(text, usual)
    records = list(split_records(io.StringIO(text, newline=""), delimiter))
    if sum(len(record.cells) for record in records) > MAX_CELLS:
        raise LimitError(f"The table has more than {MAX_CELLS:,} cells.")
    rows = {}
    for number, record in enumerate(records, 1):
        cells = {n: value for n, cell in enumerate(record.cells) if cell and (value := shown(cell))}
        if cells and not MARKDOWN_FRAME.fullmatch(record.text.strip(" \r\n")):
            rows[number] = cells
    return Grid(rows, delimiter, records)


def clean(text: str) -> str:
    """Text that looks the same is the same: accents are composed, and spaces are plain."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    return text.strip()


def shown(cell: str) -> str:
    cell = clean(cell)
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def defuse(cell: str) -> str:
    """`cell` in a form that a spreadsheet shows as text, and that `shown` undoes."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def letter(column: int) -> str:
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def column_of(letters: str) -> int:
    number = 0
    for character in letters.upper():
        number = 26 * number + ord(character) - ord("A") + 1
    return number - 1
