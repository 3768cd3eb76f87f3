"""Columns whose cells name other rows: parents, or children."""

import re

from raytaxo.formats.tables.columns import MOST, NO_PARENT, Column, split_names
from raytaxo.formats.tables.grid import letter
from raytaxo.formats.tables.guessing.findings import NO_NAMES, Findings
from raytaxo.formats.tables.guessing.places import is_outline
from raytaxo.formats.tables.layout import UnclearTableError

_HINTS = ("parent", "parent_id", "children")

type Targets = dict[Column, Column | None]  # a column, and the one that it refers to


def named_references(found: Findings) -> None:
    """A heading such as "Parent" is believed; a word such as "parent" in one must be borne out."""
    hinted = [column for column in found.free() if column.hint in _HINTS and column.cells]
    sides = [column for column in hinted if column.hint == "children" and not column.coded]
    above = [column for column in hinted if column.hint == "parent" and not column.coded]
    if above and len(sides) > 1:
        children = ",".join(f"children={letter(column.index)}" for column in sides)
        raise found.unclear(
            "Each row seems to name a parent and its children",
            f"name={letter(above[0].index)},{children}",
        )
    keys = _keys(found)
    targets = {column: _target(column, keys) for column in hinted}
    targets = {column: key for column, key in targets.items() if key or column.role}
    down = [column for column in targets if column.hint == "children"]
    up = [column for column in targets if column not in down]
    if up and down and not keys:
        # A row is about the parent if it lists children, and else it is one edge.
        if up[0].variety == 1 and down[0].share(re.compile("[|;,、]").search):
            found.take("label", up[0])
            found.take("children", down[0])
        else:
            found.take("label", down[0])
            found.take("parent", up[0])
    else:
        _take(found, up, [column for column in down if targets[column] or not up], targets)


def unnamed_references(found: Findings) -> None:
    keys = _keys(found)
    free = [column for column in found.free() if column.hint in ("", "heading", "label")]
    targets: Targets = {column: key for column in free if (key := _target(column, keys))}
    if not targets:
        return
    first, *others = targets
    key = targets[first]
    assert key
    twins = [c for c in others if targets[c] is not key and c.cells.keys() == first.cells.keys()]
    if len(twins) < len(others) or (first.numeric and is_outline(first)):
        spec = f"name={letter(key.index)},parent={letter(first.index)}"
        raise found.unclear("The links could be read in more than one way", spec)
    if first.numeric:
        found.notes.append(f"The numbers in {first} were taken as the parents' ids.")
    names = [name for cell in first.cells.values() for name in split_names(cell, key.values)]
    # Parents are shared, but each child is listed once.
    if len(first.cells) < len(names) == len(set(names)) > 2:
        _take(found, [], [first], targets)
    else:
        _take(found, [first, *twins], [], targets)


def rowless_parents(found: Findings) -> None:
    """An edge list, in which few parents or none have a row of their own."""
    free, names = found.free(), found.names()
    parents = [column for column in free if column.role in ("parent", "parent_id")]
    parents += [c for c in free if c.hint == "parent" and c.cells and not c.numeric]
    pair = names or [column for column in free if column.cells]
    if parents:
        found.take("parent", parents[0])
    elif childless := [column for column in free if column.role == "children"]:
        found.take("children", childless[0])
    elif not found.header:
        if len(found.columns) == 2 and found.columns[0].coded == found.columns[1].coded:
            _edges_with_no_header(found, *found.columns)
    elif len(pair) == 2 and (pair[0].refers_to(pair[1]) or pair[1].refers_to(pair[0])):
        child, parent = sorted(pair, key=lambda c: (c.full, len(c.values)), reverse=True)
        found.take("label", child)
        found.take("parent", parent)


def _keys(found: Findings) -> list[Column]:
    return [
        column
        for column in found.free()
        if column.hint not in (*NO_NAMES, "level") and column.full
        if column.hint in ("id", "label") or column.variety > MOST
    ]


def _target(column: Column, keys: list[Column]) -> Column | None:
    shares = {key: column.refers_to(key) for key in keys if key is not column}
    if column.role in _HINTS:  # a parent needs no row of its own
        sure = [key for key, share in shares.items() if share > (0 if key.hint else MOST / 2)]
    else:
        sure = [key for key, share in shares.items() if share >= MOST and _is_forest(column, key)]
    return max(sure, key=lambda key: (shares[key], key.hint == "id", key.variety), default=None)


def _is_forest(column: Column, key: Column) -> bool:
    """Whether `column` can be links, and is not a count that happens to equal some ids."""
    if not column.numeric:
        return column.variety < 1 or not column.full or key.refers_to(column) < 1
    above = {key.cells.get(row): cell.removesuffix(".0") for row, cell in column.cells.items()}
    has_top = len(column.cells) < column.height or not column.values.isdisjoint(NO_PARENT)
    return has_top and not any(above.get(parent) == child for child, parent in above.items())


def _take(found: Findings, up: list[Column], down: list[Column], targets: Targets) -> None:
    # Where both are there, ids are the link and names only repeat it.
    up.sort(key=lambda column: not (column.role == "parent_id" or column.coded))
    for column in up:
        if (targets[column], column.coded, column.hint) == (
            targets[up[0]],
            up[0].coded,
            up[0].hint,
        ):
            found.take("parent", column)
        elif not found.has("parent_name") and not column.coded:
            found.take("parent_name", column)
    found.take("children", *down)
    if (up or down) and (key := targets[[*up, *down][0]]):
        labels = [c for c in found.free() if c is not key and c.hint == "label" and c.full]
        if key.hint == "label":  # "child, label, parent"
            is_id = any(column.heading.casefold() in ("label", "name") for column in labels)
        else:
            is_id = key.hint == "id" or key.coded or bool(labels)
        found.take("id" if is_id else "label", key)


def _edges_with_no_header(found: Findings, child: Column, parent: Column) -> None:
    (number, first), *rest = found.body.items()
    terms = {cell for _, row in rest for cell in row.values()}
    a, b = letter(child.index), letter(parent.index)
    if len(terms) < sum(len(row) for _, row in rest) and terms.isdisjoint(first.values()):
        raise UnclearTableError(
            f"Row {number}, {list(first.values())}, does not say which column is which. Give "
            f"--columns header={number},name={a},parent={b}, with header=0 if it is a link."
        )
    if len({cell for row, cell in child.cells.items() if row in parent.cells}) < len(parent.values):
        raise UnclearTableError(
            "With no header, the columns are child and then parent, but here the first looks "
            f"like the parent. Give --columns parent={a},name={b} or name={a},parent={b}."
        )
    if len(rest) > 1 and parent.variety == 1 and parent.values.isdisjoint(child.values):
        found.notes.append(f"No two rows share a term. Does {parent} really hold parents?")
    found.take("label", child)
    found.take("parent", parent)
