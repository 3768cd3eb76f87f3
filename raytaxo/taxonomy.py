"""The taxonomy data type: a directed acyclic graph of concepts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass, field, fields
from functools import cache
from itertools import islice
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

import networkx as nx

from raytaxo.errors import InputError
from raytaxo.text.terms import fold

if TYPE_CHECKING:
    from pydantic import TypeAdapter

FORMAT_VERSION = 1
DOUBTFUL_BELOW = 0.5  # such an edge is more likely wrong than right

cycles_allowed = ContextVar("cycles_allowed", default=False)


@contextmanager
def allowing_cycles(allowed: bool = True) -> Iterator[None]:
    """Within the block a taxonomy may have cycles, so that any reader can open a faulty file."""
    with cycles_allowed.set(allowed):
        yield


@dataclass(slots=True)
class Wording:
    """What a concept is called, and how it is defined, in one language."""

    label: str | None = None
    definition: str | None = None
    synonyms: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Concept:
    """A node. In a built tree, both `id` and `label` are the term as it was given.

    `language` tags the label, definition and synonyms; other languages are in `translations`.
    """

    id: str
    label: str
    definition: str | None = None
    synonyms: list[str] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    language: str | None = None
    translations: dict[str, Wording] = field(default_factory=dict)

    def wordings(self) -> list[tuple[str | None, Wording]]:
        """Each language with its wording, the concept's own first."""
        own = Wording(self.label, self.definition, self.synonyms)
        return [(self.language, own), *self.translations.items()]

    def label_in(self, language: str) -> str:
        """The label in `language` or a regional form of it, or else the concept's own."""
        for tag, wording in self.wordings():
            if wording.label and tag and language in (tag, tag.partition("-")[0]):
                return wording.label
        return self.label


@dataclass(slots=True)
class Alternative:
    """Another parent that the policy considered."""

    parent: str
    confidence: float


@dataclass(slots=True)
class Edge:
    """`child` is a kind of `parent`; both are concept ids. Predicted edges have a confidence."""

    child: str
    parent: str
    confidence: float | None = None
    evidence: list[dict[str, Any]] = field(default_factory=list)
    alternatives: list[Alternative] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)


@dataclass(kw_only=True)
class Document:
    """A taxonomy as JSON: the one shape of files and HTTP replies."""

    format_version: int = FORMAT_VERSION
    concepts: list[Concept] = field(default_factory=list)
    edges: list[Edge]
    metadata: dict[str, Any] = field(default_factory=dict)


class Visit(NamedTuple):
    """A line of an outline. `edge` leads up from it; `again` is true under a further parent."""

    concept: Concept
    edge: Edge | None
    depth: int
    last: bool
    again: bool


@dataclass
class Reading:
    """How a file was understood, and what its owner should check."""

    how: str = ""
    notes: list[str] = field(default_factory=list)


class Taxonomy:
    """Concepts and is-a edges, with any number of roots and parents and no cycle."""

    def __init__(
        self,
        concepts: Iterable[Concept] = (),
        edges: Iterable[Edge] = (),
        metadata: dict[str, Any] | None = None,
    ) -> None:
        """An id that only the edges name becomes a concept with that id as its label."""
        self.concepts: dict[str, Concept] = {}
        for concept in concepts:
            if self.concepts.setdefault(concept.id, concept) != concept:
                raise InputError(f"Two different concepts have the id {concept.id!r}.")
        distinct: dict[tuple[str, str], Edge] = {}
        for edge in edges:
            distinct.setdefault((edge.parent, edge.child), edge)
            for end in (edge.parent, edge.child):
                if end not in self.concepts:
                    self.concepts[end] = Concept(end, end)
        self.edges = list(distinct.values())
        self.metadata = metadata or {}
        self.reading = Reading()
        if not cycles_allowed.get():
            self._refuse_cycles()

    def set_cycles_aside(self) -> None:
        """Move each edge that leads back to an ancestor into `metadata["cycles"]`."""
        below: dict[str | None, list[str]] = {}
        for edge in self.edges:
            below.setdefault(edge.parent, []).append(edge.child)
        # A cycle that takes in the top is entered at the concept with the most children.
        below[None] = [*self.roots, *sorted(filter(None, below), key=lambda p: -len(below[p]))]
        closing: dict[tuple[str, str], list[str]] = {}
        seen: set[str] = set()
        trail: dict[str, None] = {}
        stack = [iter(below[None])]
        while stack:
            if (child := next(stack[-1], None)) is None:
                stack.pop()
                if trail:
                    trail.popitem()
            elif child in trail:
                path = list(trail)
                closing[child, path[-1]] = path[path.index(child) :]
            elif child not in seen:
                seen.add(child)
                trail[child] = None
                stack.append(iter(below.get(child, [])))
        if closing:
            self.edges = [edge for edge in self.edges if (edge.child, edge.parent) not in closing]
            self.metadata["cycles"] = [
                {"child": child, "parent": parent, "cycle": cycle}
                for (child, parent), cycle in closing.items()
            ]

    def _refuse_cycles(self) -> None:
        graph = nx.DiGraph()
        graph.add_edges_from((edge.parent, edge.child) for edge in self.edges)
        if nx.is_directed_acyclic_graph(graph):
            return
        knots = (
            knot
            for knot in nx.strongly_connected_components(graph)
            if len(knot) > 1 or graph.has_edge(*knot, *knot)
        )
        cycles = []
        for knot in islice(knots, 10):
            steps = nx.find_cycle(graph.subgraph(knot), min(knot))
            labels = [self.concepts[parent].label for parent, _ in steps]
            cycles.append(" > ".join(map(repr, [*labels, labels[0]])))
        raise InputError(
            f"The taxonomy has a cycle: {'; and another: '.join(cycles)}. "
            "Remove one of the links, since no term can be its own ancestor."
        )

    def __len__(self) -> int:
        return len(self.concepts)

    def __repr__(self) -> str:
        return f"<Taxonomy of {len(self)} concepts and {len(self.edges)} edges>"

    @property
    def roots(self) -> list[str]:
        children = {edge.child for edge in self.edges}
        return [concept for concept in self.concepts if concept not in children]

    def parents(self) -> dict[str, list[str]]:
        """Every concept's parents, by id."""
        parents: dict[str, list[str]] = {concept: [] for concept in self.concepts}
        for edge in self.edges:
            parents[edge.child].append(edge.parent)
        return parents

    def top_down(self) -> list[str]:
        """Every id, each after those of all its parents."""
        below: dict[str, list[str]] = {}
        waiting = Counter(edge.child for edge in self.edges)
        for edge in self.edges:
            below.setdefault(edge.parent, []).append(edge.child)
        order = self.roots
        for parent in order:
            for child in below.get(parent, []):
                waiting[child] -= 1
                if not waiting[child]:
                    order.append(child)
        return order

    def walk(self) -> Iterator[Visit]:
        """Each root and each edge once, depth first. Children follow a concept's first visit."""
        below: dict[str, list[Edge]] = {}
        for edge in self.edges:
            below.setdefault(edge.parent, []).append(edge)
        seen = set()
        stack: list[tuple[str, Edge | None, int, bool]]
        stack = [(root, None, 0, not n) for n, root in enumerate(reversed(self.roots))]
        while stack:
            concept, above, depth, last = stack.pop()
            yield Visit(self.concepts[concept], above, depth, last, concept in seen)
            if concept not in seen:
                seen.add(concept)
                edges = reversed(below.get(concept, []))
                stack.extend((e.child, e, depth + 1, not n) for n, e in enumerate(edges))

    def copy(self) -> Taxonomy:
        """A taxonomy that can be changed without changing this one."""
        twin = Taxonomy(metadata=deepcopy(self.metadata))
        twin.concepts = {key: Concept(**_copied(value)) for key, value in self.concepts.items()}
        twin.edges = [Edge(**_copied(edge)) for edge in self.edges]
        return twin

    def to_dict(self) -> dict[str, Any]:
        """The JSON shape. Empty fields are left out, except those that every edge has."""
        document = Document(
            concepts=list(self.concepts.values()), edges=self.edges, metadata=self.metadata
        )
        data = _adapter().dump_python(document, warnings=False)
        data["concepts"] = [_filled(item, ("id", "label")) for item in data["concepts"]]
        always = ("child", "parent", "confidence", "evidence", "alternatives")
        data["edges"] = [_filled(item, always) for item in data["edges"]]
        return data

    @classmethod
    def from_dict(cls, data: Any) -> Taxonomy:
        """The inverse of `to_dict`. Only "edges" is required; unknown keys join the metadata."""
        from pydantic import ValidationError

        if not isinstance(data, Mapping) or "edges" not in data:
            raise InputError('A taxonomy in JSON is {"edges": [{"child": ..., "parent": ...}]}.')
        version = data.get("format_version")
        if isinstance(version, int | float) and version > FORMAT_VERSION:
            raise InputError(
                f"The taxonomy has format version {version}, and this raytaxo reads up to "
                f"{FORMAT_VERSION}. Upgrade raytaxo."
            )
        data = _known(data, Document)
        for key, kind in (("concepts", Concept), ("edges", Edge)):
            if isinstance(data.get(key), list):
                data[key] = [_known(item, kind) for item in data[key]]
        try:
            document = _adapter().validate_python(data)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))
            raise InputError(f"The taxonomy is not valid at {where}: {fault['msg']}.") from None
        tree = cls(document.concepts, document.edges, document.metadata)
        if not all(c.id.strip() and c.label.strip() for c in tree.concepts.values()):
            raise InputError("The taxonomy has a concept with an empty id or label.")
        _refuse_misspelt_ids({concept.id for concept in document.concepts}, tree.concepts)
        return tree

    def to_networkx(self) -> nx.DiGraph:
        """A graph from parent to child, whose nodes are ids. All other fields are attributes."""
        data = self.to_dict()
        graph = nx.DiGraph()
        graph.graph.update(data["metadata"])
        graph.add_nodes_from((item.pop("id"), item) for item in data["concepts"])
        graph.add_edges_from((e.pop("parent"), e.pop("child"), e) for e in data["edges"])
        return graph

    @classmethod
    def from_networkx(cls, graph: nx.DiGraph) -> Taxonomy:
        """The inverse of `to_networkx`. Unknown attributes join the metadata."""
        if not graph.is_directed():
            raise InputError("The graph must be directed, with edges from parent to child.")
        concepts = [{**data, "id": str(node)} for node, data in graph.nodes(data=True)]
        edges = [{**d, "parent": str(p), "child": str(c)} for p, c, d in graph.edges(data=True)]
        return cls.from_dict({"concepts": concepts, "edges": edges, "metadata": graph.graph})

    def write(self, path: str | PathLike[str], *, format: str | None = None) -> None:
        """Write the taxonomy in `format`, or in the one that the file's extension names."""
        from raytaxo.formats import write_taxonomy

        write_taxonomy(self, path, format=format)


@cache
def _adapter() -> TypeAdapter[Document]:
    from pydantic import ConfigDict, TypeAdapter, with_config

    config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)
    return TypeAdapter(with_config(config)(Document))


@cache
def _names(kind: type) -> frozenset[str]:
    return frozenset(member.name for member in fields(kind))


def _copied(record: Concept | Edge) -> dict[str, Any]:
    values = {name: getattr(record, name) for name in record.__slots__}
    for name, value in values.items():
        if isinstance(value, list | dict):
            values[name] = deepcopy(value) if value else type(value)()
    return values


def _filled(item: dict[str, Any], always: tuple[str, ...]) -> dict[str, Any]:
    return {key: value for key, value in item.items() if value or key in always}


def _known(item: Any, kind: type) -> Any:
    """`item` without nulls, and with the keys that `kind` lacks moved into its metadata."""
    if not isinstance(item, Mapping):
        return item
    names = _names(kind)
    known = {key: value for key, value in item.items() if key in names and value is not None}
    others = {key: value for key, value in item.items() if key not in names}
    if others and isinstance(known.setdefault("metadata", {}), Mapping):
        known["metadata"] = {**known["metadata"], **others}
    if kind is Concept and "id" in known:
        known.setdefault("label", known["id"])
    return known


def _refuse_misspelt_ids(listed: set[str], named: Iterable[str]) -> None:
    """An edge may name a concept that is not listed, but "Tea " is likelier a slip for "tea"."""

    def loosely(text: str) -> str:
        return fold(text).rstrip(".")

    if unlisted := [each for each in named if each not in listed]:
        spellings = {loosely(each): each for each in listed}
        for each in unlisted:
            if meant := spellings.get(loosely(each)):
                raise InputError(f"An edge names {each!r}, but that concept's id is {meant!r}.")
