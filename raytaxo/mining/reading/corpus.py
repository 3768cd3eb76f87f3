"""Corpus files, streamed as passages."""

import glob
import json
import logging
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, starmap
from pathlib import Path

from raytaxo.errors import InputError
from raytaxo.mining.extraction import Passage
from raytaxo.mining.reading.documents import document_texts, is_document
from raytaxo.mining.reading.textfiles import Source, Upload, open_text, suffix_of, table_rows
from raytaxo.mining.sentences import MAX_SENTENCE, sentence_spans
from raytaxo.text.decoding import NOT_TEXT

_TEXT_FIELDS = ("text", "content", "body", "abstract", "description", "sentence")
_NOT_TEXT = {".doc", ".xls", ".xlsx", ".pptx", ".odt", ".rtf", ".zip", ".bz2", ".parquet"}
_READ_IN_FOLDERS = {"", ".txt", ".text", ".jsonl", ".ndjson", ".csv", ".tsv"}
_BLOCK = 1 << 16
_WIKI_OPENING = re.compile(r'<doc id="[^"]*"[^>]*?(?: title="(.*)")?>\s*$')

log = logging.getLogger(__name__)


def find_files(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Each file that the files, folders and globs name, once, in a fixed order."""
    files: dict[Path, Path] = {}
    for given in paths:
        path = Path(given).expanduser()
        named = [path] if path.exists() else sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207
        if not named:
            raise InputError(f"no such file or folder: {given}")
        for match in map(Path, named):
            for file in _in_folder(match) if match.is_dir() else [match]:
                files.setdefault(file.resolve(), file)
    if not files:
        raise InputError("found no text files to mine")
    return list(files.values())


def _in_folder(folder: Path) -> Iterator[Path]:
    try:
        entries = sorted(entry for entry in folder.iterdir() if not _is_hidden(entry))
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from error
    for entry in entries:
        if entry.is_dir() and not entry.is_symlink():
            yield from _in_folder(entry)
        elif (suffix_of(entry) in _READ_IN_FOLDERS or is_document(entry)) and not entry.is_dir():
            yield entry
        else:
            log.warning("Leaving out %s: name it on its own if it is text.", entry)


def _is_hidden(entry: Path) -> bool:
    return entry.name.startswith((".", "~$"))  # the second is Word's lock on an open document


def read_document(data: bytes, filename: str, *, column: str | None = None) -> dict[str, str]:
    """The texts in any corpus file, by name ("a.pdf, page 3"), as `mine` takes them."""
    texts: dict[str, list[str]] = {}
    for passage in read_passages(Upload(filename, data), column):
        texts.setdefault(passage.document, []).append(passage.text)
    return {name: "".join(parts) for name, parts in texts.items()}


def read_passages(path: Source, column: str | None = None) -> Iterator[Passage]:
    """`column` is the name of the table column or JSON field that holds the text, or its number."""
    suffix = suffix_of(path)
    if suffix in _NOT_TEXT:
        raise InputError(f"cannot read {path}: save it as PDF, DOCX or plain text first")
    if is_document(path):
        return chain.from_iterable(starmap(in_passages, document_texts(path).items()))
    with open_text(path) as file:
        opening = file.read(200).lstrip()
    if opening.startswith("%PDF-"):
        raise InputError(f"cannot read {path}: it is a PDF, so its name must end in .pdf")
    if "\0" in opening:
        raise InputError(f"cannot read {path}: {NOT_TEXT}")
    if suffix in (".csv", ".tsv"):
        return _table(path, column)
    if suffix in (".jsonl", ".ndjson", ".json") or (not suffix and opening.startswith('{"')):
        return _json_lines(path, column)
    return _wiki(path) if opening.startswith("<doc id=") else _plain(path)


def in_blocks(document: str, blocks: Iterable[str]) -> Iterator[Passage]:
    """A document that arrives in arbitrary blocks, cut again between its sentences."""
    offset, held = 0, ""
    for block in blocks:
        if len(held) >= _BLOCK:
            tail = len(held) - 2 * MAX_SENTENCE
            starts = [start for start, _ in sentence_spans(held[tail:])][1:]
            # A line start is the safest cut: the rules for wrapped lines count from one.
            at_lines = [start for start in starts if held[tail + start - 1] == "\n"]
            cut = tail + (at_lines or starts or [2 * MAX_SENTENCE])[-1]
            yield Passage(document, offset, held[:cut])
            offset, held = offset + cut, held[cut:]
        held += block
    if held:
        yield Passage(document, offset, held)


def in_passages(document: str, text: str) -> Iterator[Passage]:
    return in_blocks(document, (text[at : at + _BLOCK] for at in range(0, len(text), _BLOCK)))


def _plain(path: Source) -> Iterator[Passage]:
    with open_text(path) as file:
        yield from in_blocks(str(path), iter(lambda: file.read(_BLOCK), ""))


def _wiki(path: Source) -> Iterator[Passage]:
    with open_text(path) as file:
        for line in file:
            if opening := _WIKI_OPENING.match(line):
                article = iter(lambda: _article_line(file.readline()), "")
                yield from in_blocks(f"{path}#{opening[1] or ''}", article)


def _article_line(line: str) -> str:
    return "" if line.startswith("</doc>") else line


def _json_lines(path: Source, field: str | None) -> Iterator[Passage]:
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise InputError(f"{path}, line {number}: expected one JSON record") from error
            if isinstance(record, dict):
                names = list(record)
                at = _position(names, field)
                if at is None:
                    raise InputError(
                        f"{path}, line {number}: no field {field or 'text'!r}; "
                        f"choose one of {', '.join(names)} with --column"
                    )
                record = record[names[at]] or ""
            if not isinstance(record, str):
                raise InputError(f"{path}, line {number}: the text is not a string")
            yield from in_passages(f"{path}:{number}", record)


def _table(path: Source, column: str | None) -> Iterator[Passage]:
    rows = table_rows(path)
    sample = list(islice(rows, 50))
    if not sample:
        return
    header = sample[0][1]
    at = _position(header, column)
    if at is None and column is None:
        at = _prose_column([row for _, row in sample])
    elif at is None and column and column.isdecimal() and 0 < int(column) <= len(header):
        at = int(column) - 1
    if at is None:
        problem = f"no column {column!r}" if column else "several columns could be the text"
        raise InputError(
            f"{path}: {problem}; give --column a number up to {len(header)} or one of "
            + ", ".join(repr(name[:30]) for name in header)
        )
    # A header needs no skipping: it holds no cue.
    for number, row in chain(sample, rows):
        text = ", ".join(row) if len(header) == 1 else "".join(row[at : at + 1])
        yield from in_passages(f"{path}:{number}", text)


def _position(names: list[str], wanted: str | None) -> int | None:
    folded = [name.strip().casefold() for name in names]
    choices = [wanted.casefold()] if wanted else _TEXT_FIELDS
    return next((folded.index(name) for name in choices if name in folded), None)


def _prose_column(rows: list[list[str]]) -> int | None:
    """The one column that is far longer than every other."""
    sizes = [sum(len(row[at]) for row in rows if at < len(row)) for at in range(len(rows[0]))]
    longest, second = [*sorted(sizes, reverse=True), 0][:2]
    return sizes.index(longest) if longest >= 2 * second else None
