"""Brings a graph, perhaps an empty one, into line with a taxonomy."""

import re
from collections import Counter
from urllib.parse import quote

from rdflib import Graph, Literal, URIRef
from rdflib.namespace import OWL, RDF, RDFS, SKOS
from rdflib.term import Node

from raytaxo.errors import InputError
from raytaxo.formats.identifiers import lacks_id, slug
from raytaxo.formats.nesting import unused
from raytaxo.formats.original import Changes
from raytaxo.formats.rdf.reader import literal_of, read_graph
from raytaxo.formats.rdf.vocabulary import CONCEPT_SCHEME, CONCEPTS, Vocabulary
from raytaxo.formats.text import xml_safe
from raytaxo.taxonomy import Concept, Taxonomy

_IRI = re.compile(r'(https?://|urn:)[^\s\x00-\x1f<>"{}|\\^`]+')
_SCHEME = "https://example.org/raytaxo/scheme"


class GraphEditor:
    """After `apply`, `additions` has the new statements; `only_added` says if none was removed."""

    def __init__(self, graph: Graph, vocabulary: Vocabulary, tree: Taxonomy) -> None:
        self.graph, self.vocabulary, self.tree = graph, vocabulary, tree
        self.additions = Graph(namespace_manager=graph.namespace_manager)
        self.only_added = True
        self.fresh = not graph
        self.before = read_graph(graph, vocabulary)
        self.nodes = self.before.nodes
        self.base = tree.metadata.get("base_iri")
        if self.base is not None and not _IRI.fullmatch(str(self.base)):
            raise InputError(f"The base {self.base!r} is not an IRI such as https://example.org/.")
        # New statements follow the file's habits.
        kinds = Counter(graph.objects(None, RDF.type))
        uses = Counter(predicate for _, predicate, _ in graph)
        self.kind = max(vocabulary.types, key=kinds.__getitem__)
        self.label, self.definition, self.synonym = (
            max((p for p in choices if "skos-xl" not in p), key=uses.__getitem__)
            for choices in (vocabulary.labels, vocabulary.definitions[:3], vocabulary.synonyms)
        )
        self.both_ways = self.fresh or uses[SKOS.narrower] > 0 or not uses[SKOS.broader]

    def apply(self) -> None:
        changes = Changes.between(self.before.tree, self.tree)
        self._name(changes.added)
        up, down = self.vocabulary.up, self.vocabulary.down
        for concept in changes.removed:
            self._remove(self.nodes[concept.id], None, None)
            self._remove(None, None, self.nodes[concept.id])
        for concept in changes.reworded:
            self._reword(concept)
        for concept in changes.added:
            self._add(self.nodes[concept.id], RDF.type, self.kind)
            for predicate, text in self._texts(concept):
                self._add(self.nodes[concept.id], predicate, text)
            if concept.metadata.get("obsolete"):
                self._add(self.nodes[concept.id], OWL.deprecated, Literal(True))
        for edge in changes.unlinked:
            self._remove(self.nodes[edge.child], up, self.nodes[edge.parent])
            if down:
                self._remove(self.nodes[edge.parent], down, self.nodes[edge.child])
        for edge in changes.linked:
            self._add(self.nodes[edge.child], up, self.nodes[edge.parent])
            if down and self.both_ways:
                self._add(self.nodes[edge.parent], down, self.nodes[edge.child])
        # A concept that only its links had declared would vanish with the last of them.
        linked = {end for edge in self.tree.edges for end in (edge.child, edge.parent)}
        for id in self.tree.concepts.keys() - linked:
            if set(self.graph.objects(self.nodes[id], RDF.type)).isdisjoint(self.vocabulary.types):
                self._add(self.nodes[id], RDF.type, self.kind)
        if self.vocabulary is CONCEPT_SCHEME:
            self._file_in_schemes(changes)
        elif self.fresh:
            self._declare(OWL.Ontology, RDFS.label)
            for annotation in (self.definition, self.synonym):
                self._add(annotation, RDF.type, OWL.AnnotationProperty)

    def _name(self, added: list[Concept]) -> None:
        """New IRIs go in the namespace of most of the file's concepts."""
        spaces = Counter(re.sub(r"[^#/:]*/?$", "", node) for node in self.nodes.values())
        base = self.base or max(spaces, key=spaces.__getitem__, default=CONCEPTS)
        taken = {str(node) for triple in self.graph for node in triple}
        taken.update(concept.id for concept in added)
        for concept in added:
            if _IRI.fullmatch(concept.id) and (self.fresh or not lacks_id(concept)):
                self.nodes[concept.id] = URIRef(concept.id)
                continue
            if base != CONCEPTS and lacks_id(concept):
                name = slug(concept.label)
            else:  # a segment of dots alone would be resolved away
                name = re.sub(r"\W", lambda m: quote(m[0], "").replace(".", "%2E"), concept.id)
            self.nodes[concept.id] = URIRef(unused(base + name, taken, "-"))

    def _texts(self, concept: Concept) -> list[tuple[URIRef, Literal]]:
        usual = self.tree.metadata.get("language") if self.fresh else self.before.language
        texts = []
        for language, wording in concept.wordings():
            pairs = [(self.label, wording.label), (self.definition, wording.definition)]
            # SKOS forbids a synonym that is also the preferred label.
            pairs += [(self.synonym, text) for text in wording.synonyms if text != wording.label]
            tag = _language_tag(language or usual)
            texts += [(p, Literal(xml_safe(text).strip(), lang=tag)) for p, text in pairs if text]
        return texts

    def _reword(self, concept: Concept) -> None:
        node, words = self.nodes[concept.id], self.vocabulary
        was, now = self._texts(self.before.tree.concepts[concept.id]), self._texts(concept)
        for role, stale in set(was) - set(now):
            kin = next(k for k in (words.labels, words.definitions, words.synonyms) if role in k)
            for predicate, value in list(self.graph.predicate_objects(node)):
                text = literal_of(self.graph, value) if predicate in kin else None
                if text and text.strip() == str(stale) and text.language in (None, stale.language):
                    self._remove(node, predicate, value)
        for predicate, text in set(now) - set(was):
            self._add(node, predicate, text)

    def _file_in_schemes(self, changes: Changes) -> None:
        """A new concept joins its parent's schemes, and a root is a top concept of its own."""
        graph = self.graph
        if self.fresh:
            self._declare(SKOS.ConceptScheme, SKOS.prefLabel)
        every = list(graph.subjects(RDF.type, SKOS.ConceptScheme))
        added = {concept.id for concept in changes.added}
        old_roots = set(self.before.tree.roots)
        moved = {edge.child for edge in changes.linked + changes.unlinked}

        def schemes_of(node: Node) -> list[Node]:
            return [*graph.objects(node, SKOS.inScheme), *graph.objects(node, SKOS.topConceptOf)]

        for visit in self.tree.walk():
            id, node = visit.concept.id, self.nodes[visit.concept.id]
            if id not in added and id not in moved:
                continue
            above = schemes_of(self.nodes[visit.edge.parent]) if visit.edge else []
            schemes = schemes_of(node) or above or (every if len(every) == 1 else [])
            for scheme in schemes:
                if id in added:
                    self._add(node, SKOS.inScheme, scheme)
                if not visit.edge:
                    self._add(node, SKOS.topConceptOf, scheme)
                    self._add(scheme, SKOS.hasTopConcept, node)
                elif id in old_roots:
                    self._remove(node, SKOS.topConceptOf, scheme)
                    self._remove(scheme, SKOS.hasTopConcept, node)
                    self._add(node, SKOS.inScheme, scheme)

    def _declare(self, kind: URIRef, naming: URIRef) -> None:
        node, roots = URIRef(self.base or _SCHEME), self.tree.roots
        root = self.tree.concepts[roots[0]] if roots else Concept("", "")
        title = self.tree.metadata.get("title") or (root.label if len(roots) == 1 else "Taxonomy")
        tag = _language_tag(root.language or self.tree.metadata.get("language"))
        self._add(node, RDF.type, kind)
        self._add(node, naming, Literal(xml_safe(str(title)).strip(), lang=tag))

    def _add(self, subject: Node, predicate: Node, value: Node) -> None:
        if (subject, predicate, value) not in self.graph:
            self.graph.add((subject, predicate, value))
            self.additions.add((subject, predicate, value))

    def _remove(self, subject: Node | None, predicate: Node | None, value: Node | None) -> None:
        if (subject, predicate, value) in self.graph:
            self.graph.remove((subject, predicate, value))
            self.only_added = False


def _language_tag(language: object) -> str | None:
    if not language:
        return None
    tag = str(language).replace("_", "-")
    if not re.fullmatch(r"[A-Za-z]+(-[A-Za-z0-9]+)*", tag):
        raise InputError(f"{language!r} is not a language tag such as en or zh-CN.")
    return tag
