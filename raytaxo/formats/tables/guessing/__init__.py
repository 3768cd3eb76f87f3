"""Finds what each column is for from its values, with its heading as a hint."""

from raytaxo.formats.tables.columns import MOST
from raytaxo.formats.tables.grid import Rows
from raytaxo.formats.tables.guessing import levels, places, references
from raytaxo.formats.tables.guessing.findings import Findings, fitness_as_label
from raytaxo.formats.tables.layout import NAMING, Layout


def guess_roles(layout: Layout, body: Rows, hidden: set[int], notes: list[str]) -> None:
    """Fill in `layout.roles`, from the plainest signs to the faintest. Doubts go into `notes`."""
    found = Findings(layout, body, hidden, notes)
    references.named_references(found)
    places.paths(found)
    levels.named_levels(found)
    for look in references.unnamed_references, places.codes:
        if not found.linked:
            look(found)
    places.depths(found)
    for look in references.rowless_parents, levels.unnamed_levels:
        if not found.linked:
            look(found)
    _ids(found)
    _labels(found)
    _forget_row_numbers(found)
    if not found.linked or not found.has(*NAMING):
        raise found.unclear("It is not clear which columns hold the terms and the links")
    layout.roles |= {role: [c.index for c in columns] for role, columns in found.roles.items()}
    _note_unused(found)


def _ids(found: Findings) -> None:
    if found.has("id", "level_id"):
        return
    by_place = found.has("path", "level") and not found.has("parent", "children")
    free = [column for column in found.free() if column.full]
    unique = [column for column in free if column.variety == 1 and not found.has("code")]
    if by_place:  # where rows share a place, a unique code is the row's and not the concept's
        telling = [*found.roles.get("path", []), *found.roles.get("level", [])]
        telling += [column for column in free if column.hint == "label"]
        places = {tuple(column.cells.get(row) for column in telling) for row in found.body}
        unique *= len(places) > MOST * len(found.body)
    ids = [c for c in free if c.role == "id" and (c.variety > MOST or not by_place)]
    ids += [column for column in unique if column.hint == "id"]
    ids += [c for c in unique if by_place and c is found.columns[0] and c.coded and not c.hint]
    found.take("id", *ids[:1])


def _labels(found: Findings) -> None:
    if found.has("label"):
        return
    placed = found.has("path", "level")
    labels = [c for c in found.free() if c.hint == "label" and c.cells]
    labels = [column for column in labels if not placed or (column.full and not column.coded)]
    second = [column.heading.casefold() for column in labels[1:2]]
    if second in (["label"], ["name"]) and found.has("parent") and not found.has("id"):
        found.take("id", labels.pop(0))  # "child, label, parent"
    if not labels and not placed:
        # Beside codes, a "description" is the name. Beside ids that are words, it is not.
        coded = any(c.coded for role in ("id", "code", "depth") for c in found.roles.get(role, []))
        described = [c for c in found.columns if c.hint == "definition" and c.full and coded]
        least = MOST if described else MOST / 2
        labels = [c for c in found.names() if c.full and c.variety > least] or described
        if not found.has("id", "code"):
            labels = labels or [
                column for column in found.free() if column.full and not column.hint
            ]
    if labels:
        found.take("label", max(labels, key=fitness_as_label))


def _forget_row_numbers(found: Findings) -> None:
    """In "number, term, hypernym" the number counts edges, and a term may have several."""
    if found.roles.keys() >= {"id", "label", "parent"}:
        id, label, parent = (found.roles[role][0] for role in ("id", "label", "parent"))
        by_name = not parent.coded and not parent.refers_to(id)
        rootless = len(parent.cells) == parent.height and parent.refers_to(label) < 1
        if label.variety < 1 and by_name and rootless:
            del found.roles["id"]


def _note_unused(found: Findings) -> None:
    keys = [*found.roles.get("id", []), *found.roles.get("label", [])]
    for column in found.free():
        named = column.hint in ("parent", "parent_id", "children", "path", "level", "code")
        refers = not column.numeric and column.hint not in ("other", "label", "id")
        if column.hint == "relation" and len(column.values) > 1:
            found.notes.append(f"Column {column} has several relations; all were read as links.")
        elif column.cells and (named or (refers and any(column.refers_to(k) > MOST for k in keys))):
            found.notes.append(
                f"Column {column} looks like structure, but was not used: see --columns."
            )
