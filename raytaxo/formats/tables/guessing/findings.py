"""The roles found so far, and the columns that are left."""

from raytaxo.formats.tables.columns import Column, profile
from raytaxo.formats.tables.grid import Rows
from raytaxo.formats.tables.headings import is_everyday_word, is_rank
from raytaxo.formats.tables.layout import DESCRIBING, LINKING, Layout, UnclearTableError
from raytaxo.text.terms import word_set

NO_NAMES = word_set("parent parent_id children path depth level_id count relation other")
_WIDEST = 100  # columns with no telling heading that are compared with each other


class Findings:
    def __init__(self, layout: Layout, body: Rows, hidden: set[int], notes: list[str]) -> None:
        self.header, self.body, self.notes = layout.header, body, notes
        used = layout.used
        self.columns = [c for c in profile(layout.headings, body) if c.index not in used]
        self.roles: dict[str, list[Column]] = {}
        labels = [c for c in self.columns if c.role.startswith("label") and not is_rank(c.heading)]
        tagged = [column for column in labels if "@" in column.role]
        # These are never the terms: translations, and names that are hidden behind others.
        self._aside = tagged[len(tagged) == len(labels) :]
        if any(column.index not in hidden for column in labels):
            self._aside += [c for c in self.columns if c.hint == "label" and c.index in hidden]

    def has(self, *roles: str) -> bool:
        return not self.roles.keys().isdisjoint(roles)

    @property
    def linked(self) -> bool:
        return self.has(*LINKING)

    def take(self, role: str, *columns: Column) -> None:
        if columns:
            self.roles.setdefault(role, []).extend(columns)

    def free(self) -> list[Column]:
        taken = {column for columns in self.roles.values() for column in columns}
        taken.update(self._aside)
        free = [c for c in self.columns if c.role.partition("@")[0] not in DESCRIBING]
        return [c for n, c in enumerate(free) if (n < _WIDEST or c.role) and c not in taken]

    def names(self) -> list[Column]:
        """The free columns that could hold terms."""
        return [
            column
            for column in self.free()
            if column.cells and not column.coded and column.hint not in NO_NAMES
            if column.words < 7 or column.hint == "label"
        ]

    def unclear(self, problem: str, example: str = "name=A,parent=B") -> UnclearTableError:
        firsts = ((column, next(iter(column.cells.values()), "")) for column in self.columns[:8])
        seen = "; ".join(f"{column} has {cell[:30]!r}" for column, cell in firsts)
        return UnclearTableError(
            f'{problem}: {seen}. Add a header row with "child" and "parent", or say which column '
            f"is which, as in --columns {example}."
        )


def fitness_as_label(column: Column) -> tuple[bool, bool, bool, float]:
    plain = column.role == "label" and not is_everyday_word(column.heading)
    return column.variety > 0.5, plain, bool(column.role), -column.index
