"""Reading and writing by path. Messages start with the name of the file at fault."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from raytaxo.errors import InputError, LimitError
from raytaxo.files import replacing
from raytaxo.formats.catalog import dump_taxonomy, find_format, parse_taxonomies, parse_taxonomy
from raytaxo.formats.terms import parse_terms
from raytaxo.formats.text import MAX_BYTES
from raytaxo.taxonomy import Taxonomy

type StrPath = str | os.PathLike[str]


def read_taxonomy(path: StrPath, *, format: str | None = None) -> Taxonomy:
    """Read a taxonomy in `format`, or in the one that the file's extension names."""
    with _blaming(path):
        return parse_taxonomy(_contents(path), os.fspath(path), format)


def read_taxonomies(path: StrPath, *, format: str | None = None) -> list[Taxonomy]:
    """A tree for each line of a .ptb or .jsonl file; the one taxonomy of any other file."""
    with _blaming(path):
        return parse_taxonomies(_contents(path), os.fspath(path), format)


def read_terms(path: StrPath) -> list[str]:
    """The terms of a list, in the file's order and each once."""
    return list(read_glossary(path))


def read_glossary(path: StrPath) -> dict[str, str | None]:
    """Each term of a list, with its definition if it has one. "-" is standard input."""
    with _blaming(path):
        return parse_terms(_contents(path), os.fspath(path))


def write_taxonomy(tree: Taxonomy, path: StrPath, *, format: str | None = None) -> None:
    """Write a taxonomy. An existing file is replaced only once the new one is whole."""
    check_writable(path, format=format)
    with _blaming(path):
        data = dump_taxonomy(tree, find_format(os.fspath(path), format).name)
        with replacing(path) as scratch:
            scratch.write_bytes(data)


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


@contextmanager
def _blaming(path: StrPath) -> Iterator[None]:
    name = "standard input" if path == "-" else os.fspath(path)
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}.") from error
