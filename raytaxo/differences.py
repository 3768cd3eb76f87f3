"""What was added, removed, renamed and moved between two versions of a taxonomy."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from unicodedata import normalize

from raytaxo.formats.identifiers import lacks_id
from raytaxo.taxonomy import Concept, Taxonomy
from raytaxo.text.terms import fold, spelling_key, words

CHANGES = ("added", "removed", "merged", "renamed", "moved")

_MOST_COMPARED = 50  # of a parent's new children, with each lost one, letter by letter
_ALIKE = 0.85
_TOP = ""  # in place of a parent; no id is empty


@dataclass(frozen=True)
class Change:
    """`concept` is the id in the newer taxonomy, if it is there.

    `before` and `after` are labels: the concept's own if it was renamed, of what it joined if it
    was merged, and otherwise of its parents.
    """

    kind: str
    concept: str
    label: str
    before: list[str]
    after: list[str]


def diff(old: Taxonomy, new: Taxonomy) -> list[Change]:
    """The changes, kind by kind. The two may come from files of different formats."""
    pairing = _Pairing(old, new)
    became, was = pairing.became, pairing.was
    above_old, above_new = _parents(old), _parents(new)
    heirs = {
        spelling_key(synonym): concept
        for concept in new.concepts.values()
        for synonym in concept.synonyms
        if concept.id not in was or synonym not in old.concepts[was[concept.id]].synonyms
    }
    changes = []
    for id, concept in old.concepts.items():
        if id not in became:
            heir = heirs.get(spelling_key(concept.label)) if heirs else None
            kind, after = ("merged", [heir.label]) if heir else ("removed", [])
            changes.append(Change(kind, id, concept.label, _labels(old, above_old[id]), after))
    for id, concept in new.concepts.items():
        after = _labels(new, above_new[id])
        if id not in was:
            changes.append(Change("added", id, concept.label, [], after))
            continue
        earlier = old.concepts[was[id]]
        if _name(earlier) != _name(concept):
            changes.append(Change("renamed", id, concept.label, [earlier.label], [concept.label]))
        if {became.get(parent) for parent in above_old[earlier.id]} != set(above_new[id]):
            before = _labels(old, above_old[earlier.id])
            changes.append(Change("moved", id, concept.label, before, after))
    return sorted(changes, key=lambda change: CHANGES.index(change.kind))


def _parents(tree: Taxonomy) -> dict[str, list[str]]:
    """With the links that were set aside for closing a cycle, since the file has them."""
    parents = tree.parents()
    aside = tree.metadata.get("cycles")
    for entry in aside if isinstance(aside, list) else []:
        match entry:
            case {"child": str(child), "parent": str(parent)} if {child, parent} <= parents.keys():
                parents[child].append(parent)
    return parents


def _labels(tree: Taxonomy, ids: Iterable[str]) -> list[str]:
    return [tree.concepts[id].label for id in ids]


def _name(concept: Concept) -> str:
    return " ".join(normalize("NFC", concept.label).split())


class _Pairing:
    """Which old concept each new one is: by id, by label and place, and last by likeness."""

    def __init__(self, old: Taxonomy, new: Taxonomy) -> None:
        self._old, self._new = old, new
        self._above_old, self._above_new = old.parents(), new.parents()
        self.became: dict[str, str] = {}
        self.was: dict[str, str] = {}
        self._ids_hold = False
        self._by_id()
        self._by_place(_name)
        self._if_unique(lambda concept: [_name(concept)])
        self._by_children()
        self._by_place(_name)
        self._by_place(lambda concept: spelling_key(concept.label))
        self._if_unique(lambda concept: map(spelling_key, [concept.label, *concept.synonyms]))
        self._by_spelling()
        self._by_place(_name)

    def _pair(self, old: str, new: str) -> bool:
        """Where both files keep ids, two different ones are two concepts."""
        ends = self._old.concepts[old], self._new.concepts[new]
        distinct = self._ids_hold and old != new and all(map(_has_id, ends))
        if distinct or old in self.became or new in self.was:
            return False
        self.became[old], self.was[new] = new, old
        return True

    def _lost(self) -> Iterator[Concept]:
        return (c for c in self._old.concepts.values() if c.id not in self.became)

    def _gained(self) -> Iterator[Concept]:
        return (c for c in self._new.concepts.values() if c.id not in self.was)

    def _by_id(self) -> None:
        """Ids that are only row numbers shift, which shows as labels that pass between them."""
        old, new = self._old.concepts, self._new.concepts
        shared = [id for id in new if id in old and (_has_id(old[id]) or _has_id(new[id]))]
        changed = [id for id in shared if _name(old[id]) != _name(new[id])]
        owners = {_name(old[id]) for id in changed}
        passed_on = sum(_name(new[id]) in owners for id in changed)
        if 2 * passed_on <= len(changed) or passed_on < 2:
            for id in shared:
                self._pair(id, id)
            self._ids_hold = 2 * len(shared) > min(len(old), len(new))

    def _by_place(self, key: Callable[[Concept], Hashable]) -> None:
        """Namesakes under the same parent, from the top down."""
        waiting = defaultdict(list)
        for concept in reversed(list(self._lost())):
            for parent in self._above_old[concept.id] or [_TOP]:
                waiting[parent, key(concept)].append(concept.id)
        for id in self._new.top_down():
            above = self._above_new[id]
            for parent in [self.was[p] for p in above if p in self.was] if above else [_TOP]:
                while id not in self.was and (ids := waiting[parent, key(self._new.concepts[id])]):
                    self._pair(ids.pop(), id)

    def _if_unique(self, keys: Callable[[Concept], Iterable[str]]) -> None:
        lost: dict[str, list[str]] = defaultdict(list)
        gained: dict[str, list[str]] = defaultdict(list)
        for index, concepts in (lost, self._lost()), (gained, self._gained()):
            for concept in concepts:
                for key in dict.fromkeys(keys(concept)):
                    index[key].append(concept.id)
        for key, ids in lost.items():
            if len(ids) == len(gained[key]) == 1:
                self._pair(ids[0], gained[key][0])

    def _by_children(self) -> None:
        """A lost and a gained parent are one if each has mostly the other's children."""
        sizes = Counter(edge.parent for edge in self._new.edges)
        below = defaultdict(list)
        for edge in self._old.edges:
            below[edge.parent].append(edge.child)
        for id in reversed(self._old.top_down()):
            now = (self.became[child] for child in below[id] if child in self.became)
            votes = Counter(p for child in now for p in self._above_new[child] if p not in self.was)
            for parent, count in votes.most_common(1):
                if 2 * count > max(len(below[id]), sizes[parent]):
                    self._pair(id, parent)

    def _by_spelling(self) -> None:
        gained: dict[str, dict[str, str]] = defaultdict(dict)
        for concept in self._gained():
            for parent in self._above_new[concept.id] or [_TOP]:
                gained[parent][fold(concept.label)] = concept.id
        for concept in list(self._lost()):
            above = self._above_old[concept.id]
            for parent in [self.became[p] for p in above if p in self.became] if above else [_TOP]:
                if len(near := gained[parent]) <= _MOST_COMPARED:
                    for label in _rewordings(fold(concept.label), near):
                        self._pair(concept.id, near[label])


def _rewordings(label: str, others: Collection[str]) -> list[str]:
    """Those spelt nearly alike, or else the only one that just adds or drops words."""
    if close := get_close_matches(label, others, cutoff=_ALIKE):
        return close
    own = set(words(label))
    nested = [other for other in others if own <= (its := set(words(other))) or its <= own]
    return nested if len(nested) == 1 else []


def _has_id(concept: Concept) -> bool:
    """A format without ids uses the label for one, or the path if the label is repeated."""
    return not lacks_id(concept) and not concept.id.endswith(f" > {concept.label}")
