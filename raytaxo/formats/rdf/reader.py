"""From statements to a taxonomy."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from rdflib import BNode, Graph, Literal, URIRef
from rdflib.namespace import OWL, RDF
from rdflib.term import Node

from raytaxo.formats.nesting import unused
from raytaxo.formats.rdf.vocabulary import CONCEPTS, PROPOSED, SKOSXL, Vocabulary, local_name
from raytaxo.taxonomy import Concept, Edge, Taxonomy, Wording

type Triple = tuple[Node, Node, Node]


@dataclass
class GraphContents:
    """`nodes` has each concept's IRI, by id; `language` is that of most labels."""

    tree: Taxonomy
    nodes: dict[str, URIRef]
    language: str | None


def links_of(graph: Graph, vocabulary: Vocabulary) -> dict[tuple[Node, Node], list[Triple]]:
    """Each child and parent, with the statements that link them."""
    stated: list[tuple[Node, Node, Triple]] = []
    for link in vocabulary.ups:
        stated += [(c, p, (c, link, p)) for c, p in graph.subject_objects(link)]
    for link in vocabulary.downs:
        stated += [(c, p, (p, link, c)) for p, c in graph.subject_objects(link)]
    if not vocabulary.is_skos:
        same = list(graph.subject_objects(OWL.equivalentClass))
        expressions = [(c, p) for c, p, _ in stated] + same + [(b, a) for a, b in same]
        expressions = [(c, e) for c, e in expressions if isinstance(e, BNode)]
        expressions += [(c, c) for c in graph.subjects(OWL.intersectionOf)]
        for child, expression in expressions:
            stated += [(child, t[2], t) for t in _intersected(graph, expression)]
    links: dict[tuple[Node, Node], list[Triple]] = {}
    for child, parent, triple in stated:
        # A blank node here is a restriction or another class expression, not a concept.
        if isinstance(child, URIRef) and isinstance(parent, URIRef) and child != parent:
            links.setdefault((child, parent), []).append(triple)
    return links


def _intersected(graph: Graph, expression: Node) -> Iterator[Triple]:
    """The members of an intersection, and of those inside it, as their rdf:first statements."""
    cells, seen = list(graph.objects(expression, OWL.intersectionOf)), set()
    while cells:
        if (cell := cells.pop()) not in seen:
            seen.add(cell)
            cells += graph.objects(cell, RDF.rest)
            for member in graph.objects(cell, RDF.first):
                yield cell, RDF.first, member
                if isinstance(member, BNode):
                    cells += graph.objects(member, OWL.intersectionOf)


def read_graph(graph: Graph, vocabulary: Vocabulary) -> GraphContents:
    links = links_of(graph, vocabulary)
    found = {node for kind in vocabulary.types for node in graph.subjects(RDF.type, kind)}
    found.update(node for link in links for node in link)
    wordings = {n: _wordings(graph, n, vocabulary) for n in found if isinstance(n, URIRef)}
    tags = [{tag for tag, w in by.items() if w.label} for by in wordings.values()]
    uses = Counter(tag for each in tags for tag in each)
    spoken = Counter(language for each in tags for language in set(map(without_region, each)))

    def preference(tag: str) -> tuple[bool, int, str, int, str]:
        """The main language is English if half of the concepts have it, or else the commonest."""
        language = without_region(tag)
        english = language == "en" and 2 * spoken[language] >= len(found)
        return not english, -spoken[language], language, -uses[tag], tag

    order = sorted(uses, key=preference)
    taken: set[str] = set()
    concepts = {
        node: _concept(unused(_id(node), taken), node, wordings[node], order)
        for node in sorted(wordings, key=str)
    }
    for flag, saying in ("obsolete", (OWL.deprecated, Literal(True))), ("proposed", PROPOSED):
        for subject, value in graph.subject_objects(saying[0]):
            if isinstance(subject, URIRef) and subject in concepts and _says(value, saying[1]):
                concepts[subject].metadata[flag] = True
    # Statements have no order, so the labels give one.
    ranked = sorted(concepts, key=lambda node: concepts[node].label.casefold())
    rank: dict[Node, int] = {node: place for place, node in enumerate(ranked)}
    ids = [concepts[node].id for node in ranked]
    edges = (Edge(ids[c], ids[p]) for c, p in sorted((rank[c], rank[p]) for c, p in links))
    tree = Taxonomy((concepts[node] for node in ranked), edges)
    return GraphContents(tree, dict(zip(ids, ranked, strict=True)), next(iter(order), None) or None)


def _says(value: Node, expected: Literal) -> bool:
    return isinstance(value, Literal) and expected.value in (value.value, str(value) == "true")


def without_region(tag: str | None) -> str:
    return (tag or "").partition("-")[0].lower()


def _id(node: URIRef) -> str:
    return unquote(node.removeprefix(CONCEPTS)) if str(node).startswith(CONCEPTS) else str(node)


def _concept(id: str, node: URIRef, wordings: dict[str, Wording], order: list[str]) -> Concept:
    language = next((tag for tag in order if tag in wordings and wordings[tag].label), "")
    own = wordings.pop(language, Wording())
    # Text with no tag, or for another region, belongs to the label that there is, and the reverse.
    near = [t for t, w in wordings.items() if not w.label and language.startswith(f"{t}-")]
    near += [t for t, w in wordings.items() if not w.label and t.startswith(f"{language}-")]
    joined = [own, *(wordings.pop(tag, Wording()) for tag in ("", *near))]
    definitions = (w.definition for w in (*joined, *(() if language else wordings.values())))
    return Concept(
        id,
        own.label or unquote(local_name(node)) or id,
        next(filter(None, definitions), None),
        list(dict.fromkeys(synonym for wording in joined for synonym in wording.synonyms)),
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

    for wording, text in list(texts(vocabulary.labels)) or texts(vocabulary.other_labels):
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
