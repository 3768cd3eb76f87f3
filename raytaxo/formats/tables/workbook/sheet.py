"""A worksheet's XML, cut into rows and cells so that each can be changed alone."""

import re
from dataclasses import dataclass, replace
from html import escape, unescape

from raytaxo.errors import LimitError
from raytaxo.formats.tables.grid import column_of, letter
from raytaxo.formats.tables.workbook.reading import ESCAPED
from raytaxo.formats.text import xml_safe

MAX_TEXT = 32_767  # Excel's, for a cell


def element(name: str) -> re.Pattern[str]:
    """Its groups are the namespace prefix, the attributes and the content."""
    return re.compile(rf"<(\w+:|){name}\b([^>]*?)(?:/>|>(.*?)</\1{name}>)", re.S)


FORMULA, _DATA, _ROW, _CELL = map(element, ("f", "sheetData", "row", "c"))


def attribute(attributes: str, name: str) -> str | None:
    match = re.search(rf"""\s{name}=["']([^"']*)""", attributes)
    return match and match[1]


def with_attribute(attributes: str, name: str, value: str | None) -> str:
    written = "" if value is None else f' {name}="{value}"'
    changed, found = re.subn(rf"""\s{name}=["'][^"']*["']""", written, attributes, count=1)
    return changed if found else attributes.rstrip() + written


def as_number(text: str) -> int | float | None:
    """The number that a spreadsheet would show exactly as `text`, unlike 007 or 1.10."""
    if re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]*[1-9])?", text) and len(text) < 15:
        return float(text) if "." in text else int(text)
    return None


def cell_text(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise LimitError(f"{text[:40]!r}... is past Excel's {MAX_TEXT:,} characters to a cell.")
    return ESCAPED.sub(r"_x005F\g<0>", xml_safe(text))


@dataclass(frozen=True)
class Cell:
    prefix: str
    attributes: str = ""
    content: str = ""

    @property
    def formula(self) -> str | None:
        match = FORMULA.search(self.content)
        return match and (match[3] or "")

    @property
    def numeric(self) -> bool:
        return attribute(self.attributes, "t") in (None, "n")

    def emptied(self) -> Cell:
        """Only the style."""
        return Cell(self.prefix, with_attribute(' r=""', "s", attribute(self.attributes, "s")))

    def holding(self, text: str, numeric: bool, formula: str | None = None) -> Cell:
        """Text is never a formula. With a `formula`, it is that formula's result."""
        p, cell = self.prefix, self.emptied()
        body, kind = escape(cell_text(text), quote=False), None
        if numeric and as_number(text) is not None:
            content = f"<{p}v>{text}</{p}v>"
        elif formula:
            content, kind = f"<{p}v>{body}</{p}v>", "str"
        elif text:
            content, kind = f'<{p}is><{p}t xml:space="preserve">{body}</{p}t></{p}is>', "inlineStr"
        else:
            return cell
        content = f"<{p}f>{formula}</{p}f>{content}" if formula else content
        return Cell(p, with_attribute(cell.attributes, "t", kind), content)

    def computing(self, formula: str) -> Cell:
        """With no result, until the workbook is next opened."""
        return replace(self.emptied(), content=f"<{self.prefix}f>{formula}</{self.prefix}f>")

    def xml(self, column: int, row: int) -> str:
        start = f"<{self.prefix}c{with_attribute(self.attributes, 'r', f'{letter(column)}{row}')}"
        return f"{start}>{self.content}</{self.prefix}c>" if self.content else f"{start}/>"


class Row:
    """Its text is kept as it was, unless its cells or its number change."""

    def __init__(self, prefix: str, attributes: str, content: str, text: str = "") -> None:
        self.prefix, self.attributes, self.content, self._text = prefix, attributes, content, text
        self._cells: dict[int, Cell] | None = None

    @property
    def cells(self) -> dict[int, Cell]:
        if self._cells is None:
            self._cells, column = {}, -1
            for prefix, attributes, content in _CELL.findall(self.content):
                place = attribute(attributes, "r")
                column = column_of(place.rstrip("0123456789")) if place else column + 1
                self._cells[column] = Cell(prefix, attributes, content)
        return self._cells

    def put(self, column: int, cell: Cell) -> None:
        if self.cells.get(column) != cell:
            self.cells[column], self._text = cell, ""

    def formulas(self) -> list[tuple[int, Cell]]:
        if self._text and not FORMULA.search(self.content):
            return []
        return [(column, cell) for column, cell in self.cells.items() if cell.formula is not None]

    def xml(self, number: int) -> str:
        if self._text and attribute(self.attributes, "r") == str(number):
            return self._text
        attributes = with_attribute(
            with_attribute(self.attributes, "r", str(number)), "spans", None
        )
        cells = "".join(self.cells[column].xml(column, number) for column in sorted(self.cells))
        return f"<{self.prefix}row{attributes}>{cells}</{self.prefix}row>"


class Sheet:
    def __init__(self, xml: str) -> None:
        data = _DATA.search(xml)
        if not data or data[3] is None:
            raise ValueError("no rows")
        self.prefix, self.head, self.tail = data[1], xml[: data.start(3)], xml[data.end(3) :]
        self.rows: dict[int, Row] = {}
        number = 0
        for row in _ROW.finditer(data[3]):
            number = int(attribute(row[2], "r") or number + 1)
            self.rows[number] = Row(row[1], row[2], row[3] or "", row[0])

    def cell(self, row: int, column: int) -> Cell:
        cells = self.rows[row].cells if row in self.rows else {}
        return cells.get(column) or Cell(self.prefix)

    def own_formulas(self) -> dict[tuple[int, int], str]:
        """Each cell's formula. Excel stores one that was filled down only in its first cell."""
        formulas = {}
        shared: dict[str, tuple[str, int, int]] = {}
        for number, row in self.rows.items():
            for column, cell in row.formulas():
                formula = cell.formula or ""
                if (group := attribute(cell.content.partition(">")[0], "si")) is not None:
                    first = shared.setdefault(group, (formula, number, column))
                    formula = formula or filled(first[0], number - first[1], column - first[2])
                formulas[number, column] = formula
        return formulas

    def xml(self) -> str:
        return "".join([self.head, *(self.rows[n].xml(n) for n in sorted(self.rows)), self.tail])


def filled(formula: str, down: int, across: int = 0) -> str:
    """A formula as it is once copied to another cell."""
    from openpyxl.formula.tokenizer import TokenizerError
    from openpyxl.formula.translate import Translator, TranslatorError

    try:
        copy = Translator(f"={unescape(formula)}", "A1")
        return escape(copy.translate_formula(row_delta=down, col_delta=across)[1:], quote=False)
    except (TokenizerError, TranslatorError) as error:
        raise ValueError(formula) from error
