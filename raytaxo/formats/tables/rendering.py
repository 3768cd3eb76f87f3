"""What a table's cells would hold for a given concept."""

from collections import Counter

from raytaxo.formats.nesting import check_depth
from raytaxo.formats.paths import join_path
from raytaxo.formats.tables.grid import Cells
from raytaxo.formats.tables.table import Said, Table, join_list
from raytaxo.taxonomy import Concept, Taxonomy


def wording_cells(concept: Concept) -> dict[str, str]:
    """A concept's labels, definitions and synonyms, by column heading."""
    values = {}
    for number, (language, wording) in enumerate(concept.wordings()):
        tag = f"@{language}" if number else ""
        values[f"label{tag}"] = wording.label or ""
        values[f"definition{tag}"] = wording.definition or ""
        values[f"synonyms{tag}"] = join_list(wording.synonyms)
    return values | {"language": concept.language or ""}


class Rendering:
    """One taxonomy, in the cells of one table."""

    def __init__(self, tree: Taxonomy, table: Table) -> None:
        self.tree, self.table, self.layout, self.manner = tree, table, table.layout, table.manner
        self.parents = tree.parents()
        self.edges = {(edge.child, edge.parent): edge for edge in tree.edges}
        self.uses = Counter(concept.label for concept in tree.concepts.values())
        self.others = table.others()
        self.ids: dict[str, str] = {}
        self.codes: dict[str, list[str]] = {}

    def trail(self, said: Said) -> list[str]:
        """The ids from a root down to the row's concept."""
        trail, above = [said.id], said.parents or self.parents[said.id]
        while above and above[0] not in trail:
            trail.append(above[0])
            above = self.parents[above[0]]
            check_depth(len(trail))
        return trail[::-1]

    def cells(self, said: Said) -> Cells:
        concept = self.tree.concepts[said.id]
        edge = self.edges[said.id, said.parents[0]] if said.parents else None
        marks = concept.metadata | (edge.metadata if edge else {})
        joint = self.manner.list_joint or "|"
        wording = wording_cells(concept)
        if language := concept.language or self.layout.language:
            wording |= {f"{role}@{language}": wording[role] for role in ("definition", "synonyms")}
        values = wording | {
            "id": self.ids.get(said.id, said.id),
            "code": joint.join(self.codes.get(said.id, [])),
            "parent_name": joint.join(self._label(parent) for parent in said.parents),
            "confidence": str(edge.confidence) if edge and edge.confidence is not None else "",
            "proposed": "yes" if concept.metadata.get("proposed") else "",
            "reviewed": str(marks.get("reviewed") or ""),
        }
        roles = self.layout.roles
        cells = {
            roles[role][0]: values.get(role, "") for role in roles if role in values or "@" in role
        }
        for column, heading in self.others.items():
            if isinstance(value := marks.get(heading), str | int | float):
                cells[column] = str(value)
        top = self._reference(said.id) if self.manner.own_parent else self.manner.top_mark
        for role, ids in ("parent", said.parents), ("children", said.children):
            if columns := roles.get(role):
                names = list(map(self._reference, ids)) or [top if role == "parent" else ""]
                last = len(columns) - 1
                cells |= _spread(columns, [*names[:last], joint.join(names[last:])])
        if roles.keys() & {"path", "level", "depth"}:
            cells |= self._place(self.trail(said))
        return cells

    def _place(self, trail: list[str]) -> Cells:
        cells: Cells = {}
        for role, columns in self.layout.roles.items():
            steps = trail[:-1] if role in self.manner.ends_above else trail
            if role == "level":
                cells |= _spread(columns, list(map(self._label, steps)))
            elif role == "level_id":
                cells |= _spread(columns, [self.ids.get(id, id) for id in steps])
            elif role == "depth":
                cells[columns[0]] = str(len(trail) - 1 + self.manner.top_depth)
            elif role == "path":
                path = join_path(list(map(self._label, steps)), self.manner.path_joint)
                cells[columns[0]] = self.manner.path_start + path
        return cells

    def _label(self, id: str) -> str:
        return self.tree.concepts[id].label

    def _reference(self, id: str) -> str:
        unique = self.manner.by_name and self.uses[self._label(id)] == 1
        return self._label(id) if unique or "id" not in self.layout else self.ids.get(id, id)


def _spread(columns: list[int], values: list[str]) -> Cells:
    return dict(zip(columns, values + [""] * len(columns), strict=False))
