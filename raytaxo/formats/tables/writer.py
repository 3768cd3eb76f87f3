"""From a taxonomy to rows: the changes to a table that was read, or to a bare header."""

import re
from dataclasses import dataclass, field

from raytaxo.formats.identifiers import mint_ids
from raytaxo.formats.nesting import walk_paths
from raytaxo.formats.original import Changes
from raytaxo.formats.paths import join_path
from raytaxo.formats.tables.reader import NO_PARENT, Table, join_list
from raytaxo.taxonomy import Concept, Edge, Taxonomy

type Cells = dict[int, str]  # by column


@dataclass
class Edits:
    changed: dict[int, Cells] = field(default_factory=dict)
    deleted: set[int] = field(default_factory=set)
    appended: list[Cells] = field(default_factory=list)
    header: Cells = field(default_factory=dict)  # a new first row


def header_for(tree: Taxonomy) -> list[str]:
    """An edge list when ids are the terms themselves, or else a table of ids and parents."""
    plain = all(concept.id == concept.label for concept in tree.concepts.values())
    header = ["child", "parent"] if plain else ["id", "label", "parent"]
    header += ["confidence"] * any(edge.confidence is not None for edge in tree.edges)
    roles = (
        role for c in tree.concepts.values() for role, cell in wording_cells(c).items() if cell
    )
    return header + [role for role in dict.fromkeys(roles) if role != "label"]


def edits_for(tree: Taxonomy, table: Table) -> Edits:
    return _Editor(tree, table).run()


class _Editor:
    def __init__(self, tree: Taxonomy, table: Table) -> None:
        self.tree, self.table, self.layout = tree, table, table.layout
        self.changes = Changes.between(table.tree, tree)
        self.ids = mint_ids(table.tree, self.changes.added) if table.ids_in_column else {}
        self.edits = Edits()
        self.width = max(map(len, table.rows), default=0)
        self.by_parent = "parent" in self.layout.columns
        self.paths = self._paths(tree)
        self.old_paths = self._paths(table.tree)

    def run(self) -> Edits:
        # Each of these needs a row: a new edge, or a root that the rows would not show.
        waiting: dict[str, list[Edge]] = {}
        for edge in self.changes.linked:
            waiting.setdefault(edge.child, []).append(edge)
        rows = self._revise_rows(waiting)
        parents = {edge.parent for edge in self.tree.edges}
        added = {concept.id for concept in self.changes.added + self.changes.reworded}
        for concept in self.tree.concepts.values():
            edges: list[Edge | None] = list(waiting.get(concept.id, []))
            if not edges and concept.id not in rows:
                described = any(v for role, v in wording_cells(concept).items() if role != "label")
                like_blank = concept.id.casefold() in NO_PARENT or "|" in concept.id
                unclear = self.table.ids_in_column or described or like_blank
                if concept.id not in parents or (concept.id in added and unclear):
                    edges = [None]
            for link in edges:
                cells = self._identity(concept) | self._link([link] if link else [])
                self.edits.appended.append(cells | self._path(concept.id))
        return self.edits

    def _revise_rows(self, waiting: dict[str, list[Edge]]) -> set[str]:
        """Bring the table's own rows up to date. Returns the concepts that still have a row."""
        edges = {(edge.child, edge.parent): edge for edge in self.tree.edges}
        reworded = {concept.id for concept in self.changes.reworded}
        # A row that leaves its levels to the row above would follow that row to its new place.
        leaning = not self.by_parent and (self.changes.unlinked or self.changes.removed)
        rows, orphans = set(), []
        for number, (id, parents) in self.table.said.items():
            if id not in self.tree.concepts:
                self.edits.deleted.add(number)
                continue
            links = [edges[id, parent] for parent in parents if (id, parent) in edges]
            cells = self._identity(self.tree.concepts[id]) if id in reworded else {}
            moved = len(links) < len(parents) or not reworded.isdisjoint(parents)
            if not links and waiting.get(id):  # a moved term keeps its row, and its other columns
                links, moved = [waiting[id].pop(0)], True
            if moved:
                cells |= self._link(links)
            if leaning or self.paths.get(id) != self.old_paths.get(id):
                cells |= self._path(id)
            self._change(number, cells)
            if parents and not links:
                orphans.append((number, id))
            else:
                rows.add(id)
        for number, id in orphans:
            if id in rows:
                self.edits.deleted.add(number)
            rows.add(id)
        return rows

    def _change(self, number: int, cells: Cells) -> None:
        row = dict(enumerate(self.table.rows[number]))
        if different := {n: cell for n, cell in cells.items() if cell != row.get(n, "")}:
            self.edits.changed.setdefault(number, {}).update(different)

    def _cells(self, values: dict[str, str]) -> Cells:
        columns = self.layout.columns
        return {columns[role]: value for role, value in values.items() if role in columns}

    def _identity(self, concept: Concept) -> Cells:
        values = {role: "" for role in self.layout.columns if "@" in role} | wording_cells(concept)
        if concept.language:
            values |= {
                f"{role}@{concept.language}": values[role] for role in ("definition", "synonyms")
            }
        values["label"] = values.pop("label")  # last, since a tagged column may be the main one
        if self.table.ids_in_column:
            values["id"] = self.ids.get(concept.id, concept.id)
        return self._cells(values)

    def _link(self, edges: list[Edge]) -> Cells:
        labels = [self.tree.concepts[edge.parent].label for edge in edges]
        ids = [self.ids.get(edge.parent, edge.parent) for edge in edges]
        by_id = self.table.ids_in_column and not self.table.parents_by_label
        sure = edges[0].confidence if edges else None
        return self._cells(
            {
                "parent": "|".join(ids if by_id else labels),
                "parent_label": "|".join(labels),
                "confidence": "" if sure is None else str(sure),
            }
        )

    def _paths(self, tree: Taxonomy) -> dict[str, list[str]]:
        if not self.layout.levels and "path" not in self.layout.columns:
            return {}
        return {visit.concept.id: path for visit, path in walk_paths(tree) if not visit.again}

    def _path(self, id: str) -> Cells:
        path, levels = self.paths.get(id, []), self.layout.levels
        if self.table.label_below_path:
            path = path[:-1]
        # Beside a parent column the levels only repeat it, and are not worth a new column.
        while levels and len(levels) < len(path) and not self.by_parent:
            last = self.layout.headings[levels[-1]]
            number = str(len(levels) + 1)
            heading = re.sub(r"\d+", number, last) if re.search(r"\d", last) else f"Level {number}"
            self.layout.headings = [*self.layout.headings, *[""] * self.width][: self.width]
            self.layout.headings.append(heading)
            self._change(self.layout.header, {self.width: heading})
            levels.append(self.width)
            self.width += 1
        cells = dict(zip(levels, path + [""] * len(levels), strict=False))
        joint = self.table.path_joint
        return cells | self._cells({"path": joint.join(path) if joint else join_path(path)})


def wording_cells(concept: Concept) -> dict[str, str]:
    """A concept's labels, definitions and synonyms, by column heading."""
    values = {}
    for number, (language, wording) in enumerate(concept.wordings()):
        tag = f"@{language}" if number else ""
        values[f"label{tag}"] = wording.label or ""
        values[f"definition{tag}"] = wording.definition or ""
        values[f"synonyms{tag}"] = join_list(wording.synonyms)
    return values | {"language": concept.language or ""}
