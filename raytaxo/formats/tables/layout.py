"""Finds a table's header, and what each of its columns is for."""

from dataclasses import dataclass, field

from raytaxo.errors import InputError
from raytaxo.formats.tables.headings import HEADER_WITHIN, role_of

_ADVICE = (
    'Add a header row with "child" and "parent"; or "id", "label" and "parent"; or "path"; '
    'or "Level 1", "Level 2" and so on.'
)


@dataclass
class Layout:
    """`header` is a row's index, or -1. The `parent` column, if any, outranks paths and levels."""

    header: int
    headings: list[str]
    columns: dict[str, int]
    levels: list[int] = field(default_factory=list)

    def cell(self, row: list[str], role: str) -> str:
        column = self.columns.get(role, len(row))
        return row[column] if column < len(row) else ""

    def others(self, row: list[str]) -> dict[str, str]:
        """The filled cells of the columns that have no role, by heading."""
        known = {*self.columns.values(), *self.levels}
        named = [*self.headings, *[""] * len(row)]
        return {
            named[n] or f"column {n + 1}": cell
            for n, cell in enumerate(row)
            if cell and n not in known
        }


def find_layout(rows: list[list[str]]) -> Layout:
    return find_header(rows) or _unnamed(rows)


def find_header(rows: list[list[str]]) -> Layout | None:
    filled = [(number, row) for number, row in enumerate(rows) if row][:HEADER_WITHIN]
    for place, (number, row) in enumerate(filled):
        layout = _named(number, row, [row for _, row in filled[place + 1 :]])
        # Under rows of data, "class, parent" is one more edge; a title has fewer cells.
        above = [sum(map(bool, title)) for _, title in filled[:place]]
        if layout and not (len(row) == 2 and above[-2:] == [2, 2] and rows[number - 1]):
            return layout
    return None


def _named(number: int, row: list[str], below: list[list[str]]) -> Layout | None:
    columns: dict[str, int] = {}
    roles = [role_of(cell) for cell in row]
    levels = [column for column, role in enumerate(roles) if role == "level"]
    for column, role in enumerate(roles):
        if role and role != "level":
            columns.setdefault(role, column)
    names = [column for column, role in enumerate(roles) if role == "label"]
    if levels and "sub" in row[levels[0]].casefold() and names and names[0] < levels[0]:
        levels.insert(0, names.pop(0))  # "Category, Subcategory"
        del columns["label"]
        columns.update({"label": names[0]} if names else {})
    if "label" not in columns:
        tagged = next((role for role in columns if role.startswith("label@")), None)
        columns.update({"label": columns[tagged]} if tagged else {})
    if "parent_id" in columns:
        if "parent" in columns:
            columns["parent_label"] = columns["parent"]
        columns["parent"] = columns.pop("parent_id")
    if "parent" in columns:
        unknown = [column for column, role in enumerate(roles) if row[column] and not role]
        if "id" not in columns and len(names) > 1 and row[names[1]].casefold() in ("label", "name"):
            columns["id"], columns["label"] = names[:2]  # "child, label, parent"
        if "label" not in columns and len(unknown) == 1:
            columns["label"] = unknown[0]
        return Layout(number, row, columns, levels) if columns.keys() & {"id", "label"} else None
    if "path" not in columns and "label" in columns and not levels:
        label = columns["label"]
        if 2 * sum(" > " in "".join(line[label : label + 1]) for line in below) >= max(
            len(below), 1
        ):
            columns["path"] = columns.pop("label")
    return Layout(number, row, columns, levels) if "path" in columns or len(levels) > 1 else None


def _unnamed(rows: list[list[str]]) -> Layout:
    """With no header, a table is a column of paths, or two columns: child, then parent."""
    filled = [row for row in rows if row]
    used = sorted({column for row in filled for column, cell in enumerate(row) if cell})
    if used and len(used) <= 2 and 2 * sum(" > " in row[-1] for row in filled) >= len(filled):
        return Layout(-1, [], dict(zip(("path", "id"), used[::-1], strict=False)))
    if len(used) != 2:
        raise InputError(f"No row names the table's {len(used)} column(s). {_ADVICE}")
    child, parent = used
    pairs = [(row[child], row[parent]) for row in filled if len(row) > parent]
    rest = {term for pair in pairs[1:] for term in pair}
    joined = len(rest) < 2 * len(pairs[1:])
    first = filled[0]
    if (joined and rest.isdisjoint(first)) or all(map(role_of, filter(None, first))):
        raise InputError(f"The first row, {first}, does not say which column is which. {_ADVICE}")
    children, parents = ({pair[side] for pair in pairs} for side in (0, 1))
    if len(children) < len(parents) and len(parents - children) > len(children - parents):
        raise InputError(
            "With no header, the columns are child and then parent, but here the first looks like "
            'the parent. Add the header "parent,child" or "child,parent".'
        )
    return Layout(-1, [], {"label": child, "parent": parent})
