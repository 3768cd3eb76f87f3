"""Writes CSV and TSV. In a file that was read, all text but the changed cells stays as it was."""

import re
from functools import cache

from raytaxo.formats.tables.grid import Cells, Edits, Grid, defuse


def new_text(rows: list[Cells], delimiter: str) -> str:
    width = 1 + max((max(row, default=0) for row in rows), default=0)
    cells = (
        [_quoted(row.get(n, ""), delimiter) for n in range(width if row else 0)] for row in rows
    )
    return "".join(delimiter.join(row) + "\n" for row in cells)


def patched_text(grid: Grid, edits: Edits) -> str:
    texts = [record.text for record in grid.records]
    delimiter, span = grid.delimiter or ",", edits.span
    ending = next((end for text in texts[span.start - 1 :] if (end := _ending(text))), "\n")
    open_ended = not _ending(texts[-1])
    texts[-1] += ending * open_ended
    model = _raw_cells(grid, max(n for n in grid.rows if n in span))
    width = len(grid.records[span.start - 1].cells)
    # A new column is added to every row, since other programs refuse rows of uneven length.
    widest = max((1 + max(line.cells, default=0) for line in edits.lines), default=0)
    widened = widest > max(len(record.cells) for record in grid.records[span.start - 1 : span[-1]])
    quote_all = sum(cell[:1] == '"' for cell in model) > len(model) / 2
    out = texts[: span.start - 1]
    for source, cells in edits.lines:
        gap = source
        while gap - 1 > span.start and gap - 1 not in grid.rows:
            gap -= 1
        out += texts[gap - 1 : source - 1] if source else []
        if source and not cells and not widened:
            out.append(texts[source - 1])
            continue
        raw = _raw_cells(grid, source) if source else [""] * width
        raw += [""] * ((widest if widened else 1 + max(cells, default=0)) - len(raw))
        for n, cell in cells.items():
            like = raw[n] or "".join(model[n : n + 1])
            needless = (
                like.lstrip()[:1] == '"' and _quoted(like.strip()[1:-1], delimiter)[:1] != '"'
            )
            quote = bool(cell) and (needless if like else quote_all)
            raw[n] = " " * (like[:1] == " ") + _quoted(cell, delimiter, quote)
        out.append(delimiter.join(raw) + (_ending(texts[source - 1]) if source else ending))
    out += texts[span[-1] :]
    out[-1] = out[-1].removesuffix(_ending(out[-1]) * open_ended)
    return "".join(out)


def _ending(text: str) -> str:
    return text[len(text.rstrip("\r\n")) :]


def _raw_cells(grid: Grid, number: int) -> list[str]:
    """A row's cells with their own quotation marks and spaces."""
    delimiter, record = grid.delimiter or ",", grid.records[number - 1]
    text = record.text.rstrip("\r\n")
    if record.cells == (plain := text.split(delimiter)):
        return plain
    return _cell_pattern(delimiter).findall(text + delimiter)


@cache
def _cell_pattern(delimiter: str) -> re.Pattern[str]:
    sign = re.escape(delimiter)
    return re.compile(rf'( *"(?:[^"]|"")*+"|[^{sign}]*){sign}')


def _quoted(cell: str, delimiter: str, always: bool = False) -> str:
    cell = defuse(cell)
    if always or any(sign in cell for sign in (delimiter, '"', "\r", "\n")):
        return '"' + cell.replace('"', '""') + '"'
    return cell
