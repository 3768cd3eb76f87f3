"""Evidence on disk: all of it as JSON, or its counts as a table."""

import csv
import gzip
import json
import os
import re
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import IO, Any, Literal

from pydantic import BaseModel, PositiveInt, ValidationError
from typing_extensions import TypedDict

from raytaxo.errors import InputError
from raytaxo.files import replacing
from raytaxo.mining.evidence import Evidence, Mention, Pair
from raytaxo.mining.reading.textfiles import open_text, suffix_of, table_rows

FORMAT = "raytaxo-evidence"
FORMAT_VERSION = 1
_COLUMNS = ["hyponym", "hypernym", "count"]
_LONGEST_TERM = 200
_SENTENCE = re.compile(r"( [^ ]+){7}| [a-z]{4,}[.!?]$|[，。！？]")
_YEAR = re.compile(r"(1[89]|20)\d\d")
# What a spreadsheet would run as a formula, and the apostrophe that stops it.
_FORMULA = re.compile(r"^(?='*[=+@-])")
_GUARD = re.compile(r"^'(?='*[=+@-])")


class _StoredPair(TypedDict):
    hyponym: str
    hypernym: str
    count: PositiveInt
    patterns: tuple[str, ...]
    sentences: tuple[Mention, ...]


class _Stored(BaseModel):
    format: Literal["raytaxo-evidence"]
    language: str
    pairs: list[_StoredPair]
    definitions: dict[str, str]


def to_dict(evidence: Evidence) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "language": evidence.language,
        "pairs": [pair.to_dict() for pair in evidence.pairs],
        "definitions": dict(sorted(evidence.definitions.items())),
    }


def from_json(text: str, source: str | Path) -> Evidence:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not valid JSON: {error}") from error
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError(f"{source} is not evidence saved by raytaxo")
    if (version := data.get("format_version")) != FORMAT_VERSION:
        raise InputError(
            f"{source} has format version {version}, and this raytaxo reads version "
            f"{FORMAT_VERSION}; upgrade raytaxo"
        )
    try:
        stored = _Stored.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise InputError(f"{source} is damaged at {place}: {fault['msg']}") from error
    evidence = Evidence(stored.language)
    for pair in stored.pairs:
        terms = pair["hyponym"], pair["hypernym"]
        evidence.add_pair(Pair(*terms, pair["count"], pair["patterns"], pair["sentences"]))
    evidence.definitions = stored.definitions
    return evidence


def check_writable(path: str | os.PathLike[str]) -> None:
    path = Path(path)
    if suffix_of(path) not in (".json", ".tsv", ".csv"):
        raise InputError(f"cannot write {path}: use .json, .tsv or .csv, with or without .gz")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"cannot write {path}: it needs to be a file in an existing folder")


def save(evidence: Evidence, path: str | os.PathLike[str]) -> None:
    check_writable(path)
    suffix = suffix_of(Path(path))
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    with (
        replacing(path) as scratch,
        opener(scratch, "wt", encoding="utf-8", errors="replace", newline="") as file,
    ):
        if suffix == ".json":
            file.write(json.dumps(to_dict(evidence), ensure_ascii=False) + "\n")
        else:
            _write_counts(evidence, file, "," if suffix == ".csv" else "\t")


def _write_counts(evidence: Evidence, file: IO[str], separator: str) -> None:
    writer = csv.writer(file, delimiter=separator, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for pair in evidence.pairs:
        terms = (_FORMULA.sub("'", term) for term in (pair.hyponym, pair.hypernym))
        writer.writerow([*terms, pair.count])


def is_saved(path: Path) -> bool:
    """Whether a file holds evidence or counts, as opposed to text to mine."""
    if suffix_of(path) == ".json":
        with open_text(path) as file:
            return any(f'"{FORMAT}"' in block for block in iter(lambda: file.read(1 << 24), ""))
    if suffix_of(path) not in ("", ".txt", ".tsv", ".csv"):
        return False
    with closing(table_rows(path)) as rows:
        sample = [row for _, row in islice(rows, 20)]
    return bool(sample) and (_columns(sample[0]) is not None or _are_counts(sample))


def _columns(header: list[str]) -> list[int] | None:
    names = [name.lower() for name in header]
    return [names.index(name) for name in _COLUMNS] if set(_COLUMNS) <= set(names) else None


def _is_count_row(row: list[str]) -> bool:
    """Two terms and a number. A name, a sentence and a year have the same shape."""
    terms = row[:2]
    is_prose = any(len(term) > _LONGEST_TERM or _SENTENCE.search(term) for term in terms)
    return len(row) == 3 and row[2].removesuffix(".0").isdecimal() and all(terms) and not is_prose


def _are_counts(rows: list[list[str]]) -> bool:
    return all(map(_is_count_row, rows)) and not all(_YEAR.fullmatch(row[2]) for row in rows)


def load(path: str | os.PathLike[str], language: str) -> Evidence:
    path = Path(path)
    if suffix_of(path) != ".json":
        return _read_counts(path, language)
    with open_text(path) as file:
        return from_json(file.read(), path)


def _read_counts(path: Path, language: str) -> Evidence:
    evidence = Evidence(language)
    columns = None
    spelled: dict[str, str] = {}
    for number, row in table_rows(path):
        if columns is None:
            header = _columns(row)
            columns = header or [0, 1, 2]
            if header:
                continue
        try:
            hyponym, hypernym, count = (
                row[columns[0]],
                row[columns[1]],
                int(row[columns[2]].removesuffix(".0")),
            )
            if not (hyponym and hypernym and 0 <= count < 1 << 63):
                raise ValueError
        except IndexError, ValueError:
            raise InputError(
                f"{path}, line {number}: expected a hyponym, a hypernym and a whole number"
            ) from None
        for term in (hyponym, hypernym):
            if term not in spelled:
                spelled[term] = _GUARD.sub("", term).replace("_", " ")
        if count:
            evidence.add_pair(Pair(spelled[hyponym], spelled[hypernym], count))
    return evidence
