"""From statements to a taxonomy."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from rdflib import Graph, Literal, URIRef
from rdflib.namespace import OWL, RDF
from rdflib.term import Node

from raytaxo.formats.nesting import unused
from raytaxo.formats.rdf.vocabulary import CONCEPTS, SKOSXL, Vocabulary
from raytaxo.taxonomy import Concept, Edge, Taxonomy, Wording


@dataclass
class Reading:
    """`nodes` has each concept's IRI, by id; `language` is that of most labels."""

    tree: Taxonomy
    nodes: dict[str, URIRef]
    language: str | None


def read_graph(graph: Graph, vocabulary: Vocabulary) -> Reading:
    links = list(graph.subject_objects(vocabulary.up))
    if vocabulary.down:
        links += [(child, parent) for parent, child in graph.subject_objects(vocabulary.down)]
    # A blank node here is a restriction or another class expression, not a concept.
    links = [(c, p) for c, p in links if isinstance(c, URIRef) and isinstance(p, URIRef) and c != p]
    found = {node for kind in vocabulary.types for node in graph.subjects(RDF.type, kind)}
    found.update(node for link in links for node in link)
    wordings = {n: _wordings(graph, n, vocabulary) for n in found if isinstance(n, URIRef)}
    uses = Counter(tag for by in wordings.values() for tag, w in by.items() if w.label)
    # The main language is English if half of the concepts have it, or else the commonest.
    order = sorted(uses, key=lambda t: (t != "en" or 2 * uses[t] < len(found), -uses[t], t))
    taken: set[str] = set()
    concepts = {
        node: _concept(unused(_id(node), taken), node, wordings[node], order)
        for node in sorted(wordings, key=str)
    }
    for node in graph.subjects(OWL.deprecated, Literal(True)):
        if isinstance(node, URIRef) and node in concepts:
            concepts[node].metadata["obsolete"] = True
    # Statements have no order, so the labels give one.
    ranked = sorted(concepts, key=lambda node: concepts[node].label.casefold())
    rank: dict[Node, int] = {node: place for place, node in enumerate(ranked)}
    ids = [concepts[node].id for node in ranked]
    edges = (Edge(ids[c], ids[p]) for c, p in sorted((rank[c], rank[p]) for c, p in links))
    tree = Taxonomy((concepts[node] for node in ranked), edges)
    return Reading(tree, dict(zip(ids, ranked, strict=True)), next(iter(order), None) or None)


def _id(node: URIRef) -> str:
    return unquote(node.removeprefix(CONCEPTS)) if str(node).startswith(CONCEPTS) else str(node)


def _concept(id: str, node: URIRef, wordings: dict[str, Wording], order: list[str]) -> Concept:
    language = next((tag for tag in order if tag in wordings and wordings[tag].label), "")
    own = wordings.pop(language, Wording())
    # Text with no tag is taken to be in the label's language, and the reverse.
    other = wordings.pop("", Wording())
    definitions = (w.definition for w in (own, other, *(() if language else wordings.values())))
    return Concept(
        id,
        own.label or unquote(re.split(r"[#/:]", node.rstrip("#/"))[-1]) or id,
        next(filter(None, definitions), None),
        own.synonyms + other.synonyms,
        language=language or None,
        translations=dict(sorted(wordings.items())),
    )


def _wordings(graph: Graph, node: URIRef, vocabulary: Vocabulary) -> dict[str, Wording]:
    said: dict[Node, list[Node]] = {}
    for predicate, value in graph.predicate_objects(node):
        said.setdefault(predicate, []).append(value)
    wordings: dict[str, Wording] = {}

    def texts(predicates: tuple[URIRef, ...]) -> Iterator[tuple[Wording, str]]:
        for predicate in predicates:
            values = (literal_of(graph, value) for value in said.get(predicate, []))
            for value in sorted((v for v in values if v is not None and v.strip()), key=str):
                yield wordings.setdefault(value.language or "", Wording()), value.strip()

    for wording, text in texts(vocabulary.labels):
        wording.label = wording.label or text
    for wording, text in texts(vocabulary.definitions):
        wording.definition = wording.definition or text
    for wording, text in texts(vocabulary.synonyms):
        wording.synonyms += [text] * (text not in wording.synonyms)
    return wordings


def literal_of(graph: Graph, value: Node) -> Literal | None:
    """The text itself, or that of a SKOS-XL label or a documented note."""
    if isinstance(value, Literal):
        return value
    inner = (o for p in (SKOSXL.literalForm, RDF.value) for o in graph.objects(value, p))
    return next((text for text in inner if isinstance(text, Literal)), None)
