"""Term lists, with or without definitions."""

from pathlib import PurePath

from raytaxo.errors import InputError
from raytaxo.formats.tables.grid import split_text, split_workbook
from raytaxo.formats.tables.headings import HEADER_WITHIN, role_of
from raytaxo.formats.text import decode, load_json, split_lines

type Pairs = list[tuple[str, str | None]]

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_OTHER_SHEETS = (".xls", ".ods", ".numbers")


def parse_terms(data: bytes, filename: str) -> dict[str, str | None]:
    """Each term in a file's bytes, with its definition. An unknown extension means plain text."""
    extension = PurePath(filename).suffix.lower()
    if extension in _OTHER_SHEETS:
        raise InputError(f"raytaxo cannot read {extension} files. Save it as .xlsx or .csv.")
    if extension == ".xlsx":
        sheets = [grid.values() for grid in split_workbook(data)] or [[]]
        pairs = _from_rows(next((rows for rows in sheets if _header(rows) is not None), sheets[0]))
    elif extension in _DELIMITERS:
        pairs = _from_rows(split_text(decode(data), _DELIMITERS[extension]).values())
    elif extension == ".json":
        pairs = _from_json(load_json(decode(data)))
    else:
        pairs = _from_lines(split_lines(decode(data)))
    terms: dict[str, str | None] = {}
    for term, definition in pairs:
        if term := " ".join(term.split()):
            terms[term] = terms.get(term) or (definition or "").strip() or None
    if not terms:
        raise InputError("The file holds no terms.")
    return terms


def _from_lines(lines: list[str]) -> Pairs:
    """A term a line, commas and all. Only a tab starts a definition."""
    lines = ["" if line.startswith("# ") else line.strip() for line in lines]
    rows = [[cell.strip() for cell in line.split("\t")] if line else [] for line in lines]
    if any(len(row) > 1 for row in rows):
        return _from_rows(rows)
    return [(line, None) for line in lines]


def _from_json(document: object) -> Pairs:
    if isinstance(document, list) and all(isinstance(term, str) for term in document):
        return [(term, None) for term in document]
    if isinstance(document, dict) and all(isinstance(v, str | None) for v in document.values()):
        return list(document.items())
    raise InputError('Terms in JSON are ["term", ...] or {"term": "definition", ...}.')


def _from_rows(rows: list[list[str]]) -> Pairs:
    header = _header(rows)
    if header is None:
        term, definition = _unnamed_columns(rows)
    else:
        roles = [(role_of(cell) or "").partition("@")[0] for cell in rows[header]]
        unknown = (n for n, role in enumerate(roles) if not role and rows[header][n])
        term = roles.index("label") if "label" in roles else next(unknown, 0)
        definition = roles.index("definition") if "definition" in roles else None
        heading = rows[header]
        for number, row in enumerate(rows[header:], header + 1):
            if len(row) > len(heading) and len(heading) - 1 in (term, definition):
                raise InputError(
                    f"Row {number} has more cells than the header. Put quotation marks around a "
                    "term or definition that holds the separator."
                )
        rows = [row for row in rows[header + 1 :] if row != heading]
    return [
        (row[term], row[definition] if definition is not None and definition < len(row) else None)
        for row in rows
        if term < len(row)
    ]


def _header(rows: list[list[str]]) -> int | None:
    """Which row names the columns. "product" or "name" further down a list is just a term."""
    filled = [(number, row) for number, row in enumerate(rows) if row][:HEADER_WITHIN]
    for place, (number, row) in enumerate(filled):
        roles = {(role_of(cell) or "").partition("@")[0] for cell in row} - {""}
        if not roles & {"label", "definition"}:
            continue
        if _width(row) == 1:
            titled = place <= 3 and number > 0 and not rows[number - 1]
            if "label" in roles and (place == 0 or titled) and max(map(len, rows)) == len(row):
                return number
            if 0 < place <= 3 and row[-1].casefold() in ("term", "terms"):
                raise InputError(
                    f"Row {number + 1}, {row[-1]!r}, may be a header or a term. Remove the rows "
                    'above it, or add the header "term" as the first row.'
                )
        elif len(roles) > 1 or place == 0 or _under_title(filled[:place], row):
            return number
    return None


def _under_title(above: list[tuple[int, list[str]]], row: list[str]) -> bool:
    """Whether `row` is a header below a title, and not a term with a definition."""
    short = all(len(cell.split()) <= 2 for cell in row)
    return short and len(above) <= 3 and all(_width(title) == 1 for _, title in above)


def _width(row: list[str]) -> int:
    return sum(map(bool, row))


def _unnamed_columns(rows: list[list[str]]) -> tuple[int, int | None]:
    used = sorted({column for row in rows for column, cell in enumerate(row) if cell}) or [0]
    numbered = all(row[used[0]].isdigit() for row in list(filter(None, rows))[1:])
    if len(used) > 2 or (len(used) == 2 and numbered and sum(map(bool, rows)) > 1):
        raise InputError(
            f"There are {len(used)} columns and no header that says which holds the terms. "
            'Name that column "term", and the one with definitions, if any, "definition".'
        )
    return used[0], used[1] if len(used) == 2 else None
