"""Ids for formats that give only labels and their nesting, where a label may be repeated."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from unicodedata import normalize

from raytaxo.errors import InputError, LimitError
from raytaxo.taxonomy import Alternative, Concept, Edge, Taxonomy, Visit

MAX_DEPTH = 500


@dataclass(eq=False, slots=True)
class Place:
    """A label at one place in the hierarchy. Its id is empty until given or settled."""

    label: str
    above: Place | None
    id: str = ""
    definition: str | None = None
    synonyms: list[str] = field(default_factory=list)
    proposed: bool = False

    def path(self) -> list[str]:
        labels, place = [self.label], self.above
        while place:
            labels.append(place.label)
            place = place.above
        return labels[::-1]


class Nesting:
    """Collects places. The same label under two parents is two concepts, unless ids differ."""

    def __init__(self) -> None:
        self.places: list[Place] = []
        self._latest: dict[tuple[Place | None, str], Place] = {}

    def add(self, above: Place | None, label: str, id: str = "") -> Place:
        # Text that has been through a web page or a Mac spells one label in several ways.
        usual = normalize("NFC", label).replace("\xa0", " ")
        place = self._latest.get((above, usual))
        if place is None or (id and place.id not in ("", id)):
            place = self._latest[above, usual] = Place(label, above)
            self.places.append(place)
        place.label = label if label == usual else place.label
        place.id = id or place.id
        return place

    def add_path(self, labels: list[str], id: str = "") -> Place:
        check_depth(len(labels))
        above = None
        for label in labels[:-1]:
            above = self.add(above, label)
        return self.add(above, labels[-1], id)

    def taxonomy(self) -> Taxonomy:
        """A place with no id of its own is known by its label if that is unique, or by its path."""
        uses = Counter(place.label for place in self.places)
        taken = {place.id for place in self.places}
        concepts: dict[str, Concept] = {}
        for place in self.places:
            if not place.id:
                name = place.label if uses[place.label] == 1 else " > ".join(place.path())
                place.id = unused(name, taken)
            concept = concepts.setdefault(place.id, Concept(place.id, place.label))
            concept.definition = concept.definition or place.definition
            concept.synonyms = concept.synonyms or place.synonyms
            if place.proposed:
                concept.metadata["proposed"] = True
        edges = (Edge(place.id, place.above.id) for place in self.places if place.above)
        return Taxonomy(concepts.values(), edges)


def unused(name: str, taken: set[str], joint: str = " ") -> str:
    """`name`, numbered if need be to differ from all in `taken`, which it then joins."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}{joint}{number}"
    taken.add(candidate)
    return candidate


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise LimitError(f"The taxonomy is more than {MAX_DEPTH} levels deep, this format's limit.")


def defined_under(tree: Taxonomy, edge: Edge) -> InputError:
    """Without its genus, a logical definition would say that far more things are the child."""
    child, parent = (tree.concepts[end].label for end in (edge.child, edge.parent))
    return InputError(
        f"The file defines {child!r} as a kind of {parent!r}. Give it another parent in place of "
        "that one, or change its definition in an ontology editor."
    )


def walk_paths(tree: Taxonomy) -> Iterator[tuple[Visit, list[str]]]:
    """Each visit of `tree.walk()` with the labels from its root down to it."""
    path: list[str] = []
    for visit in tree.walk():
        path = [*path[: visit.depth], visit.concept.label]
        check_depth(len(path))
        yield visit, path


def distinct_labels(concepts: list[Concept]) -> dict[str, str]:
    """A name for each id, for formats that would merge two concepts with one label."""
    uses = Counter(concept.label for concept in concepts)
    return {
        c.id: c.label if uses[c.label] == 1 or c.id == c.label else f"{c.label} [{c.id}]"
        for c in concepts
    }


def side_by_side(trees: list[Taxonomy]) -> Taxonomy:
    """One taxonomy of separate trees. An id that an earlier tree has used is numbered."""
    taken: set[str] = set()
    concepts, edges = [], []
    for tree in trees:
        ids = {old: unused(old, taken) for old in tree.concepts}
        concepts += [replace(concept, id=ids[old]) for old, concept in tree.concepts.items()]
        for e in tree.edges:
            others = [
                Alternative(ids.get(a.parent, a.parent), a.confidence) for a in e.alternatives
            ]
            edges.append(replace(e, child=ids[e.child], parent=ids[e.parent], alternatives=others))
    return Taxonomy(concepts, edges)


def ids_are_implied(tree: Taxonomy) -> bool:
    """Whether labels and nesting alone would be read back with the same ids and edges."""
    nesting = Nesting()
    places = [(nesting.add_path(path), visit.concept.id) for visit, path in walk_paths(tree)]
    nesting.taxonomy()
    return all(place.id == concept for place, concept in places)
