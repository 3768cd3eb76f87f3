"""Columns that give a row's place: a path, a code that nests, or a depth."""

import re
from itertools import pairwise

from raytaxo.formats.paths import separator_of, split_path
from raytaxo.formats.tables.codes import Codes, split_codes
from raytaxo.formats.tables.columns import MOST, Column, is_code, is_depth, path_joint
from raytaxo.formats.tables.guessing.findings import Findings
from raytaxo.formats.tables.headings import is_rank


def paths(found: Findings) -> None:
    parented = found.linked or any(column.role == "parent" for column in found.columns)
    ranks = [column for column in found.columns if is_rank(column.heading)]
    for column in sorted(found.free(), key=lambda column: column.role != "path"):
        # Beside parents or in a level, a path among the terms is what that term is called.
        if column.hint in ("other", "level") or (parented and column.hint in ("label", "id")):
            continue
        if len(ranks) > 1 and column.role != "path":
            continue
        joint = path_joint(column.values) or " > "
        separator = separator_of(joint)
        rows = [(*filter(None, split_path(cell, separator)),) for cell in column.sample.values()]
        long = [row for row in rows if len(row) > 1]
        if 2 * sum(all(map(is_code, row)) or row[0].endswith(":") for row in long) > len(long):
            continue  # ids, dates or addresses
        starts = {row[:-1] for row in long}
        branching = column.words < 9 and (2 * len(starts) <= len(long) or starts & {*rows})
        shaped = long and 2 * len(long) >= len(rows) and (joint == " > " or branching)
        if shaped or (column.role == "path" and (long or not found.linked)):
            return found.take("path", column)


def codes(found: Findings) -> None:
    for column in sorted(found.free(), key=lambda column: column.hint not in ("code", "id")):
        if column.hint not in ("", "heading", "id", "code", "path") or not column.full:
            continue
        listed = [code for cell in column.cells.values() for code in split_codes(cell)]
        shaped = sum(map(bool, map(is_code, listed))) >= MOST * len(listed)
        if column.variety <= MOST or not (shaped or column.hint in ("id", "code")):
            continue
        nesting = Codes(listed)
        if column.role == "code" or (nesting.nest() and not _counts_up(column)):
            if nesting.width:
                found.notes.append(f"Zeros that end a code in {column} were taken as padding.")
            return found.take("code", column)


def _counts_up(column: Column) -> bool:
    """Ids such as 1, 2, 5, 17, 23 have gaps, and seem to nest only by chance."""
    cells = list(column.cells.values())
    rising = all((len(a), a) < (len(b), b) for a, b in pairwise(cells))
    plain = all(map(str.isdecimal, cells)) and len(cells[0]) == 1 and cells != sorted(cells)
    return rising and plain and not re.search("code|码", column.heading, re.I)


def depths(found: Findings) -> None:
    for column in found.free():
        if column.hint == "depth":
            fits = is_outline(column) or (found.linked and column.share(is_depth) >= MOST)
        else:  # unlike a count, a depth starts at the top, and comes back up
            cells = list(column.cells.values())
            fits = not (column.hint or found.linked) and is_outline(column) and int(cells[0]) < 2
            fits = fits and cells != sorted(cells, key=int)
        if fits:
            return found.take("depth", column)


def is_outline(column: Column) -> bool:
    """Whether the numbers could be depths: from the top, and never two steps down at once."""
    if len(column.cells) < max(column.height, 2) or not all(map(is_depth, column.values)):
        return False
    numbers = [int(cell) for cell in column.cells.values()]
    return numbers[0] == min(numbers) and max(b - a for a, b in pairwise(numbers)) == 1
