"""A workbook's parts, and the cells of its sheets."""

import io
import posixpath
import re
import zipfile
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, time
from functools import cached_property
from xml.etree.ElementTree import Element, ParseError, fromstring, iterparse

from raytaxo.errors import InputError, LimitError
from raytaxo.formats.tables.grid import MAX_CELLS, Grid, clean, column_of
from raytaxo.formats.text import MAX_BYTES

MAX_COLUMNS = 16_384  # Excel's
ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")
_CELL = re.compile(r"([A-Z]{1,3})([0-9]{1,7})")


@contextmanager
def damage_explained() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, ParseError),
        *(LookupError, ValueError, RuntimeError, OverflowError),
    ) as error:
        raise InputError(
            "The file is not an .xlsx workbook, or is damaged or locked with a password."
        ) from error


def corners(area: str) -> tuple[int, int, int, int]:
    """The left column, top row, right column and bottom row of "A1:C9" or "A1"."""
    cells = _CELL.findall(area.replace("$", ""))
    return column_of(cells[0][0]), int(cells[0][1]), column_of(cells[-1][0]), int(cells[-1][1])


class Workbook:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.paths: dict[str, str] = {}  # of the worksheets, by name
        self.visible: list[str] = []  # the active one first
        with damage_explained():
            self.zip = zipfile.ZipFile(io.BytesIO(data))
            if sum(item.file_size for item in self.zip.infolist()) > MAX_BYTES:
                raise LimitError(f"The workbook unpacks to more than {MAX_BYTES >> 20} MB.")
            self.path = self.related("", "officeDocument")[0]
            self._book = fromstring(self.zip.read(self.path))
            targets = self._relations(self.path, "worksheet")
            view = self._book.find("{*}bookViews/{*}workbookView")
            active = int(view.get("activeTab", 0)) if view is not None else 0
            for place, sheet in enumerate(self._book.iterfind("{*}sheets/{*}sheet")):
                id = next((value for key, value in sheet.items() if key.endswith("}id")), "")
                if id in targets:
                    self.paths[name := sheet.attrib["name"]] = targets[id]
                    if sheet.get("state", "visible") == "visible":
                        self.visible.insert(0 if place == active else len(self.visible), name)

    def related(self, part: str, kind: str) -> list[str]:
        return list(self._relations(part, kind).values())

    def _relations(self, part: str, kind: str) -> dict[str, str]:
        folder = posixpath.dirname(part)
        if relations_of(part) not in self.zip.NameToInfo:
            return {}
        return {
            link.attrib["Id"]: posixpath.normpath(
                posixpath.join("/", folder, link.attrib["Target"])
            ).lstrip("/")
            for link in fromstring(self.zip.read(relations_of(part)))
            if link.get("Type", "").endswith(f"/{kind}")
        }

    def find(self, sheet: str) -> str:
        """The sheet with this name in any case, or else at this place, from 1."""
        places = {str(n): name for n, name in enumerate(self.paths, 1)}
        names = {name.strip().casefold(): name for name in self.paths}
        if name := (places | names).get(sheet.strip().casefold()):
            return name
        listed = ", ".join(map(repr, self.paths))
        raise InputError(f"There is no sheet {sheet!r}. Give --sheet one of: {listed}.")

    def grid(self, sheet: str) -> Grid:
        grid, merged, number, size = Grid({}, sheet=sheet), [], 0, 0
        with damage_explained(), self.zip.open(self.paths[sheet]) as file:
            for _, element in iterparse(file):
                tag = element.tag.rpartition("}")[2]
                if tag == "row":
                    number = int(element.get("r", number + 1))
                    size += self._read_row(element, number, grid)
                    _check_size(size)
                    element.clear()
                elif tag == "col" and element.get("hidden") in ("1", "true"):
                    first, last = int(element.attrib["min"]), int(element.attrib["max"])
                    grid.hidden.update(range(first - 1, min(last, MAX_COLUMNS)))
                elif tag == "mergeCell":
                    merged.append(corners(element.attrib["ref"]))
            for part in self.related(self.paths[sheet], "table"):
                table = fromstring(self.zip.read(part))
                if table.get("totalsRowCount", "0") != "0":
                    grid.totals.add(corners(table.attrib["ref"])[3])
        numbers = sorted(grid.rows)
        for column, top, _, bottom in merged:  # a merged cell speaks for each row beside it
            if text := grid.rows.get(top, {}).get(column):
                below = numbers[bisect_right(numbers, top) : bisect_left(numbers, bottom + 1)]
                _check_size(size := size + len(below))
                for number in below:
                    grid.rows[number] = dict(sorted({**grid.rows[number], column: text}.items()))
        grid.rows = {number: grid.rows[number] for number in numbers}
        return grid

    def _read_row(self, row: Element, number: int, grid: Grid) -> int:
        space, column, cells = row.tag.removesuffix("row"), -1, {}
        for cell in row.iterfind(f"{space}c"):
            place = cell.get("r")
            column = column_of(place.rstrip("0123456789")[:3]) if place else column + 1
            value = cell.findtext(f"{space}v")
            if text := clean(self._shown(cell, value or "", space)):
                cells[column] = text
            elif cell.find(f"{space}f") is not None and (value is None or cell.get("t") != "str"):
                grid.uncomputed.append((number, column))
        if cells:
            grid.rows[number] = cells
        return len(cells)

    def _shown(self, cell: Element, value: str, space: str) -> str:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return "".join(map(_text, cell.iterfind(f"{space}is")))
        if not value or kind in ("str", "e", "d"):
            return value
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return str(value == "1")
        if cell.get("s") in self._date_styles:
            with suppress(OverflowError, ValueError):
                return self._date(float(value))
        return value if value.isdigit() else f"{float(value):.15g}"

    def _date(self, days: float) -> str:
        from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

        options = self._book.find("{*}workbookPr")
        from_1904 = options is not None and options.get("date1904") in ("1", "true")
        moment = from_excel(days, MAC_EPOCH if from_1904 else WINDOWS_EPOCH)
        whole_day = isinstance(moment, datetime) and moment.time() == time()
        return str(moment.date() if whole_day else moment)

    @cached_property
    def _strings(self) -> list[str]:
        strings = []
        for part in self.related(self.path, "sharedStrings"):
            with self.zip.open(part) as file:
                for _, element in iterparse(file):
                    if element.tag.endswith("}si"):
                        strings.append(_text(element))
                        element.clear()
        return strings

    @cached_property
    def _date_styles(self) -> set[str]:
        from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format

        dates = set()
        for part in self.related(self.path, "styles"):
            styles = fromstring(self.zip.read(part))
            formats = {str(id): code for id, code in BUILTIN_FORMATS.items()}
            for own in styles.iterfind("{*}numFmts/{*}numFmt"):
                formats[own.attrib["numFmtId"]] = own.get("formatCode")
            for n, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
                if is_date_format(formats.get(style.get("numFmtId", ""))):
                    dates.add(str(n))
        return dates


def relations_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _text(string: Element) -> str:
    """Plain or rich text, without its guide to pronunciation."""
    runs = (run for run in string if not run.tag.endswith("}rPh"))
    text = "".join(part.text or "" for run in runs for part in run.iter() if part.tag[-2:] == "}t")
    return ESCAPED.sub(
        lambda m: chr(n) if not 0xD800 <= (n := int(m[1], 16)) < 0xE000 else "", text
    )


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise LimitError(f"The sheet has more than {MAX_CELLS:,} cells.")
