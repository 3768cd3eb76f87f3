"""CSV and its kin, cut into rows and cells."""

import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from importlib.util import find_spec, module_from_spec
from itertools import islice
from types import ModuleType
from typing import NamedTuple

from raytaxo.errors import InputError

SAMPLE = 1 << 16  # characters that `find_delimiter` looks at
_DECLARED = re.compile(r"sep=([,;|\t])\r?\n")


class Record(NamedTuple):
    """A row: the number of its last line, its cells, and its text exactly as in the file."""

    line: int
    cells: list[str]
    text: str


def _private_csv() -> ModuleType:
    """Each instance of the csv engine has its own limit on a cell, so others' stays as it is."""
    spec = find_spec("_csv")
    assert spec and spec.loader
    engine = module_from_spec(spec)
    spec.loader.exec_module(engine)
    engine.field_size_limit(1 << 30)
    return engine


_csv = _private_csv()


def split_records(lines: Iterable[str], delimiter: str, *, strict: bool = True) -> Iterator[Record]:
    """Every row of `lines`, which keep their line ends, as `open(..., newline="")` gives them.

    A line with a stray quotation mark is cut at every delimiter, if that is a tab or `strict` is
    off: most tools write TSV with no quoting at all, so the marks are the text's own.
    """
    source = iter(lines)
    held: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(source, ""):
            held.append(line)
            yield line

    number = rows = 0
    while True:
        try:
            for cells in _csv.reader(
                feed(), delimiter=delimiter, strict=True, skipinitialspace=True
            ):
                number, rows, text = number + len(held), rows + 1, "".join(held)
                held.clear()
                yield Record(number, [] if rows == 1 and _DECLARED.match(text) else cells, text)
            return
        except _csv.Error as error:
            if strict and delimiter != "\t":
                raise InputError(
                    f"Row {rows + 1} is not valid CSV ({error}). Check its quotation marks."
                ) from None
        number, rows, text = number + 1, rows + 1, held[0]
        again.extendleft(reversed(held[1:]))
        held.clear()
        yield Record(number, text.rstrip("\r\n").split(delimiter), text)


def split_text(text: str, usual: str) -> tuple[str, list[Record]]:
    """The delimiter of a whole file's text, and its rows."""
    delimiter = find_delimiter(text, usual)
    return delimiter, list(split_records(io.StringIO(text, newline=""), delimiter))


def find_delimiter(start: str, usual: str) -> str:
    """The delimiter of a file that starts with `start`: the `usual` one, unless another fits."""
    if declared := _DECLARED.match(start):
        return declared[1]

    def fit(delimiter: str) -> tuple[int, int, bool]:
        reader = _csv.reader(io.StringIO(start[:SAMPLE], newline=""), delimiter=delimiter)
        rows = list(islice(filter(any, reader), 100))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        even = max(widths.values(), default=0)
        if delimiter != usual and 2 * even < len(rows):
            even = -1
        # In prose, a comma or a semicolon has a space after it.
        prose = sum(cell.startswith(" ") for row in rows for cell in row[1:])
        return even, -prose, delimiter == usual

    return max(",;\t|", key=fit)
