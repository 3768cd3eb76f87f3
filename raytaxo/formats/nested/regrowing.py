"""A nested document made again for a changed taxonomy. Each concept keeps its form and fields."""

from collections import Counter
from typing import Any

from raytaxo.errors import InputError
from raytaxo.formats.identifiers import mint_ids
from raytaxo.formats.nested import keys
from raytaxo.formats.nested.branches import Branch, Branches, is_sentence
from raytaxo.formats.nesting import check_depth, ids_are_implied
from raytaxo.formats.original import Changes
from raytaxo.taxonomy import Concept, Taxonomy


class Regrowth:
    """`names` has the key for each role, to use where the file shows none of its own."""

    def __init__(self, old: Branches, tree: Taxonomy, names: dict[str, str]) -> None:
        if old.is_mixed:
            raise InputError(
                "The file links its records both by nesting and by ids, and raytaxo cannot keep "
                "that shape. Write another format, or use `raytaxo convert --fresh`."
            )
        self.old, self.tree = old, tree
        self.first = {branch.place.id: branch for branch in reversed(old.all)}
        self.children: dict[str | None, list[str]] = {None: tree.roots}
        for edge in tree.edges:
            self.children.setdefault(edge.parent, []).append(edge.child)
        self.shared = {id for id, parents in tree.parents().items() if len(parents) > 1}
        self.old_parents = {edge.parent for edge in old.tree.edges}
        self.done: set[str] = set()
        records = [branch.record for branch in old.all if branch.record]
        used = Counter(key for record in records for key in record)
        own = {keys.meaning(key) or "": key for key, _ in reversed(used.most_common())}
        for branch in reversed(old.all):
            own |= {"label": branch.label_key} if branch.label_key else {}
            own |= {"children": branch.children_key} if branch.children_key else {}
        self.names = names | own
        self.with_ids = "id" in own or (not old.all and not ids_are_implied(tree))
        self.numbers = any(isinstance(record.get(self.names["id"]), int) for record in records)
        self.ids = mint_ids(old.tree, Changes.between(old.tree, tree).added)
        self.in_maps = sum(isinstance(b.below, dict) for b in old.all) > sum(
            isinstance(b.below, list) for b in old.all
        )

    def body(self) -> Any:
        model = self.old.all[0] if self.old.all else None
        if isinstance(self.old.body, dict) and model and model.key is None:  # one root, no list
            body = self._container(None, [], model, 1)
            return body[0] if len(body) == 1 else body
        return self._container(None, self.old.body, model, 1)

    def _container(self, parent: str | None, was: Any, model: Branch | None, depth: int) -> Any:
        """The children of `parent`. A new one takes the form of a sibling, or of `model`."""
        check_depth(depth)
        ids = self.children.get(parent, [])
        model = next((self.first[id] for id in ids if id in self.first), model)
        members = [self._member(id, parent, self.first.get(id), model, depth) for id in ids]
        if (isinstance(was, dict) and not keys.is_record(was)) or (
            not isinstance(was, list) and self.in_maps
        ):
            labels = (self.tree.concepts[id].label for id in ids)
            return {
                label if key is None else key: value
                for label, (key, value) in zip(labels, members, strict=True)
            }
        return [v if k is None else k if v in (None, {}, []) else {k: v} for k, v in members]

    def _member(
        self, id: str, parent: str | None, own: Branch | None, model: Branch | None, depth: int
    ) -> tuple[Any, Any]:
        concept, form = self.tree.concepts[id], own or model
        before = self.old.tree.concepts[id] if own else Concept("", "")
        branching = id in self.children and id not in self.done
        self.done.add(id)
        below = own.below if own else None
        if branching:
            below = self._container(id, below, form, depth + 1)
        elif id in self.children or id in self.old_parents:
            below = type(below)() if isinstance(below, list | dict) else None
        key = own.key if own and before.label == concept.label else concept.label
        extras = concept.synonyms or concept.metadata.get("proposed") or id in self.shared
        legible = concept.definition == before.definition or is_sentence(concept.definition or ".")
        as_gloss = self.old.glosses and legible and not branching
        in_records = not self.old.all or self.old.all[0].key is None
        needs_record = extras or (concept.definition and not as_gloss) or (branching and in_records)
        if form and not form.record and not needs_record:
            gloss = as_gloss and (concept.definition or before.definition)
            return key, concept.definition if gloss else below
        record = dict(own.record or {}) if own else {}
        if not own or not own.record:
            before = Concept("", "")
        if in_records if not (form and form.record) else form.key is None:
            key = None
        elif form and form.label_key:  # the key is the id
            key = own.key if own else self.ids.get(id, id)
        if (self.with_ids and not record) or id in self.shared:
            record.setdefault(self.names["id"], self._id(id))
        if key is None or (form and form.label_key):
            self._put(record, own and own.label_key, "label", before.label, concept.label)
        for role in "definition", "synonyms":
            held = keys.key_for(record, role)
            self._put(record, held, role, getattr(before, role), getattr(concept, role))
        flags = (bool(each.metadata.get("proposed")) for each in (before, concept))
        self._put(record, keys.key_for(record, "proposed"), "proposed", *flags)
        self._follow_parent(record, own, parent)
        holding = (own and own.children_key) or self.names["children"]
        if branching or (own and own.children_key):
            record[holding] = below
        elif not own and (form.below == [] if form else not self.tree.edges):
            record[holding] = []
        return key, record or None

    def _put(self, record: dict[str, Any], key: Any, role: str, was: Any, now: Any) -> None:
        key = key or self.names[role]
        if was == now:
            return
        if not now:
            record.pop(key, None)
        elif language := keys.language_of(record.get(key)):
            record[key] = {**record[key], language: now}
        else:
            record[key] = now

    def _follow_parent(
        self, record: dict[str, Any], own: Branch | None, parent: str | None
    ) -> None:
        """A record may name its parent as well as lie inside it."""
        if own and parent == (own.place.above and own.place.above.id):
            return
        for role in ("parent_id", "parent"):
            if key := self.names.get(role):
                by_id = role == "parent_id" or self.with_ids
                name = parent and (self._id(parent) if by_id else self.tree.concepts[parent].label)
                record[key] = name

    def _id(self, id: str) -> str | int:
        id = self.ids.get(id, id)
        return int(id) if self.numbers and id.isdecimal() else id
