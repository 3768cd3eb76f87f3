"""Term lists, with or without definitions, from files and from pasted text."""

import re
from collections.abc import Iterable
from pathlib import PurePath

from raytaxo.errors import InputError
from raytaxo.formats.tables.columns import MOST
from raytaxo.formats.tables.grid import MARKDOWN_FRAME, clean
from raytaxo.formats.tables.header import is_total
from raytaxo.formats.tables.term_lists import term_table
from raytaxo.formats.tables.understanding import Source, starts_with_header
from raytaxo.formats.text import load_json, split_lines
from raytaxo.taxonomy import Reading
from raytaxo.text.decoding import decode
from raytaxo.text.delimited import split_records

type Entry = tuple[str, str | None, str]  # a term, its definition and its count

_TABLES = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".xlsx": "xlsx"}
_OTHER_SHEETS = (".xls", ".ods", ".numbers")
_BULLET = re.compile(r"(?:[-*+–—]\s+|[•◦▪‣·●○■]\s*)(?:\[[ xX]\]\s+)?")
_NUMBER = re.compile(
    r"\d{1,6}(?:\.\d+)*[.)]\s+|\d{1,6}(?:[、．）]|\.(?=[^\d\s]))\s*|[(（]\d+[)）]\s*"
)
_DEFINED = re.compile(r"(.+?)(?::\s+|：|\s[-–—]\s)(.+)")
_BETWEEN_TERMS = (";", "；", "|", "、", "，", ",")


class Glossary(dict[str, str | None]):
    """Each term with its definition. `counts` come from a column, or else count the mentions."""

    def __init__(self, entries: Iterable[Entry], reading: Reading) -> None:
        self.reading = reading
        self.counts: dict[str, int] = {}
        for given, definition, count in entries:
            if term := " ".join(clean(given).split()):
                self[term] = self.get(term) or (definition or "").strip() or None
                digits = re.sub(r"[,. ](?=\d{3}\b)|\.\d*$", "", count)
                number = int(digits) if digits.isdecimal() and len(digits) < 19 else 1
                self.counts[term] = self.counts.get(term, 0) + number
        if not self:
            raise InputError("The file holds no terms.")


def parse_terms(
    data: bytes, filename: str, *, columns: str | None = None, sheet: str | None = None
) -> Glossary:
    """Each term in a file's bytes, with its definition. An unknown extension means plain text."""
    if source := term_source(data, filename, columns, sheet):
        return _from_table(source)
    reading = Reading()
    if PurePath(filename).suffix.lower() == ".json":
        return Glossary(_from_json(load_json(decode(data))), reading)
    return Glossary(_from_lines(split_lines(decode(data)), reading), reading)


def term_source(
    data: bytes, filename: str, columns: str | None, sheet: str | None
) -> Source | None:
    """The list as a table, if it is one."""
    extension = PurePath(filename).suffix.lower()
    if extension in _OTHER_SHEETS:
        raise InputError(f"raytaxo cannot read {extension} files. Save it as .xlsx or .csv.")
    if extension in _TABLES:
        return Source.of(data, _TABLES[extension], sheet, columns)
    if extension == ".json":
        return None
    # In text, commas are the terms' own, and only a tab starts a definition.
    lines = ["" if _is_comment(line) else line.strip() for line in split_lines(decode(data))]
    unmarked = [_unmarked(line, _BULLET, _NUMBER) for line in lines]
    if sum(map(bool, lines)) > 1 and starts_with_header(text := "\n".join(lines)):
        return Source.of(text.encode(), "tsv", sheet, columns)
    if columns or sheet or any("\t" in line for line in unmarked):
        text = "\n".join(_without_markers(lines))
        source = Source.of(text.encode(), "tsv", sheet, columns)
        source.delimiter = "\t" if "\t" in text else None
        return source
    return None


def _from_table(source: Source) -> Glossary:
    table = term_table(source)
    layout, rows = table.layout, list(table.grid.rows.values())
    if len(rows) == 1 and len(rows[0]) > 2 and not source.columns:
        entries: Iterable[Entry] = [(cell, None, "") for cell in rows[0].values()]
        return Glossary(entries, Reading("from one row"))
    terms = _without_markers([layout.cell(row, "label") for row in table.body.values()])
    entries = (
        (term, layout.cell(row, "definition"), layout.cell(row, "count"))
        for term, row in zip(terms, table.body.values(), strict=True)
    )
    how = source.describe(layout, table.grid, ["label", "definition", "count"])
    return Glossary(entries, Reading(how, table.notes))


def _from_json(document: object) -> list[Entry]:
    if isinstance(document, list) and all(isinstance(term, str) for term in document):
        return [(term, None, "") for term in document]
    if isinstance(document, dict) and all(isinstance(v, str | None) for v in document.values()):
        return [(term, definition, "") for term, definition in document.items()]
    raise InputError('Terms in JSON are ["term", ...] or {"term": "definition", ...}.')


def _from_lines(lines: list[str], reading: Reading) -> list[Entry]:
    lines = [line.strip() for line in lines]
    fences = [n for n, line in enumerate(lines) if line.startswith("```")]
    if len(fences) == 2:  # what is around the block is talk about it
        lines = lines[fences[0] + 1 : fences[1]]
    while lines and not lines[-1]:
        lines.pop()
    if len(lines) > 2 and is_total({0: lines[-1]}, set_apart=not lines[-2]):
        reading.notes.append(f"The last line, {lines.pop()!r}, was left out as a total.")
    lines = [x for x in lines if x and not _is_comment(x) and not MARKDOWN_FRAME.fullmatch(x)]
    if len(lines) > 1 and lines[0].endswith((":", "：")):
        reading.notes.append(f"The first line, {lines.pop(0)[:60]!r}, was left out as a title.")
    lines = _without_markers(lines)
    sign = next((sign for sign in _BETWEEN_TERMS if sign in "".join(lines[:1])), None)
    if sign and (len(lines) == 1 or all(line.endswith(sign) for line in lines[:-1])):
        reading.how = f"parted at {sign!r}"
        return [(term, None, "") for line in lines for term in _parted(line, sign)]
    defined = [match for line in lines if (match := _DEFINED.fullmatch(line))]
    sentences = [match for match in defined if len(match[2].split()) > 2 or "：" in match[0]]
    distinct = len({match[1] for match in defined}) == len(defined)
    if distinct and len(defined) >= max(2, MOST * len(lines)) and 2 * len(sentences) > len(lines):
        reading.how = "a definition after each term"
        parts = ((_DEFINED.fullmatch(line), line) for line in lines)
        return [(m[1].strip("*"), m[2], "") if m else (line, None, "") for m, line in parts]
    return [(line, None, "") for line in lines]


def _parted(line: str, sign: str) -> list[str]:
    """Quotation marks and brackets keep a term whole: "nuts (raw, salted)" is one."""
    line = line.removeprefix("[").removesuffix("]") if line[:1] == "[" else line.rstrip("。")
    if sign in "、，":
        line, sign = line.replace("，", "、"), "、"
    terms: list[str] = []
    unclosed = 0
    for cell in next(split_records([line], sign, strict=False)).cells:
        terms.append(f"{terms.pop()}{sign} {cell.strip()}" if unclosed > 0 else cell)
        unclosed = max(0, unclosed + cell.count("(") - cell.count(")"))
    return [term.strip("'") if term[:1] == term[-1:] else term for term in terms]


def _is_comment(line: str) -> bool:
    return bool(re.match(r"#+ ", line))


def _unmarked(line: str, *markers: re.Pattern[str]) -> str:
    for marker in markers:
        if match := marker.match(line):
            line = line[match.end() :]
    return re.sub(r"^\*\*(.+?)\*\*", r"\1", line)


def _without_markers(lines: list[str]) -> list[str]:
    """A number is a marker only where most lines have one, so "1. FC Köln" can be a term."""
    filled = [line for line in lines if line]
    markers = [_BULLET]
    if 2 * sum(bool(_NUMBER.match(line) or _BULLET.match(line)) for line in filled) > len(filled):
        markers.append(_NUMBER)
    elif len(filled) > 2 and all(line.startswith(f"{n} ") for n, line in enumerate(filled, 1)):
        markers.append(re.compile(r"\d+ "))
    return [_unmarked(line, *markers) for line in lines]
