"""From rows to a taxonomy, keeping track of which row said what."""

import re
from collections import Counter

from raytaxo.errors import InputError
from raytaxo.formats.nesting import Nesting, Place, check_depth
from raytaxo.formats.tables.codes import Codes, split_codes
from raytaxo.formats.tables.columns import (
    NO_PARENT,
    is_code,
    is_depth,
    joint_of,
    path_joint,
    split_names,
)
from raytaxo.formats.tables.grid import Cells
from raytaxo.formats.tables.layout import Layout
from raytaxo.formats.tables.table import SURE_SIGNS, Said, Table, loosely, split_list
from raytaxo.formats.text import parse_confidence
from raytaxo.taxonomy import Concept, Edge, Taxonomy, Wording, cycles_allowed

_NO = {"no", "n", "false", "0", "否"}


def read_rows(table: Table) -> None:
    """Fill in the table's `tree`, `said` and `manner`."""
    layout = table.layout
    if "path" in layout:
        cells = [layout.cell(row, "path") for row in table.body.values()]
        joint = table.manner.path_joint = path_joint(cells) or " > "
        table.manner.path_start = joint * all(cell.startswith(joint) for cell in cells)
    by_place = layout.source in ("path", "level", "depth")
    table.tree = _read_places(table) if by_place else _References(table).read()
    edges = {(edge.child, edge.parent): edge for edge in table.tree.edges}
    edge_list = layout.source == "parent" and "id" not in layout
    others, language = table.others(), layout.language
    for number, (id, parents, _) in table.said.items():
        row, concept = table.body[number], table.tree.concepts[id]
        links = [edges[id, parent] for parent in parents]
        _describe(concept, layout, row, language)
        for link in links:
            link.confidence = parse_confidence(layout.cell(row, "confidence"))
        if verdict := layout.cell(row, "reviewed"):
            for link in links:
                link.metadata["reviewed"] = verdict
            if not links or "proposed" in concept.metadata:
                concept.metadata["reviewed"] = verdict
        holder = links[0] if edge_list and links else concept
        holder.metadata.update({others[n]: cell for n, cell in row.items() if n in others})


class _References:
    """Reads a table whose rows name each other, by id, name or code."""

    def __init__(self, table: Table) -> None:
        self.table, self.layout = table, table.layout
        self.concepts: dict[str, Concept] = {}
        self.ids = {number: self._declare(number, row) for number, row in table.body.items()}
        self.by_label: dict[str, list[str]] = {}
        for concept in self.concepts.values():
            self.by_label.setdefault(concept.label, []).append(concept.id)
        self.cells = Counter(
            row.get(column, "")
            for column in self.layout.roles.get(self.layout.source or "", [])
            for row in table.body.values()
        )
        self.known = {*self.concepts, *self.by_label}
        self.rowless: dict[str, int] = {}

    def _declare(self, number: int, row: Cells) -> str:
        layout = self.layout
        label = layout.cell(row, "label")
        for role in ("path", "level"):
            if "label" not in layout and role in layout:
                label = "".join(self.table.steps(row, role)[-1:])
        key = next((role for role in ("id", "code") if role in layout), None)
        id = layout.cell(row, key) if key else label
        if not id:
            raise InputError(f"Row {number} has no {key or 'term'}.")
        id = [*split_codes(id), id][0] if key == "code" else id
        known = self.concepts.setdefault(id, Concept(id, label or id))
        if label and label != known.label:
            raise InputError(
                f"Row {number} gives the id {id!r} to {label!r}, but {known.label!r} has it."
            )
        return id

    def read(self) -> Taxonomy:
        table = self.table
        if self.layout.source == "code":
            self._follow_codes()
        else:
            self._learn_manner()
            for number, id in self.ids.items():
                parents = self._named(number, "parent")
                if id in parents and not self._loops(number, id):
                    parents.remove(id)
                table.said[number] = Said(id, parents, self._named(number, "children"))
            self._check_rowless()
        edges = [Edge(said.id, parent) for said in table.said.values() for parent in said.parents]
        if self.layout.source == "children":
            edges = [
                Edge(child, said.id) for said in table.said.values() for child in said.children
            ]
        return Taxonomy(self.concepts.values(), edges)

    def _follow_codes(self) -> None:
        rows = {n: split_codes(self.layout.cell(row, "code")) for n, row in self.table.body.items()}
        owners = {code: self.ids[number] for number, codes in rows.items() for code in codes}
        nesting = Codes(owners)
        for number, codes in rows.items():
            above = (owners[parent] for code in codes if (parent := nesting.parent(code)))
            self.table.said[number] = Said(self.ids[number], list(dict.fromkeys(above)), [])
            if len(codes) > 1:
                cell = self.layout.cell(self.table.body[number], "code")
                self.table.manner.list_joint = joint_of(cell, codes)

    def _learn_manner(self) -> None:
        manner = self.table.manner
        names = {split_names(cell, self.known)[0] for cell in self.cells if cell}
        unknown = {name for name in names - self.known if name.casefold() not in NO_PARENT}
        if "id" in self.layout:
            by_id, by_name = len(names & self.concepts.keys()), len(names & self.by_label.keys())
            wordy = bool(unknown) and not by_id and not any(map(is_code, unknown))
            manner.by_name = by_name > by_id or (wordy and "parent_name" not in self.layout)
        labelled = any(concept.id != concept.label for concept in self.concepts.values())
        self.closed = labelled and not manner.by_name
        marks = [c for c in self.cells if c not in self.known and c.casefold() in NO_PARENT]
        if self.layout.source == "parent" and "" not in self.cells:
            manner.top_mark = max(marks, key=self.cells.__getitem__, default="")
            # Where all else has a row, the one stranger stands for "no parent", as R's NA does.
            lone = next(iter(unknown)) if len(unknown) == 1 and not marks else ""
            rows = self.table.body.items()
            looped = any(self.layout.cell(row, "parent") == self.ids[n] for n, row in rows)
            plain = "parent_name" not in self.layout and len(names) > 1 and not looped
            if lone and plain and (self.closed or lone == "NA"):
                manner.top_mark = lone
                self.table.notes.append(f"The parent {lone!r} has no row, and marks the top.")
        # A name that stands alone in one cell may be one of several in another.
        alone = {cell for cell in self.cells if cell and not re.search(r"[|;\n；,，、[]", cell)}
        self.spellings = {*self.known} if self.closed else self.known | alone
        # "Food, Drink" is one parent if Food is below it.
        self.spellings |= {
            cell
            for number, row in self.table.body.items()
            if "," in (cell := self.layout.cell(row, "parent")) and not self.closed
            if self.ids[number] in split_names(cell, self.spellings)
        }

    def _named(self, number: int, role: str) -> list[str]:
        ids = []
        for column in self.layout.roles.get(role, []):
            cell = self.table.body[number].get(column, "")
            blank = ("", "[]", self.table.manner.top_mark, "root" if self.closed else "")
            if cell not in self.known and (cell.casefold() in NO_PARENT or cell in blank):
                continue
            listing = role == "children" or self.closed
            names = split_names(cell, self.spellings, SURE_SIGNS + (",", "、") * listing)
            if len(names) > 1 and self.cells[cell] > 1 and self.spellings.isdisjoint(names):
                names = [cell]
            if len(names) > 1:
                self.table.manner.list_joint = joint_of(cell, names)
            ids += [self._resolve(number, name, role) for name in names]
        return list(dict.fromkeys(ids))

    def _resolve(self, number: int, name: str, role: str) -> str:
        named = self.by_label.get(name, [])
        if name in self.concepts and not (self.table.manner.by_name and len(named) == 1):
            return name
        if len(named) > 1:
            raise InputError(f"Row {number}: several terms are called {name!r}. Use its id.")
        if named:
            return named[0]
        label = self.layout.cell(self.table.body[number], "parent_name") if role == "parent" else ""
        if self.closed and not label:
            noun = "parent" if role == "parent" else "child"
            self.table.doubt(f"Row {number}: the {noun} {name!r} is no row's id.")
        self.concepts[name] = Concept(name, label or name)
        self.rowless[name] = number
        return name

    def _loops(self, number: int, id: str) -> bool:
        """Some tables mark a root as its own parent. Where others have none, it is a slip."""
        manner = self.table.manner
        if not ("" in self.cells or manner.top_mark) or len(self.layout.roles["parent"]) > 1:
            manner.own_parent = "" not in self.cells
            return False
        if cycles_allowed.get():
            return True
        label = self.concepts[id].label
        self.table.doubt(f"Row {number} makes {label!r} its own parent.", "id", "label", "parent")
        return False

    def _check_rowless(self) -> None:
        """A name with no row of its own is fine, unless it nearly matches another."""
        if not self.rowless or self.closed:
            return
        spellings: dict[str, list[str]] = {}
        for concept in self.concepts.values():
            spellings.setdefault(loosely(concept.label), []).append(concept.label)
        for name, number in self.rowless.items():
            label = self.concepts[name].label
            key, notes = loosely(label), self.table.notes
            near = [other for other in spellings[key] if other != label]
            plural = spellings.get(key[:-1] if key.endswith("s") else f"{key}s")
            if near and near != [self.concepts[self.ids[number]].label]:
                self.table.doubt(f"Row {number} names {label!r}, which nearly matches {near[0]!r}.")
            elif plural:
                notes.append(f"Row {number} names {label!r}. Is that {plural[0]!r}?")
            elif "" in self.cells and self.layout.source == "parent" and len(self.rowless) <= 3:
                notes.append(f"Row {number}: the parent {label!r} has no row of its own.")


def _read_places(table: Table) -> Taxonomy:
    """Reads a table that gives each row's place: as a path, as levels, or by depth and order."""
    layout, nesting = table.layout, Nesting()
    places: dict[int, Place] = {}
    trail: list[Place] = []
    first_rows: dict[Place, int] = {}
    apart = 0
    for number, row in table.body.items():
        label = layout.cell(row, "label")
        kept, steps = _place_of(table, row, first=not places)
        if not 0 <= kept <= len(trail):
            raise InputError(f"Row {number} skips a level.")
        if label and [name for name, _ in steps[-1:]] != [label]:
            steps, apart = [*steps, (label, "")], apart + 1
        if not steps:
            raise InputError(f"Row {number} has no term.")
        steps[-1] = (steps[-1][0], layout.cell(row, "id") or steps[-1][1])
        check_depth(kept + len(steps))
        del trail[kept:]
        for name, id in steps:
            trail.append(nesting.add(trail[-1] if trail else None, name, id))
            first_rows.setdefault(trail[-1], number)
        places[number] = trail[-1]
    _check_places(table, first_rows)
    tree = nesting.taxonomy()
    if 2 * apart > len(places) and layout.source:
        table.manner.ends_above.add(layout.source)
    table.said = {n: Said(p.id, [p.above.id] if p.above else [], []) for n, p in places.items()}
    return tree


def _check_places(table: Table, first_rows: dict[Place, int]) -> None:
    """A path or a level repeats its upper labels in every row, so one slip splits a branch."""
    labels: dict[str, str] = {}
    siblings: dict[tuple[Place | None, str], Place] = {}
    parents = {place.above for place in first_rows}
    for place, number in first_rows.items():
        id, label = place.id, place.label
        if id and labels.setdefault(id, label) != label:
            raise InputError(
                f"Row {number} gives the id {id!r} to {label!r}, but {labels[id]!r} has it."
            )
        near = siblings.setdefault((place.above, loosely(label)), place)
        repeated = table.layout.source != "depth" and (place in parents or near in parents)
        if repeated and near.label != label and not (id and near.id):
            table.doubt(f"Row {number} names {label!r}, which nearly matches {near.label!r}.")


def _place_of(table: Table, row: Cells, first: bool) -> tuple[int, list[tuple[str, str]]]:
    """How many steps a row shares with the row above, and its own steps' labels and ids."""
    layout = table.layout
    if layout.source == "path":
        return 0, [(label, "") for label in table.steps(row, "path")]
    if layout.source == "depth":
        if not is_depth(cell := layout.cell(row, "depth")):
            return -1, []
        if first:
            table.manner.top_depth = int(cell)
        unlabelled = [] if "label" in layout else [(layout.cell(row, "id"), "")]
        return int(cell) - table.manner.top_depth, unlabelled
    levels = layout.roles["level"]
    ids = dict(zip(levels, layout.roles.get("level_id", []), strict=False))
    blank = next((n for n, column in enumerate(levels) if column in row), 0)
    table.manner.leaning |= blank > 0
    return blank, [(row[n], row.get(ids.get(n, -1), "")) for n in levels if n in row]


def _describe(concept: Concept, layout: Layout, row: Cells, language: str | None) -> None:
    concept.language = language or layout.cell(row, "language") or concept.language
    if (mark := layout.cell(row, "proposed")) and mark.casefold() not in _NO:
        concept.metadata["proposed"] = True
    for role in layout.roles:
        name, _, tag = role.partition("@")
        if name in ("label", "definition", "synonyms") and (cell := layout.cell(row, role)):
            own = tag in ("", concept.language)
            wording = concept if own else concept.translations.setdefault(tag, Wording())
            if name == "synonyms":
                wording.synonyms = list(dict.fromkeys(wording.synonyms + split_list(cell)))
            elif not getattr(wording, name):
                setattr(wording, name, cell)
