"""A column for each level, perhaps with a code beside each."""

import re
from itertools import pairwise

from raytaxo.formats.tables.columns import Column
from raytaxo.formats.tables.guessing.findings import Findings, fitness_as_label
from raytaxo.formats.tables.headings import is_rank


def named_levels(found: Findings) -> None:
    free = found.free()
    levels = [c for c in free if c.role == "level" and (_number(c) or not c.coded)]
    ranks = [c for c in free if is_rank(c.heading) and not c.coded and c not in levels]
    if not all(map(_number, levels)):  # "Category, Subcategory"
        numbered = [column for column in levels if _number(column)]
        levels = [column for column in free if column in ranks + levels and not _number(column)]
        levels = [
            *(levels[::-1] if levels[-1] in ranks and _is_sub(levels[0]) else levels),
            *numbered,
        ]
    elif found.linked:
        pass
    elif len(ranks) > 1:
        upside_down = ranks[0].full and len(ranks[0].values) > len(ranks[-1].values)
        levels = [*(ranks[::-1] if upside_down and ranks[-1].full else ranks), *levels]
    elif levels and min(map(_number, levels)) > 2:  # the upper ones have other names
        levels = [*_nested_columns([c for c in found.names() if c not in levels]), *levels]
    if levels:
        _take(found, levels)


def unnamed_levels(found: Findings) -> None:
    names = found.names()
    levels = _nested_columns(names)
    if len(levels) < (2 if found.header else 3):
        return
    if is_rank(levels[0].heading):
        _take(found, levels)
    elif len(levels) > 2 or all(column in levels or column.variety == 1 for column in names):
        _take(found, levels)
        span = f"from {levels[0]} down to {levels[-1]}"
        found.notes.append(f"Only the values suggest that the levels run {span}: see --columns.")


def _take(found: Findings, levels: list[Column]) -> None:
    names = [c for c in found.names() if c.hint == "label" and c not in levels]
    if names and not found.linked:
        name = max(names, key=fitness_as_label)
        lowest = {row: cell for level in levels for row, cell in level.cells.items()}
        repeats = sum(lowest.get(row) == cell for row, cell in name.cells.items())
        if 2 * repeats < len(name.cells):  # "Category, Subcategory, Product"
            levels = [*levels, name]
    if len(levels) < 2:
        return
    # A numbered level has its place, wherever its column is; the others keep their order.
    ordered = [column for column in levels if not _number(column)]
    first = min(2, min(filter(None, map(_number, levels)), default=2))
    for column in sorted(filter(_number, levels), key=_number):
        ordered.insert(_number(column) - first, column)
    if len(ordered) == 2 and not any(map(_number, ordered)) and not found.linked:
        upper, lower = ordered
        chained = {cell for row, cell in lower.cells.items() if cell != upper.cells.get(row)}
        if 2 * len(upper.values & chained) >= len(upper.values):  # it is an edge list after all
            found.take("label", lower)
            return found.take("parent", upper)
    found.take("level", *ordered)
    beside = {column.index: column for column in found.free()}
    for side in (-1, 1):
        ids = [beside[level.index + side] for level in ordered if level.index + side in beside]
        if len(ids) == len(ordered) and all(
            (id.coded or id.role == "level_id") and (id.settles(level) or is_rank(id.heading))
            for id, level in zip(ids, ordered, strict=True)
        ):
            return found.take("level_id", *ids)


def _nested_columns(names: list[Column]) -> list[Column]:
    """The longest run of columns in which each divides the one before it."""
    runs: list[list[Column]] = []
    for columns in (_filled_down(names), names[::-1]):
        runs.append(columns[:1])
        for above, below in pairwise(columns):
            over = {above.cells.get(row) for row in below.cells}
            if above.variety < 1 and len(over) <= len(below.values) and below.settles(above):
                runs[-1].append(below)
            else:
                runs.append([below])
    by_index = {column.index: column for column in names}
    return [by_index[column.index] for column in max(runs, key=len)]


def _filled_down(columns: list[Column]) -> list[Column]:
    """As outlines mean them: to the left of a filled cell, a gap repeats the row above."""
    filled: list[Column] = []
    rows: set[int] = set()
    for column in reversed(columns):
        rows |= column.cells.keys()
        cells, last = {}, ""
        for row in sorted(rows):
            if last := column.cells.get(row, last):
                cells[row] = last
        filled.insert(0, Column(column.index, column.heading, cells, column.height))
    return filled


def _is_sub(column: Column) -> bool:
    return column.heading.casefold().startswith("sub")


def _number(column: Column) -> int:
    """One more than the number in a level's heading, or 0 if it has none."""
    if column.role != "level" or _is_sub(column):
        return 0
    digits = re.search(r"\d+", column.heading)
    return int(digits[0]) + 1 if digits else "一二三四五六七八九".find(column.heading[0]) + 2
