"""Reading and writing by path. Messages start with the name of the file at fault."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from raytaxo.errors import InputError, LimitError
from raytaxo.files import replacing
from raytaxo.formats import original
from raytaxo.formats.catalog import (
    Format,
    dump_taxonomy,
    find_format,
    parse_taxonomies,
    parse_taxonomy,
    understood,
)
from raytaxo.formats.comparison import difference
from raytaxo.formats.tables import understanding as tables
from raytaxo.formats.terms import Glossary, parse_terms
from raytaxo.formats.text import MAX_BYTES
from raytaxo.taxonomy import Taxonomy

type StrPath = str | os.PathLike[str]

_MOST_NOTES = 10

log = logging.getLogger(__name__)


def read_taxonomy(
    path: StrPath,
    *,
    format: str | None = None,
    columns: str | None = None,
    sheet: str | None = None,
    cycles: bool = False,
) -> Taxonomy:
    """Read a taxonomy in `format`, or in the one that the file's extension names.

    `columns`, such as "name=B,parent=D", and `sheet` settle a table that is unclear. With
    `cycles`, the edges that close one are set aside in `metadata["cycles"]`, not refused.
    """
    with _blaming(path):
        tree = parse_taxonomy(
            _contents(path), os.fspath(path), format, columns=columns, sheet=sheet, cycles=cycles
        )
    _report(path, tree)
    return tree


def read_taxonomies(path: StrPath, *, format: str | None = None) -> list[Taxonomy]:
    """A tree for each line of a .ptb or .jsonl file; the one taxonomy of any other file."""
    with _blaming(path):
        return parse_taxonomies(_contents(path), os.fspath(path), format)


def read_terms(path: StrPath, *, columns: str | None = None, sheet: str | None = None) -> list[str]:
    """The terms of a list, in the file's order and each once."""
    return list(read_glossary(path, columns=columns, sheet=sheet))


def read_glossary(
    path: StrPath, *, columns: str | None = None, sheet: str | None = None
) -> Glossary:
    """Each term of a list, with its definition if it has one. "-" is standard input."""
    with _blaming(path):
        glossary = parse_terms(_contents(path), os.fspath(path), columns=columns, sheet=sheet)
    _report(path, glossary)
    return glossary


def _report(path: StrPath, read: Taxonomy | Glossary) -> None:
    log.info("%s: %s", _name(path), understood(read))
    notes = read.reading.notes
    for note in notes[:_MOST_NOTES]:
        log.warning("%s: %s", _name(path), note)
    if more := notes[_MOST_NOTES:]:
        log.warning("%s: and %d more like these.", _name(path), len(more))


def write_taxonomy(tree: Taxonomy, path: StrPath, *, format: str | None = None) -> None:
    """Write a taxonomy. A file is replaced only by a whole one that reads back as `tree`."""
    check_writable(path, format=format)
    with _blaming(path):
        entry = find_format(os.fspath(path), format or _own_kind_of_json(tree, Path(path)))
        data = dump_taxonomy(tree, entry.name)
        if reason := _misreading(tree, data, entry):
            if Path(path).exists():
                raise InputError(f"The file was left as it is. In the new one, {reason}")
            log.warning("%s: When this file is read again, %s", _name(path), reason)
        with replacing(path) as scratch:
            scratch.write_bytes(data)


def _own_kind_of_json(tree: Taxonomy, path: Path) -> str | None:
    """Saved over itself, another program's JSON keeps its shape."""
    source = original.recall(tree, ("nested", "jsonld"))
    if not source or path.suffix.lower() != ".json" or not path.exists():
        return None
    with suppress(InputError):
        if original.recall(
            parse_taxonomy(_contents(path), path.name, cycles=True), [source.format]
        ):
            return source.format
    return None


def _misreading(tree: Taxonomy, data: bytes, entry: Format) -> str | None:
    # A table's writer checks its own bytes, with the sheet and columns that the user chose.
    in_text = entry.name == "text" and original.recall(tree, ["tsv"])
    if not entry.readable or entry.name in tables.FORMATS or in_text or not tree.concepts:
        return None
    try:
        return difference(tree, parse_taxonomy(data, "", entry.name))
    except InputError as error:
        return f"raytaxo would stop at this: {error}"


def check_writable(path: StrPath, *, format: str | None = None) -> None:
    """Raise now, before any long work, if a taxonomy could not be written to `path`."""
    target = Path(path).resolve()
    with _blaming(path):
        find_format(os.fspath(path), format)
        if target.exists() and not target.is_file():
            raise InputError("This is a folder or a device. Name a file.")
        if not target.parent.is_dir():
            raise InputError(f"The folder {target.parent} does not exist.")
        if not os.access(target.parent, os.W_OK):
            raise InputError(f"The folder {target.parent} is read-only.")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError("The file is read-only.")


def _contents(path: StrPath) -> bytes:
    if path == "-":
        data = sys.stdin.buffer.read(MAX_BYTES + 1)
    else:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise LimitError(f"The file is larger than the limit of {MAX_BYTES >> 20} MB.")
    return data


def _name(path: StrPath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def _blaming(path: StrPath) -> Iterator[None]:
    name = _name(path)
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}.") from error
