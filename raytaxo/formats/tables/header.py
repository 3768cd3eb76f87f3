"""Which rows are the table: its header, and neither its title nor its totals."""

import re
from itertools import islice

from raytaxo.formats.tables.columns import MOST, Column, is_code, is_number, profile
from raytaxo.formats.tables.grid import Cells, Grid, Rows
from raytaxo.formats.tables.headings import hint_of, is_everyday_word, role_of

HEADER_WITHIN = 30  # rows; above the header there may be a title and notes
_TOTAL = re.compile(
    r"(?:(?:grand |sub-?)?totals?|sum|合计|总计|小计)\s*[:：]?(\s*\d[\d,.]*)?", re.I
)


def find_header(rows: Rows, notes: list[str]) -> int:
    """The header's row, or 0. A guess that may have cost a term is put in `notes`."""
    top = list(islice(rows.items(), HEADER_WITHIN))
    for place, (number, row) in enumerate(top):
        # Under rows of data, "class, parent" is one more edge; a title has fewer cells.
        as_wide = [n for n, above in top[:place] if len(above) >= len(row)]
        if is_plainly_header(row) and not {number - 1, number - 2} <= {*as_wide}:
            if number - 1 in as_wide:
                notes.append(f"Row {number - 1} is above the header, and was left out.")
            return number
    for number, row in top[:5]:
        if role_of(*islice(row.values(), 1)) == "path" and all(len(r) == 1 for _, r in top[-3:]):
            return number
    # Rows of one cell may be a title. Among many, it is the table that has one column.
    wide = [number for number, row in top[:5] if len(row) > 1]
    titled = [number for number, _ in top[1:4] if number - 1 not in rows]
    for number in wide[:1] or [n for n, _ in top[:1]] + titled:
        body = dict(islice(((n, row) for n, row in rows.items() if n > number), 2000))
        columns = [column for column in profile(rows[number], body) if column.heading]
        if _stands_out(columns):
            return number
        if _may_be_header(columns):
            named = {column.heading.casefold() for column in columns} & {"term", "terms"}
            if not named:
                notes.append(f"Row {number} was taken as the header; if not, give header=0.")
            return number
    return 0


def is_plainly_header(row: Cells) -> bool:
    cells = list(islice(row.values(), 200))
    if sum(map(bool, map(role_of, cells))) >= 2:
        return True
    hints = [hint for cell in cells if (hint := hint_of(cell))]
    return len(hints) >= max(2, len(cells) * 2 / 3) and not any(map(is_number, cells))


def _stands_out(columns: list[Column]) -> bool:
    """Whether the headings break a rule that the rows below them keep."""
    if len(columns) < 2 or any(map(_heading_is_a_code, columns)):
        return False
    if any(c.heading in other.values for c in columns for other in columns):
        return False
    return any(
        column.coded
        or (column.share(lambda cell: " > " in cell) > MOST / 2 and column.hint)
        or any(key.variety == 1 and column.refers_to(key) == 1 for key in columns[:30])
        for column in columns[:30]
    )


def _heading_is_a_code(column: Column) -> bool:
    cell = column.heading
    if not column.coded or column.hint or not (is_number(cell) or is_code(cell)):
        return False
    return (
        not cell.isalpha() or column.share(lambda code: code.isalpha() or code.startswith(cell)) > 0
    )


def _may_be_header(columns: list[Column]) -> bool:
    headings = [column.heading for column in columns]
    if any(is_number(heading) or " > " in heading for heading in headings):
        return False
    if len(columns) == 1 and columns[0].share(lambda cell: " > " in cell) > 0.5:
        return not columns[0].share(lambda cell: cell.startswith(headings[0]))
    if len(columns) == 1:
        lowly = is_everyday_word(headings[0]) and headings[0].islower() and headings[0][-1] != "s"
        return columns[0].role.startswith("label") and not lowly
    if any(heading in column.values for heading in headings for column in columns):
        return False
    if any(map(_heading_is_a_code, columns)):
        return False
    hinted = [c for c in columns if c.role or (c.hint and c.heading[0].isupper())]
    if not hinted:
        return len(columns) > 2 and columns[0].height > 0 and not any(map(_is_prose, headings))
    if any(re.match("(an?|the) ", heading, re.I) for heading in headings):
        return False
    # "product, anything sold" goes on as "chair, a seat"; "Product, About" is unlike that.
    phrased = any(" " in c.heading and c.words >= 2 for c in columns if c not in hinted)
    cased_alike = all(c.share(_capital) > 0.5 for c in columns if _capital(c.heading))
    return not (phrased and cased_alike and all(is_everyday_word(c.heading) for c in hinted))


def _capital(cell: str) -> bool:
    return cell[0].isupper()


def _is_prose(cell: str) -> bool:
    return len(cell.split()) > 4


def rows_below(grid: Grid, header: int, notes: list[str]) -> tuple[Rows, Rows]:
    """The rows of data, and apart from them those that look like totals."""
    headings = grid.rows.get(header)
    body = {n: row for n, row in grid.rows.items() if n > header and row != headings}
    body = {n: row for n, row in body.items() if n not in grid.totals}
    numbers = list(body)
    wide = 2 * sum(len(row) > 1 for row in body.values()) > len(body)
    second = body[numbers[0]] if headings and numbers else {}
    if any(cell == "ID" == grid.rows[header].get(n) for n, cell in second.items()):  # as ROBOT has
        del body[numbers.pop(0)]
    if wide and not header and len(body[numbers[0]]) == 1 and numbers[0] + 1 not in body:
        _leave_out(body, numbers[:1], "a title", notes)
    last_gap = max((n for n in numbers[1:] if n - 1 not in grid.rows), default=None)
    if wide and last_gap:
        tail = [n for n in numbers if n >= last_gap and not is_total(body[n], True)]
        if all(len(body[n]) == 1 and _is_remark(*body[n].values()) for n in tail):
            _leave_out(body, tail, "a remark", notes)
    totals = {n: body.pop(n) for n in list(body)[1:] if is_total(body[n], n - 1 not in grid.rows)}
    return body, totals


def is_total(row: Cells, set_apart: bool) -> bool:
    first, *rest = row.values()
    match = _TOTAL.fullmatch(first)
    return bool(match and (rest or match[1] or set_apart)) and all(map(is_number, rest))


def _is_remark(cell: str) -> bool:
    return " > " not in cell and (_is_prose(cell) or bool(re.search(r": |：|©|^[*#]|\d{4}", cell)))


def _leave_out(body: Rows, numbers: list[int], kind: str, notes: list[str]) -> None:
    for number in numbers:
        notes.append(left_out(number, body.pop(number), kind))


def left_out(number: int, row: Cells, kind: str) -> str:
    return f"Row {number}, {next(iter(row.values()))[:60]!r}, was left out as {kind}."


def overflowing_row(grid: Grid, header: int, body: Rows) -> str | None:
    """A complaint about the first row of delimited text that runs past its header."""
    if header and grid.records:
        width = len(grid.records[header - 1].cells)
        for number, row in body.items():
            if max(row) >= width:
                return (
                    f"Row {number} has more cells than the header. Put quotation marks around a "
                    "term or definition that holds the separator."
                )
    return None
