"""Opening the text files of a corpus, gzipped or not."""

import csv
import gzip
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from raytaxo.errors import InputError

_SAMPLE_LINES = 30


def suffix_of(path: Path) -> str:
    """The extension that says what a file holds: ".csv" for "Notes.CSV.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """Line ends are kept, so offsets count the file's own characters. Any fault names the file."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
            yield file
    except UnicodeDecodeError as error:
        raise InputError(f"cannot read {path}: it is not UTF-8 text") from error
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {reason}") from error


def table_rows(path: Path) -> Generator[tuple[int, list[str]]]:
    """The rows of a table with their line numbers, without empty rows or a title above them."""
    csv.field_size_limit(1 << 30)
    with open_text(path) as file:
        sample = [file.readline(1 << 20) for _ in range(_SAMPLE_LINES)]
        separators = ",;\t|" if suffix_of(path) == ".csv" else "\t,;|"
        separator = max(separators, key=lambda mark: _regularity(sample, mark))
        width = _usual_width(sample, separator)
        file.seek(0)
        started = False
        for number, row in _split(file, separator):
            cells = [cell.strip() for cell in row]
            started = started or sum(map(bool, cells)) >= min(width, 2)
            if started and any(cells):
                yield number, cells


def _split(lines: IO[str] | list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    if separator == "\t":  # tab-separated text is seldom quoted, and often holds a lone quote
        for number, line in enumerate(lines, 1):
            yield number, [_unquoted(cell) for cell in line.rstrip("\r\n").split("\t")]
    else:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        yield from ((reader.line_num, row) for row in reader)


def _unquoted(cell: str) -> str:
    quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if quoted else cell


def _widths(sample: list[str], separator: str) -> list[int]:
    return [len(row) for _, row in _split(sample, separator) if any(map(str.strip, row))]


def _usual_width(sample: list[str], separator: str) -> int:
    widths = _widths(sample, separator)
    return max(widths, key=lambda width: (widths.count(width), width), default=1)


def _regularity(sample: list[str], separator: str) -> int:
    """How many rows this separator cuts into the same number of cells."""
    width = _usual_width(sample, separator)
    return _widths(sample, separator).count(width) if width > 1 else 0
