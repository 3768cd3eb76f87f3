"""Opening the files of a corpus, gzipped or not, on disk or in memory."""

import gzip
import io
import zlib
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, cast

from raytaxo.errors import InputError
from raytaxo.text.decoding import NOT_TEXT, encoding_of
from raytaxo.text.delimited import SAMPLE, find_delimiter, split_records

_SAMPLE_ROWS = 30
_ENCODING_SAMPLE = 1 << 20


@dataclass(frozen=True)
class Upload:
    """A file that is not on disk."""

    name: str
    data: bytes

    def __str__(self) -> str:
        return self.name


type Source = Path | Upload


def suffix_of(source: Source) -> str:
    """The extension that says what a file holds: ".csv" for "Notes.CSV.gz"."""
    return Path(source.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(source: Source) -> Iterator[IO[bytes]]:
    """Any fault in reading names the file."""
    try:
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source.data) as file:
            packed = source.name.lower().endswith(".gz")
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if packed else file
    except UnicodeError as error:
        raise InputError(f"cannot read {source}: {NOT_TEXT}") from error
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {source}: {reason}") from error


@contextmanager
def open_text(source: Source) -> Iterator[IO[str]]:
    """Line ends are kept, so offsets count the file's own characters."""
    with open_bytes(source) as file:
        encoding = encoding_of(file.read(_ENCODING_SAMPLE))
        file.seek(0)
        yield io.TextIOWrapper(file, encoding, newline="")


def table_rows(source: Source) -> Generator[tuple[int, list[str]]]:
    """The rows of a table with their line numbers, without empty rows or a title above them."""
    with open_text(source) as file:
        delimiter = find_delimiter(file.read(SAMPLE), "," if suffix_of(source) == ".csv" else "\t")
        file.seek(0)
        records = split_records(file, delimiter, strict=False)
        cleaned = ((record.line, [cell.strip() for cell in record.cells]) for record in records)
        rows = (row for row in cleaned if any(row[1]))
        sample = list(islice(rows, _SAMPLE_ROWS))
        widths = Counter(len(cells) for _, cells in sample)
        needed = min(max(widths, key=lambda width: (widths[width], width), default=1), 2)
        full = (n for n, (_, cells) in enumerate(sample) if sum(map(bool, cells)) >= needed)
        yield from chain(sample[next(full, 0) :], rows)
