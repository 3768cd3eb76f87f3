"""A new workbook, or one that was read with only the cells and parts changed that must."""

import io
import re
import zipfile
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from html import escape

from raytaxo.formats.tables.grid import Cells, Edits, Grid, letter
from raytaxo.formats.tables.workbook.reading import (
    Workbook,
    corners,
    damage_explained,
    relations_of,
)
from raytaxo.formats.tables.workbook.references import Moves
from raytaxo.formats.tables.workbook.sheet import (
    FORMULA,
    Cell,
    Row,
    Sheet,
    as_number,
    attribute,
    cell_text,
    element,
    filled,
    with_attribute,
)

_AREAS = re.compile(r"""(\s(?:sq)?ref=["'])([^"']*)""")
_FORMULAS = re.compile(r"(<(?:\w+:)?(?:f|formula\d?|sqref|definedName)\b[^>]*(?<!/)>)([^<]+)")
_COMMENT_ROW = re.compile(r"(<\w+:Row>)(\d+)")


def new_workbook(rows: list[Cells]) -> bytes:
    from openpyxl import Workbook as Book

    book = Book()
    sheet = book.active
    sheet.title = "Taxonomy"
    widths: dict[int, int] = {}
    for number, row in enumerate(rows, 1):
        for column, text in row.items():
            widths[column] = max(widths.get(column, 0), len(text))
            if (value := as_number(text)) is not None:
                sheet.cell(number, column + 1, value)
            elif text:
                sheet.cell(number, column + 1, cell_text(text)).data_type = "s"  # never a formula
    for column, width in widths.items():
        sheet.column_dimensions[letter(column)].width = min(width + 3, 50)
    book.save(file := io.BytesIO())
    return file.getvalue()


def patched_workbook(book: Workbook, grid: Grid, edits: Edits) -> bytes:
    moves = Moves(grid, edits)
    if not (moves.moved or moves.deleted or any(line.cells for line in edits.lines)):
        return book.data
    with damage_explained():
        return _Patch(book, grid, edits, moves).run()


class _Patch:
    def __init__(self, book: Workbook, grid: Grid, edits: Edits, moves: Moves) -> None:
        self.book, self.grid, self.edits, self.moves = book, grid, edits, moves
        self.path = book.paths[grid.sheet or ""]
        self.parts: dict[str, str | None] = {}  # those that change, or go
        self.sheet = Sheet(book.zip.read(self.path).decode())
        self.formulas = self.sheet.own_formulas()
        self.last = edits.span[-1]
        # A column's last filled cell is the model for the style and type of its new ones.
        rows = (n for n in grid.rows if edits.span.start < n <= self.last or n == self.last)
        models = {column: number for number in rows for column in grid.rows[number]}
        self.models = {column: self.sheet.cell(n, column) for column, n in models.items()}

    def run(self) -> bytes:
        self._unmerge()
        self._follow_in_formulas()
        self._place_rows()
        self.sheet.head = element("dimension").sub(self._dimension, self.sheet.head)
        self.sheet.tail = self._follow(self.sheet.tail)
        self.parts[self.path] = self.sheet.xml()
        self._follow_in_other_parts()
        self._recalculate_on_opening()
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for item in self.book.zip.infolist():
                if (content := self.parts.get(item.filename, self.book.zip.read(item))) is not None:
                    archive.writestr(
                        zipfile.ZipInfo(item.filename, item.date_time), content, item.compress_type
                    )
        return file.getvalue()

    def _change(self, part: str, change: Callable[[str], str]) -> None:
        old = self.parts.get(part) or self.book.zip.read(part).decode(errors="surrogateescape")
        if (new := change(old)) != old:
            self.parts[part] = new

    def _unmerge(self) -> None:
        """A merged cell is parted if one of its rows changes, and each row gets its text."""
        moves, numbers = self.moves, list(self.grid.rows)
        shaken = sorted({*moves.moved, *moves.moved.values(), *moves.deleted})
        written: dict[int, list[int]] = {}
        for place, line in zip(moves.places, self.edits.lines, strict=True):
            if not (moves.push and place > self.last):  # what is there now will be pushed down
                for column in line.cells:
                    written.setdefault(column, []).append(place)

        def part(match: re.Match[str]) -> str:
            left, top, right, bottom = corners(attribute(match[2], "ref") or "")
            touched = [rows for column, rows in written.items() if left <= column <= right]
            touched += [shaken] * (top < bottom and top <= self.last)
            if not any(bisect_left(rows, top) < bisect_left(rows, bottom + 1) for rows in touched):
                return match[0]
            first = self.sheet.cell(top, left)
            for number in numbers[bisect_left(numbers, top + 1) : bisect_left(numbers, bottom + 1)]:
                text = self.grid.rows[number].get(left, "")
                self.sheet.rows[number].put(left, first.holding(text, first.numeric))
            return ""

        def part_all(match: re.Match[str]) -> str:
            kept = element("mergeCell").sub(part, match[3] or "")
            if kept == match[3]:
                return match[0]
            return f"<{match[1]}mergeCells>{kept}</{match[1]}mergeCells>" if kept.strip() else ""

        self.sheet.tail = element("mergeCells").sub(part_all, self.sheet.tail)

    def _follow_in_formulas(self) -> None:
        moves = self.moves
        followed = {
            (number, column): moves.formula(formula, growing=number not in moves.span)
            for (number, column), formula in self.formulas.items()
        }
        written = {(line.source, column) for line in self.edits.lines for column in line.cells}
        parted = moves.moved or moves.push or moves.deleted or written & followed.keys()
        if not parted and followed == self.formulas:
            return
        for (number, column), formula in followed.items():
            cell, p = self.sheet.cell(number, column), self.sheet.prefix
            match = FORMULA.search(cell.content)
            assert match
            options = "" if attribute(match[2], "t") == "shared" else self._follow(match[2])
            text = f"<{p}f{options}>{formula}</{p}f>" if formula else f"<{p}f{options}/>"
            cell = replace(cell, content=cell.content.replace(match[0], text))
            if not moves.deleted.isdisjoint(moves.rows_used(self.formulas[number, column])):
                # "=A2+1" would count from an empty row.
                cell = cell.holding(self.grid.rows.get(number, {}).get(column, ""), cell.numeric)
            self.sheet.rows[number].put(column, cell)

    def _place_rows(self) -> None:
        moves, old = self.moves, self.sheet.rows
        model = old[self.last]
        styles = {column: cell.emptied() for column, cell in model.cells.items()}
        formulas = {n: self._of_own_row(self.last, n) for n, _ in model.formulas()}
        rows = {moves.row(n): row for n, row in old.items() if n not in moves.deleted}
        for number in moves.deleted - {*moves.places}:
            rows[number] = Row(model.prefix, old[number].attributes, "")
            for column, cell in old[number].cells.items():
                rows[number].put(column, cell.emptied())
        for place, (source, cells) in zip(moves.places, self.edits.lines, strict=True):
            if source:
                rows[place] = old[source]
            elif place not in rows:
                rows[place] = Row(model.prefix, "", "")
                for column, cell in styles.items() if place > moves.span.start else ():
                    formula = formulas.get(column)
                    copy = formula and filled(formula, place - moves.row(self.last))
                    if copy and column in self.edits.derived:
                        cell = cell.holding("", False, copy)
                    elif copy and column not in self.edits.meant:
                        cell = cell.computing(copy)
                    if cell.content or attribute(cell.attributes, "s"):
                        rows[place].put(column, cell)
            for column, text in cells.items():
                self._write(rows[place], column, text, source, place)
        self.sheet.rows = rows

    def _of_own_row(self, number: int, column: int) -> str | None:
        """A cell's formula, if it works from other cells of its row, and so suits any row."""
        formula = self.formulas.get((number, column), "")
        own = number in self.moves.rows_used(formula) or "This Row" in formula or "[@" in formula
        return self.moves.formula(formula, growing=False) if own else None

    def _write(self, row: Row, column: int, text: str, source: int, place: int) -> None:
        model = self.models.get(column) or self.models.get(self.edits.alike.get(column, -1))
        cell = row.cells.get(column) or Cell(row.prefix)
        if column not in row.cells and place == self.edits.span.start and row.cells:
            cell = row.cells[max(row.cells)]  # a new heading looks like the last
        formula = None
        if column in self.edits.derived:
            formula = self._of_own_row(source, column) if source else cell.formula
        if text or column in row.cells:
            row.put(column, cell.holding(text, model.numeric if model else True, formula))

    def _dimension(self, match: re.Match[str]) -> str:
        left, top, right, bottom = corners(attribute(match[2], "ref") or "A1")
        right = max(right, *(max(line.cells, default=0) for line in self.edits.lines))
        area = f"{letter(left)}{top}:{letter(right)}{max(bottom, max(self.sheet.rows))}"
        return match[0].replace(attribute(match[2], "ref") or area, area)

    def _follow(self, xml: str, here: bool = True) -> str:
        """Validations, conditional formats, filters and links keep to their rows, and grow."""

        def follow(match: re.Match[str]) -> str:
            grows = not xml.endswith("mergeCell", 0, match.start())
            return match[1] + (
                self.moves.formula(match[2], here=here) if grows else self._merged(match[2])
            )

        return _FORMULAS.sub(follow, _AREAS.sub(follow, xml) if here else xml)

    def _merged(self, area: str) -> str:
        left, top, right, bottom = corners(area)
        top, bottom = self.moves.area(top, bottom, growing=False)
        return f"{letter(left)}{top}:{letter(right)}{bottom}"

    def _follow_in_other_parts(self) -> None:
        book, moves = self.book, self.moves
        for part in book.related(self.path, "table"):
            self._change(part, lambda xml: self._widen(self._follow(xml)))
        if not moves.moved and not moves.push:
            return
        for part in book.related(self.path, "comments") + book.related(
            self.path, "threadedComment"
        ):
            self._change(part, self._follow)
        for part in book.related(self.path, "vmlDrawing"):
            self._change(part, lambda xml: _COMMENT_ROW.sub(self._comment_row, xml))
        charts = [
            name for name in book.zip.namelist() if re.search(r"/charts/chart\d+\.xml$", name)
        ]
        for part in {book.path, *book.paths.values(), *charts} - {self.path}:
            self._change(part, lambda xml: self._follow(xml, here=False))

    def _comment_row(self, match: re.Match[str]) -> str:
        return f"{match[1]}{self.moves.row(int(match[2]) + 1) - 1}"

    def _widen(self, xml: str) -> str:
        """An Excel table takes in the new columns at its edge."""
        source, headings = self.edits.lines[0]
        _, top, right, _ = corners(attribute(xml, "ref") or "")
        if top != source or min(headings, default=0) != right + 1:
            return xml

        def add(match: re.Match[str]) -> str:
            ids = [int(id) for id in re.findall(r'\sid="(\d+)"', match[3])]
            added = "".join(
                f'<{match[1]}tableColumn id="{max(ids) + n}" name="{escape(name)}"/>'
                for n, name in enumerate(headings.values(), 1)
            )
            options = with_attribute(match[2], "count", str(len(ids) + len(headings)))
            return f"<{match[1]}tableColumns{options}>{match[3]}{added}</{match[1]}tableColumns>"

        edge = re.compile(rf'(<(?:\w+:)?(?:table|autoFilter)\s[^>]*?\bref="\w+:){letter(right)}')
        return element("tableColumns").sub(add, edge.sub(rf"\1{letter(max(headings))}", xml))

    def _recalculate_on_opening(self) -> None:
        """Stored results are kept for other programs, but Excel must not trust them."""
        book = self.book
        sheets = (book.zip.read(path) for path in book.paths.values())
        if not any(re.search(rb"<(\w+:)?f[ >]", sheet) for sheet in sheets):
            return

        def flag(match: re.Match[str]) -> str:
            if attribute(match[2], "fullCalcOnLoad") in ("1", "true"):
                return match[0]
            return f"<{match[1]}calcPr{with_attribute(match[2], 'fullCalcOnLoad', '1')}/>"

        self._change(book.path, lambda xml: element("calcPr").sub(flag, xml))
        # Excel rebuilds its list of formulas, but calls a workbook with a wrong one damaged.
        if self.formulas.keys() - self.sheet.own_formulas().keys():
            for part in book.related(book.path, "calcChain"):
                self.parts[part] = None
                for index in "[Content_Types].xml", relations_of(book.path):
                    self._change(index, lambda xml: re.sub("<[^<>]*calcChain[^<>]*/>", "", xml))
