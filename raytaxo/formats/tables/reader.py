"""From rows to a taxonomy, keeping track of which row said what."""

import re
from dataclasses import dataclass, field

from raytaxo.errors import InputError
from raytaxo.formats.nesting import Nesting
from raytaxo.formats.paths import SPACED, split_path
from raytaxo.formats.tables.layout import Layout
from raytaxo.formats.text import parse_confidence
from raytaxo.taxonomy import Concept, Edge, Taxonomy, Wording

NO_PARENT = {"", "-", "0", "-1", "null", "none", "nil", "na", "n/a", "#n/a", "nan", "\\n"}


@dataclass
class Table:
    """`said` has, for each row of data, its concept's id and the parents that it gives."""

    layout: Layout
    rows: list[list[str]]
    tree: Taxonomy = field(default_factory=Taxonomy)
    said: dict[int, tuple[str, list[str]]] = field(default_factory=dict)
    parents_by_label: bool = False
    ids_in_column: bool = False
    label_below_path: bool = False
    path_joint: str | None = None  # what stands between a path's labels, if not " > "


def read_table(rows: list[list[str]], layout: Layout) -> Table:
    table = Table(layout, rows, ids_in_column="id" in layout.columns)
    paths = "\n".join(layout.cell(row, "path") for row in rows[layout.header + 1 :])
    if " > " not in paths:
        table.path_joint = next((j for j in (">", " | ", "|", " / ", "/") if j in paths), None)
    body = {
        number: row
        for number, row in enumerate(rows)
        if row and number > layout.header and row != layout.headings
    }
    bare = _read_parents(table, body) if "parent" in layout.columns else _read_paths(table, body)
    edges = {(edge.child, edge.parent): edge for edge in bare.edges}
    edge_list = "parent" in layout.columns and not table.ids_in_column
    for number, (id, parents) in table.said.items():
        row = body[number]
        _describe(bare.concepts[id], layout, row)
        for parent in parents:
            edges[id, parent].confidence = parse_confidence(layout.cell(row, "confidence"))
        holder = edges[id, parents[0]] if edge_list and parents else bare.concepts[id]
        holder.metadata.update(layout.others(row))
    table.tree = bare
    return table


def split_list(cell: str) -> list[str]:
    """The items of a cell such as "a | b". A backslash keeps the next character as it is."""
    items = re.findall(r"(?:\\.|[^|])+", cell, re.S)
    return [re.sub(r"\\([|\\])", r"\1", item.strip()) for item in items if item.strip()]


def join_list(items: list[str]) -> str:
    return " | ".join(re.sub(r"[|\\]", r"\\\g<0>", item) for item in items)


def _read_parents(table: Table, body: dict[int, list[str]]) -> Taxonomy:
    layout = table.layout
    if table.ids_in_column and "label" in layout.columns:
        # In "id, term, hypernym" the id may number the row, and the parents are then terms.
        ids, labels, named = (
            {layout.cell(row, role) for row in body.values()} - {""}
            for role in ("id", "label", "parent")
        )
        table.parents_by_label = len(named & labels) > len(named & ids) or not (
            named & ids or any(re.search(r"\d", name) for name in named) or named <= NO_PARENT
        )
        if table.parents_by_label and len(labels) < len(ids) and not named <= labels | NO_PARENT:
            table.ids_in_column = table.parents_by_label = False
    key = "id" if table.ids_in_column else "label"
    concepts: dict[str, Concept] = {}
    for number, row in body.items():
        id, label = layout.cell(row, key), layout.cell(row, "label")
        if not id:
            raise InputError(f"Row {number + 1} has no {'id' if key == 'id' else 'term'}.")
        known = concepts.setdefault(id, Concept(id, label or id))
        if label and label != known.label:
            raise InputError(
                f"Row {number + 1} gives the id {id!r} to {label!r}, but {known.label!r} has it."
            )
    names: dict[str, list[str]] = {}
    for concept in concepts.values():
        names.setdefault(concept.label if table.parents_by_label else concept.id, []).append(
            concept.id
        )
    closed = table.ids_in_column and "label" in layout.columns and not table.parents_by_label
    edges = []
    for number, row in body.items():
        id, cell = layout.cell(row, key), layout.cell(row, "parent")
        parents = []
        for name in _parent_names(cell, names, closed):
            if len(names.get(name, [])) > 1:
                raise InputError(
                    f"Row {number + 1}: several terms are called {name!r}. Use its id."
                )
            if name not in names and closed:
                if not (label := layout.cell(row, "parent_label")):
                    raise InputError(f"Row {number + 1}: the parent {name!r} is no row's id.")
                concepts.setdefault(name, Concept(name, label))
            parents += [parent for parent in names.get(name, [name]) if parent != id]
        table.said[number] = (id, parents)
        edges += [Edge(id, parent) for parent in parents]
    return Taxonomy(concepts.values(), edges)


def _parent_names(cell: str, names: dict[str, list[str]], closed: bool) -> list[str]:
    if cell in names:
        return [cell]
    if cell.casefold() in NO_PARENT or (closed and cell.casefold() == "root"):
        return []
    if closed and cell.removesuffix(".0") in names:  # pandas, in a column with empty cells
        return [cell.removesuffix(".0")]
    parts = [part.strip() for part in re.split(r"[|;,]" if closed else r"\|", cell)]
    return parts if all(part in names for part in parts) else [cell]


def _read_paths(table: Table, body: dict[int, list[str]]) -> Taxonomy:
    layout = table.layout
    joint = table.path_joint
    separator = re.escape(joint) if joint else SPACED
    nesting, places, apart = Nesting(), {}, 0
    previous: list[str] = []
    for number, row in body.items():
        if "path" in layout.columns:
            path = [label for label in split_path(layout.cell(row, "path"), separator) if label]
        else:
            path = [row[column] if column < len(row) else "" for column in layout.levels]
            # Empty cells on the left, as merged cells leave them, repeat the row above.
            blank = next((n for n, label in enumerate(path) if label), 0)
            if blank > len(previous):
                raise InputError(f"Row {number + 1} skips a level.")
            previous = path = previous[:blank] + [label for label in path if label]
        if (label := layout.cell(row, "label")) and path[-1:] != [label]:
            path, apart = [*path, label], apart + 1
        if not path:
            raise InputError(f"Row {number + 1} has no term.")
        places[number] = nesting.add_path(path, layout.cell(row, "id"))
    tree = nesting.taxonomy()
    table.label_below_path = 2 * apart > len(body)
    table.said = {n: (p.id, [p.above.id] if p.above else []) for n, p in places.items()}
    return tree


def _describe(concept: Concept, layout: Layout, row: list[str]) -> None:
    for role, column in layout.columns.items():
        name, _, language = role.partition("@")
        if not (cell := layout.cell(row, role)):
            continue
        if name == "language" or (language and column == layout.columns.get("label")):
            concept.language = language or cell
    for role in layout.columns:
        name, _, language = role.partition("@")
        if name in ("label", "definition", "synonyms") and (cell := layout.cell(row, role)):
            own = language in ("", concept.language)
            wording = concept if own else concept.translations.setdefault(language, Wording())
            if name == "synonyms":
                wording.synonyms = list(dict.fromkeys(wording.synonyms + split_list(cell)))
            elif not getattr(wording, name):
                setattr(wording, name, cell)
