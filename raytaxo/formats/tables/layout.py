"""What each column is for, and how a user says so with `--columns`."""

import re
from dataclasses import dataclass, field

from raytaxo.errors import InputError
from raytaxo.formats.tables.grid import Cells, Grid, column_of, letter
from raytaxo.formats.tables.header import find_header
from raytaxo.formats.tables.headings import role_of

# Where several give the links, the first decides and the others are checked against it.
LINKING = ("parent", "children", "path", "level", "code", "depth")
NAMING = ("label", "id", "path", "level", "code")
DESCRIBING = ("definition", "synonyms", "language", "confidence", "proposed", "reviewed")
ROLES = ("id", "name", *LINKING, "parent_name", "level_id", *DESCRIBING, "count", "ignore")
_REPEATABLE = ("parent", "children", "level", "level_id", "ignore")
_OWN_NAMES = {"name": "label", "levels": "level", "parent_id": "parent"}


class UnclearTableError(InputError):
    """Neither the values nor the headings say what the columns are."""


@dataclass
class Layout:
    """`header` is a row's number, or 0. `roles` has the columns for each role, in order."""

    header: int
    headings: Cells
    roles: dict[str, list[int]] = field(default_factory=dict)

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    def cell(self, row: Cells, role: str) -> str:
        return row.get(self.roles[role][0], "") if role in self.roles else ""

    @property
    def source(self) -> str | None:
        """The role that gives the links."""
        return next((role for role in LINKING if role in self.roles), None)

    @property
    def used(self) -> set[int]:
        return {column for columns in self.roles.values() for column in columns}

    @property
    def language(self) -> str | None:
        """That of the names, if their heading gives it."""
        return (role_of(self.cell(self.headings, "label")) or "").partition("@")[2] or None

    def letters(self, role: str) -> str:
        return ", ".join(map(letter, self.roles[role]))

    def add_described(self, hidden: set[int]) -> None:
        """Give roles to definitions, translations and the like, which only headings can tell."""
        for column, heading in self.headings.items():
            role = role_of(heading) or ""
            if (role in DESCRIBING or "@" in role) and column not in self.used | hidden:
                self.roles.setdefault(role, [column])

    def spec(self, *only: str) -> str:
        """The value of `--columns` that gives this layout, or `only` those roles of it."""
        pairs = [
            f"{public_name(role)}={letter(column)}"
            for role, columns in self.roles.items()
            for column in columns
            if not only or role in only
        ]
        return ",".join(pairs if only else [f"header={self.header}", *pairs])


def public_name(role: str) -> str:
    return re.sub("^label", "name", role)


def given_layout(spec: str, grid: Grid, notes: list[str]) -> Layout:
    """`spec` is "name=B,parent=Parent ID,level=E:G", or the roles in order: "id,name,parent"."""
    items = [[part.strip() for part in item.split("=", 1)] for item in spec.split(",")]
    row = next((item[-1] for item in items if item[0].casefold() == "header"), None)
    if row is not None and not (re.fullmatch("[0-9]{1,9}", row) and int(row) in {0, *grid.rows}):
        raise InputError(f"--columns: header={row} is neither 0 nor the number of a filled row.")
    items = [item for item in items if item[0].casefold() != "header"]
    width = max((max(cells) for cells in grid.rows.values()), default=0) + 1
    names = [item[1] for item in items if item[1:]]
    header = _header(grid, names, width, notes) if row is None else int(row)
    layout = Layout(header, dict(grid.rows.get(header, {})))
    for place, item in enumerate(items):
        if item[0]:
            role = _role(item[0])
            columns = _columns(item[1] if item[1:] else letter(place), layout.headings, width)
            if layout.used & {*columns}:
                raise InputError(f"--columns gives {letter(columns[0])} two roles.")
            layout.roles.setdefault(role, []).extend(columns)
            if len(layout.roles[role]) > 1 and role not in _REPEATABLE:
                raise InputError(f"--columns gives the role {item[0]!r} to several columns.")
    if "level_id" in layout and len(layout.roles["level_id"]) != len(layout.roles.get("level", [])):
        raise InputError("--columns needs a level_id for each level, or none.")
    return layout


def _header(grid: Grid, names: list[str], width: int, notes: list[str]) -> int:
    """The row that has the headings among `names`, or else the one that looks like a header."""
    headings = {name.casefold() for name in names if not _lettered(name, width)}
    for number, cells in grid.rows.items() if headings else ():
        if headings <= {*map(str.casefold, cells.values())}:
            return number
    if not (header := find_header(grid.rows, notes)) and grid.rows:
        notes.append(
            f"Row {min(grid.rows)} was read as data; if not, give header={min(grid.rows)}."
        )
    return header


def _role(word: str) -> str:
    role = word.casefold() if word.casefold() in (*ROLES, "levels") else role_of(word)
    if not role:
        raise InputError(f"--columns has no role {word!r}. Use some of: {', '.join(ROLES)}.")
    return _OWN_NAMES.get(role, role)


def _lettered(name: str, width: int) -> list[int]:
    """The columns of "B" or "B:D", if the table is that wide."""
    span = re.fullmatch("([A-Za-z]{1,3})(?::([A-Za-z]{1,3}))?", name)
    first, last = (column_of(span[1]), column_of(span[2] or span[1])) if span else (width, width)
    step = 1 if first <= last else -1
    return list(range(first, last + step, step)) if max(first, last) < width else []


def _columns(name: str, headings: Cells, width: int) -> list[int]:
    if columns := _lettered(name, width):
        return columns
    for column, heading in headings.items():
        if heading.casefold() == name.casefold():
            return [column]
    raise InputError(
        f"--columns names {name!r}, which is no heading, nor a letter up to {letter(width - 1)}."
    )
