"""What a column's values are like, and how they relate to another's."""

import re
from collections.abc import Callable, Collection, Container, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from raytaxo.formats.paths import SIGNS
from raytaxo.formats.tables.grid import Cells, Rows, letter
from raytaxo.formats.tables.headings import hint_of, role_of
from raytaxo.text.chinese import HAN

NO_PARENT = {"-", "0", "0.0", "-1", "null", "none", "nil", "n/a", "#n/a", "nan", "\\n"}
MOST = 0.8  # a column follows a rule if this share of its cells does; the rest are slips
_SAMPLE = 500
_BETWEEN_NAMES = ("|", ";", "\n", "；", "、", ",", "，")

is_number = re.compile(r"[-+$€£¥]?\d[\d.,  ]*%?").fullmatch
is_code = re.compile(r"(?=[^\d]*\d|\w+:\S|[A-Z]{1,2}$)[!-~]{1,200}").fullmatch
is_depth = re.compile("[0-9]{1,3}").fullmatch
_WORD = re.compile(rf"[{HAN}]{{1,3}}|[^\s{HAN}]+")


@dataclass(eq=False)
class Column:
    index: int
    heading: str
    cells: dict[int, str]  # the filled ones, by row
    height: int

    def __str__(self) -> str:
        return letter(self.index) + (f" ({self.heading!r})" if self.heading else "")

    @cached_property
    def role(self) -> str:
        return role_of(self.heading) or ""

    @cached_property
    def hint(self) -> str:
        return hint_of(self.heading) or ""

    @cached_property
    def values(self) -> set[str]:
        return set(self.cells.values())

    @cached_property
    def sample(self) -> dict[int, str]:
        return dict(islice(self.cells.items(), 0, None, len(self.cells) // _SAMPLE + 1))

    @property
    def full(self) -> bool:
        return len(self.cells) >= MOST * self.height

    @property
    def variety(self) -> float:
        """1 if no value is repeated."""
        return len(self.values) / max(len(self.cells), 1)

    @cached_property
    def coded(self) -> bool:
        return self.share(lambda cell: is_code(cell) or is_number(cell)) >= MOST

    @cached_property
    def numeric(self) -> bool:
        return self.share(is_number) >= MOST

    @cached_property
    def words(self) -> float:
        """The mean length of a cell."""
        lengths = [len(_WORD.findall(cell[:200])) for cell in self.sample.values()]
        return sum(lengths) / max(len(lengths), 1)

    def share(self, test: Callable[[str], object]) -> float:
        return sum(bool(test(cell)) for cell in self.sample.values()) / max(len(self.sample), 1)

    def refers_to(self, key: Column) -> float:
        """The share of this column's cells that name another row's `key`."""
        cells = [
            cell
            for row, cell in self.sample.items()
            if cell != key.cells.get(row) and (cell in key.values or cell.lower() not in NO_PARENT)
        ]
        found = sum(split_names(cell, key.values)[0] in key.values for cell in cells)
        return found / max(len(cells), 1)

    def settles(self, other: Column) -> bool:
        """Whether rows that agree in this column agree in `other`, as a town settles a country."""
        pairs = {(cell, other.cells.get(row)) for row, cell in self.cells.items()}
        return len(self.values) >= MOST * len(pairs)


def profile(headings: Cells, body: Rows) -> list[Column]:
    columns: dict[int, dict[int, str]] = {index: {} for index in headings}
    for number, row in body.items():
        for index, cell in row.items():
            columns.setdefault(index, {})[number] = cell
    return [Column(n, headings.get(n, ""), columns[n], len(body)) for n in sorted(columns)]


def split_names(cell: str, known: Container[str], always: Iterable[str] = ()) -> list[str]:
    """The names in a cell. It is cut where that gives `known` names, or at a sign in `always`."""
    if cell in known:
        return [cell]
    if (whole := cell.removesuffix(".0")) in known:  # pandas, in a column with empty cells
        return [whole]
    listed = cell[0] == "[" and cell[-1] == "]"
    cuts = []
    for sign in (*_BETWEEN_NAMES, " "):
        if listed or sign in cell:
            parts = (cell[1:-1] if listed else cell).split(sign)
            parts = [name for part in parts if (name := part.strip(" \r'\"" if listed else " \r"))]
            spaced_words = sign == " " and not all(map(is_code, parts))
            if parts and not spaced_words and all(part in known for part in parts):
                return parts
            if parts and sign in always and sign in cell:
                cuts.append(parts)
    return cuts[0] if cuts else [cell]


def path_joint(cells: Collection[str]) -> str | None:
    """What stands between the labels in a column of paths: the first sign that is common."""
    joints = [joint for sign in SIGNS for joint in (f" {sign} ", sign)]
    uses = {joint: sum(joint in cell for cell in islice(cells, 5000)) for joint in (" > ", *joints)}
    most = max(uses.values())
    return next((joint for joint, n in uses.items() if n and 2 * n >= most), None)


def joint_of(cell: str, names: list[str]) -> str:
    """What stands between the first two `names` of a cell."""
    start = cell.index(names[0]) + len(names[0])
    return cell[start : cell.index(names[1], start + 1)].strip("'\"")
