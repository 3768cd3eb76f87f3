"""Checks the columns that repeat a table's links against the one that gives them."""

from collections.abc import Iterator

from raytaxo.formats.tables.codes import Codes
from raytaxo.formats.tables.columns import MOST, NO_PARENT, is_depth
from raytaxo.formats.tables.table import Said, Table
from raytaxo.text.terms import fold

REPEATING = ("parent_name", "children", "path", "level", "depth")

type Verdicts = Iterator[tuple[int, str | None]]  # a row, and what it says if that is wrong


def check_agreement(table: Table) -> None:
    """A column that mostly disagrees is about something else, and loses its role."""
    layout = table.layout
    source = layout.source
    checker = _Checker(table)
    for role in REPEATING:
        if role not in layout or role == source or source is None:
            continue
        verdicts = list(checker.verdicts(role))
        wrong = [(number, claim) for number, claim in verdicts if claim]
        if 2 * len(wrong) > len(verdicts) > 2:
            table.notes.append(
                f"Column {layout.letters(role)} looks like structure, but was not used: most of "
                f"its rows disagree with {layout.letters(source)}. See --columns."
            )
            del layout.roles[role]
            if role == "level":
                layout.roles.pop("level_id", None)
            continue
        for number, claim in wrong:
            complaint = checker.complaint(number, source, f"{layout.letters(role)} {claim}")
            if role == "depth":  # a stale number costs no link
                table.notes.append(complaint)
            else:
                table.doubt(complaint, "id", "label", source, *["level"] * ("label" not in layout))
    if source == "parent" and "id" in layout:
        checker.note_codes()
    if source == "code" and "depth" in layout:
        checker.check_order()


class _Checker:
    def __init__(self, table: Table) -> None:
        self.table, self.layout = table, table.layout
        self.parents = table.tree.parents()
        self.labels = {id: concept.label for id, concept in table.tree.concepts.items()}

    def complaint(self, number: int, source: str, claim: str) -> str:
        id = self.table.said[number].id
        above = " and ".join(repr(self.labels[parent]) for parent in self.parents[id])
        return (
            f"Row {number}: {self.layout.letters(source)} puts {self.labels[id]!r} "
            f"{f'under {above}' if above else 'at the top'}, but {claim}."
        )

    def verdicts(self, role: str) -> Verdicts:
        if role == "depth":
            return self._depths()
        return self._children() if role == "children" else self._named_above(role)

    def _named_above(self, role: str) -> Verdicts:
        without_term = stated = 0
        for number, said in self.table.said.items():
            row = self.table.body[number]
            if role == "parent_name":
                cell = self.layout.cell(row, role)
                if cell and cell.casefold() not in NO_PARENT:
                    agrees = any(fold(self.labels[p]) in fold(cell) for p in self.parents[said.id])
                    yield number, None if agrees else f"under {cell!r}"
            elif steps := self.table.steps(row, role):
                stated += 1
                without_term += fold(steps[-1]) != fold(self.labels[said.id])
                claim = f"at {' > '.join(steps)!r}"
                yield number, None if self._leads_to(steps, said) else claim
        if 2 * without_term > stated:
            self.table.manner.ends_above.add(role)

    def _leads_to(self, steps: list[str], said: Said) -> bool:
        """The steps may stop short of the row's term, or spell that term in their own way."""
        parents = {fold(self.labels[parent]) for parent in self.parents[said.id]}
        *above, last = map(fold, steps)
        if above[-1] in parents if above else not parents:
            return True
        seen, waiting = set(), list(self.parents[said.id])
        while waiting:
            if (id := waiting.pop()) not in seen:
                if fold(self.labels[id]) == last and (self.parents[id] or not above):
                    return True
                seen.add(id)
                waiting += self.parents[id]
        return False

    def _children(self) -> Verdicts:
        below: dict[str, set[str]] = {}
        for said in self.table.said.values():
            below.setdefault(said.id, set()).update(said.children)
        for number, (id, parents, children) in self.table.said.items():
            for child in children:
                claim = f"lists {self.labels[child]!r} below it, unlike that term's own row"
                yield number, None if id in self.parents[child] else claim
            for parent in parents:
                if below.get(parent):
                    claim = f"leaves it out of the children of {self.labels[parent]!r}"
                    yield number, None if id in below[parent] else claim

    def _depths(self) -> Verdicts:
        depths: dict[str, set[int]] = {}
        for visit in self.table.tree.walk():
            depths.setdefault(visit.concept.id, set()).add(visit.depth)
        cells = {n: self.layout.cell(self.table.body[n], "depth") for n in self.table.said}
        stated = {n: int(cell) for n, cell in cells.items() if is_depth(cell)}
        rows = {n: depths.get(self.table.said[n].id, {0}) for n in stated}
        top = self.table.manner.top_depth = min((stated[n] - min(rows[n]) for n in rows), default=1)
        for number, depth in stated.items():
            yield number, None if depth - top in rows[number] else f"at level {depth}"

    def check_order(self) -> None:
        """Beside codes, depths and the order of the rows may give each link a second time."""
        trail: list[str] = []
        wrong = {}
        for number, said in self.table.said.items():
            cell = self.layout.cell(self.table.body[number], "depth")
            del trail[int(cell) - self.table.manner.top_depth if is_depth(cell) else 0 :]
            if trail and trail[-1] not in said.parents:
                wrong[number] = f"its depth and place under {self.labels[trail[-1]]!r}"
            trail.append(said.id)
        self.table.manner.in_outline = len(wrong) <= (1 - MOST) * len(self.table.said)
        for number, claim in wrong.items() if self.table.manner.in_outline else ():
            self.table.notes.append(self.complaint(number, "code", claim))

    def note_codes(self) -> None:
        """Ids that nest may outlive a move, so a row that breaks their rule only gets a note."""
        codes = Codes(self.parents)
        nested = {
            n: above for n, said in self.table.said.items() if (above := codes.parent(said.id))
        }
        wrong = [n for n, up in nested.items() if up not in self.parents[self.table.said[n].id]]
        self.table.manner.nested_ids = codes.nest() and len(wrong) <= (1 - MOST) * len(nested)
        if self.table.manner.nested_ids and codes.jointed:
            for number in wrong:
                claim = f"its id under {self.labels[nested[number]]!r}"
                self.table.notes.append(self.complaint(number, "parent", claim))
