"""The changes that make a table's rows say what a taxonomy says.

A row's cells are worked out twice, for the taxonomy as read and as it is now. Only those that
differ are written, so the owner's own spelling of everything else stays.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count, pairwise

from raytaxo.errors import InputError
from raytaxo.formats.identifiers import mint_ids
from raytaxo.formats.original import Changes
from raytaxo.formats.tables.codes import Codes, split_codes
from raytaxo.formats.tables.grid import Cells, Edits, Line
from raytaxo.formats.tables.layout import public_name
from raytaxo.formats.tables.rendering import Rendering, wording_cells
from raytaxo.formats.tables.table import Said, Table, loosely, needs_own_row
from raytaxo.taxonomy import Taxonomy

_LINKS = ("parent", "parent_name", "children", "path", "level", "level_id", "depth")


def own_headings(tree: Taxonomy) -> list[str]:
    """An edge list when ids are the terms themselves, or else a table of ids and parents."""
    concepts = tree.concepts.values()
    plain = all(concept.id == concept.label for concept in concepts)
    headings = ["child", "parent"] if plain else ["id", "label", "parent"]
    headings += ["confidence"] * any(edge.confidence is not None for edge in tree.edges)
    roles = dict.fromkeys(role for c in concepts for role, cell in wording_cells(c).items() if cell)
    headings += [role for role in roles if role != "label"]
    marks = [concept.metadata for concept in concepts] + [edge.metadata for edge in tree.edges]
    return headings + [key for key in ("proposed", "reviewed") if any(m.get(key) for m in marks)]


def edits_for(tree: Taxonomy, table: Table, with_header: bool = False) -> Edits:
    """The table's layout gains the columns that the edits add. `with_header` names all columns."""
    return _Editor(tree, table).run(with_header)


class _Editor:
    def __init__(self, tree: Taxonomy, table: Table) -> None:
        self.tree, self.table, self.layout = tree, table, table.layout
        self.source = self.layout.source
        self.changes = Changes.between(table.tree, tree)
        self.old, self.new = Rendering(table.tree, table), Rendering(tree, table)
        self.new_headings: Cells = {}
        self.free_columns = count(1 + max(map(max, table.grid.rows.values())))
        self.ordered = self.source == "depth" or table.manner.leaning or table.manner.in_outline

    def run(self, with_header: bool) -> Edits:
        table, layout = self.table, self.layout
        self._add_columns()
        self._give_ids()
        said, added = self._revise_rows()
        lines = [
            (Line(number, self._changed(number, said[number])), said[number])
            for number in table.said
            if number in said
        ]
        for each in added:
            lines.append((Line(0, {n: c for n, c in self.new.cells(each).items() if c}), each))
        if self.ordered and any(vars(self.changes).values()):
            lines = self._in_outline(lines)
        plan = [line for line, _ in lines]
        first = layout.header or min(table.body)
        span = range(first, max(table.body, default=first) + 1)
        others = [n for n in table.grid.rows if n in span[1:] and n not in table.said]
        plan = _with_other_rows(plan, others)
        if layout.header:
            plan.insert(0, Line(layout.header, self.new_headings))
        elif with_header or self.new_headings:
            plan.insert(0, Line(0, self._all_headings() | self.new_headings))
            layout.header = first
        derived = {n for r in _LINKS if r != self.source for n in layout.roles.get(r, [])}
        key = layout.roles.get("id", layout.roles.get("label", []))[:1]
        alike = {n: id for n in layout.roles.get("parent", []) for id in key}
        return Edits(span, plan, layout.used, derived - {*layout.roles.get("level_id", [])}, alike)

    def _all_headings(self) -> Cells:
        return {
            column: f"Level {n}" if role == "level" else public_name(role)
            for role, columns in self.layout.roles.items()
            for n, column in enumerate(columns, 1)
            if role != "ignore"
        }

    def _add_column(self, role: str, heading: str) -> None:
        column = next(self.free_columns)
        self.layout.roles.setdefault(role, []).append(column)
        self.new_headings[column] = heading

    def _add_columns(self) -> None:
        """For marks and levels that the table has no place for."""
        layout, concepts = self.layout, self.tree.concepts.values()
        added, reworded = self.changes.added, self.changes.reworded
        wanted = {
            "parent": not self.source and bool(self.tree.edges),
            "definition": any(concept.definition for concept in reworded),
            "synonyms": any(concept.synonyms for concept in added + reworded),
            "proposed": any(concept.metadata.get("proposed") for concept in concepts),
        }
        for role, needed in wanted.items():
            if needed and role not in layout and f"{role}@{layout.language}" not in layout:
                self._add_column(role, role)
        self.source = layout.source
        # Beside parents and names the levels only repeat them, and are not worth a new column.
        needed = self.source == "level" or "label" not in layout
        if "level" in layout and needed and self.changes.linked:
            self._add_levels()

    def _add_levels(self) -> None:
        layout = self.layout
        depth = max((len(self.new.trail(Said(id, [], []))) for id in self.new.parents), default=0)
        depth -= "level" in self.table.manner.ends_above
        first = layout.headings.get(layout.roles["level"][0], "")
        digit = re.search("(?<![0-9])[01](?![0-9])", first)
        for n in range(len(layout.roles["level"]), depth):
            if "level_id" in layout:
                self._add_column("level_id", f"Level {n + 1} code")
            heading = first.replace(digit[0], str(int(digit[0]) + n), 1) if digit else ""
            self._add_column("level", heading or f"Level {n + 1}")

    def _give_ids(self) -> None:
        table, layout = self.table, self.layout
        # Among paths, only the concepts that have a row have an id of the table's own.
        listed = Taxonomy(table.tree.concepts[said.id] for said in table.said.values())
        named = not layout.roles.keys().isdisjoint({"label", "path", "level"})
        if named and ("id" in layout or "level_id" in layout):
            self.new.ids = mint_ids(listed if "id" in layout else table.tree, self.changes.added)
        if self.source == "code":
            self._recode()
        elif self.new.ids and (table.manner.nested_ids or "level_id" in layout):
            self._nest_new_ids()

    def _nest_new_ids(self) -> None:
        codes, ids = Codes(self.table.tree.concepts), self.new.ids
        for id in self.tree.top_down() if codes.nest() else ():
            if id in ids:
                parent = next((ids.get(each, each) for each in self.new.parents[id]), None)
                ids[id] = codes.mint(parent) or ids[id]

    def _recode(self) -> None:
        """A code says where its concept is, so a moved one gets a new code, as do those below."""
        old, new = self.old.codes, self.new.codes
        for number, said in self.table.said.items():
            cell = self.layout.cell(self.table.body[number], "code")
            old.setdefault(said.id, []).extend(split_codes(cell))
        nesting = Codes(code for codes in old.values() for code in codes)
        for id in self.tree.top_down():
            places: list[Sequence[str | None]] = [new[each] for each in self.new.parents[id]]
            places = places or [[None]]
            new[id] = [c for c in old.get(id, []) if any(nesting.parent(c) in p for p in places)]
            for place in places:
                if not any(nesting.parent(code) in place for code in new[id]):
                    if not (code := nesting.mint(place[0])):
                        raise InputError(f"No code is free for {self.tree.concepts[id].label!r}.")
                    new[id].append(code)

    def _revise_rows(self) -> tuple[dict[int, Said], list[Said]]:
        """What the rows that stay will say, and what new rows must."""
        table, layout, edges = self.table, self.layout, self.new.edges
        up: dict[str, list[str]] = {}
        down: dict[str, list[str]] = {}
        for edge in self.changes.linked:
            if self.source != "children":
                up.setdefault(edge.child, []).append(edge.parent)
            if "children" in layout:
                down.setdefault(edge.parent, []).append(edge.child)
        packed = bool(table.manner.list_joint) or len(layout.roles.get("parent", [])) > 1
        keyed = "id" in layout and "confidence" not in layout and bool(table.said)
        in_one_cell = self.source == "code" or (self.source == "parent" and (packed or keyed))
        # Rows that gave the same link, as the products of one category do, stay together.
        above: dict[tuple[str, ...], list[str]] = {}
        rows: dict[int, Said] = {}
        for number, (id, parents, children) in table.said.items():
            if id not in self.tree.concepts:
                continue
            if (link := (id, *parents)) not in above:
                kept = above[link] = [parent for parent in parents if (id, parent) in edges]
                if in_one_cell:
                    kept += up.pop(id, [])
                elif not kept and up.get(id):  # a moved term keeps its row and other columns
                    kept.append(up[id].pop(0))
            below = [child for child in children if (child, id) in edges] + down.pop(id, [])
            rows[number] = Said(id, above[link], below)
        placed = {said.id for said in rows.values() if said.parents}
        rows = {
            number: said
            for number, said in rows.items()
            if said.parents or said.id not in placed or not table.said[number].parents
        }
        return rows, self._new_rows({said.id for said in rows.values()}, up, down, in_one_cell)

    def _new_rows(
        self, seated: set[str], up: dict[str, list[str]], down: dict[str, list[str]], one: bool
    ) -> list[Said]:
        table, concepts = self.table, self.tree.concepts
        has_children = {edge.parent for edge in self.tree.edges}
        lists_all = {said.id for said in table.said.values()} == table.tree.concepts.keys() != set()
        by_place = self.source in ("path", "level")
        changed = {concept.id for concept in self.changes.added + self.changes.reworded}
        alike = Counter(loosely(c.label) for c in concepts.values()) if changed else Counter()
        added = []
        for id, concept in concepts.items():
            parents, children = up.get(id, []), down.get(id, [])
            if id not in seated:
                described = concept.metadata.get("proposed") or (
                    id in changed and any({*wording_cells(concept).values()} - {concept.label})
                )
                unclear = not by_place and (
                    "id" in self.layout
                    or needs_own_row(concept.label)
                    or alike[loosely(concept.label)] > 1
                )
                if self.source == "children":
                    implied = bool(self.new.parents[id]) and not children
                else:
                    implied = id in has_children and (by_place or not parents)
                if implied and not (described or lists_all or (id in changed and unclear)):
                    continue
                parents = self.new.parents[id] if by_place else parents
            elif not parents:
                continue
            groups = [parents] if one or not parents else [[parent] for parent in parents]
            added += [Said(id, group, children) for group in groups]
        if by_place and "id" in self.layout:  # an id must be given before a path implies its row
            added.sort(key=lambda said: len(self.new.trail(said)))
        return added

    def _changed(self, number: int, said: Said) -> Cells:
        was, row = self.old.cells(self.table.said[number]), self.table.body[number]
        cells = self.new.cells(said)
        changed = {column for column, cell in cells.items() if cell != was.get(column, "")}
        for role in ("level", "parent", "children"):  # the row may have spread these its own way
            columns = self.layout.roles.get(role, [])
            changed.update(columns * (not changed.isdisjoint(columns)))
        return {column: cells[column] for column in changed if cells[column] != row.get(column, "")}

    def _in_outline(self, lines: list[tuple[Line, Said]]) -> list[tuple[Line, Said]]:
        """Where a row's place depends on the rows above, each must follow its parent's."""
        rank = {id: n for n, id in enumerate({**self.table.tree.concepts, **self.tree.concepts})}

        def position(said: Said) -> list[tuple[bool, int]]:
            trail = self.new.trail(said)
            moved = (step[::-1] not in self.old.edges for step in pairwise(trail))
            new_root = self.old.parents.get(trail[0]) != []
            return list(zip([new_root, *moved], map(rank.__getitem__, trail), strict=True))

        lines.sort(key=lambda line: position(line[1]))
        if self.source == "level":
            self._lean(lines)
        return lines

    def _lean(self, lines: list[tuple[Line, Said]]) -> None:
        """A row leaves out only the levels that it did before, and that the row above gives."""
        levels = self.layout.roles["level"]
        above: list[str] = []
        for line, said in lines:
            trail, row = self.new.trail(said), self.table.body.get(line.source, {})
            lean = min((n for n, column in enumerate(levels) if column in row), default=len(levels))
            shared = next(
                (n for n, id in enumerate(trail[:-1]) if above[n : n + 1] != [id]), len(trail) - 1
            )
            cells = self.new.cells(said)
            for role in ("level", "level_id"):
                for n, column in enumerate(self.layout.roles.get(role, [])):
                    line.cells[column] = cells[column] if n >= min(lean, shared) else ""
                    if line.cells[column] == row.get(column, ""):
                        del line.cells[column]
            above = trail


def _with_other_rows(plan: list[Line], others: list[int]) -> list[Line]:
    """Subtotals and the like stay before the first row that was below them."""
    lines, waiting = [], others[::-1]
    for line in plan:
        while waiting and waiting[-1] < line.source:
            lines.append(Line(waiting.pop(), {}))
        lines.append(line)
    return lines + [Line(number, {}) for number in reversed(waiting)]
