"""Brings a graph, perhaps an empty one, into line with a taxonomy."""

import re
from collections import Counter
from urllib.parse import quote

import networkx as nx
from rdflib import Literal, URIRef
from rdflib.namespace import OWL, RDF, RDFS, SKOS
from rdflib.term import Node

from raytaxo.errors import InputError
from raytaxo.formats.identifiers import lacks_id, slug
from raytaxo.formats.nesting import defined_under, unused
from raytaxo.formats.original import Changes
from raytaxo.formats.rdf.edits import Edits
from raytaxo.formats.rdf.reader import links_of, literal_of, read_graph, without_region
from raytaxo.formats.rdf.vocabulary import CONCEPTS, PROPOSED, SCHEME, Vocabulary
from raytaxo.formats.text import xml_safe
from raytaxo.taxonomy import Concept, Taxonomy

_IRI = re.compile(r'(https?://|urn:)[^\s\x00-\x1f<>"{}|\\^`]+')


class GraphEditor:
    """Makes, in `edits`, the fewest changes that turn its graph into `tree`."""

    def __init__(self, edits: Edits, vocabulary: Vocabulary, tree: Taxonomy) -> None:
        self.edits, self.graph, self.vocabulary, self.tree = edits, edits.graph, vocabulary, tree
        self.fresh = not self.graph
        self.before = read_graph(self.graph, vocabulary)
        self.nodes = self.before.nodes
        self.base = tree.metadata.get("base_iri")
        if self.base is not None and not _IRI.fullmatch(str(self.base)):
            raise InputError(f"The base {self.base!r} is not an IRI such as https://example.org/.")
        # New statements follow the habits of the file's concepts.
        kinds = Counter(self.graph.objects(None, RDF.type))
        self.uses = Counter(p for node in self.nodes.values() for p in self.graph.predicates(node))
        self.kind = max(vocabulary.types, key=kinds.__getitem__)
        labels = vocabulary.labels
        labels += () if any(self.uses[p] for p in labels) else vocabulary.other_labels
        definitions = tuple(p for p in vocabulary.definitions if p != SKOS.scopeNote)
        self.label, self.definition, self.synonym = (
            max((p for p in choices if "skos-xl" not in p), key=self.uses.__getitem__)
            for choices in (labels, definitions, vocabulary.synonyms)
        )

    def apply(self) -> None:
        changes = Changes.between(self.before.tree, self.tree)
        self._name(changes.added)
        add = self.edits.add
        for concept in changes.reworded:
            self._reword(concept)
        for concept in changes.added:
            add(self.nodes[concept.id], RDF.type, self.kind)
            for predicate, text in self._texts(concept):
                add(self.nodes[concept.id], predicate, text)
            if concept.metadata.get("obsolete"):
                add(self.nodes[concept.id], OWL.deprecated, Literal(True))
        for id, concept in self.tree.concepts.items():
            change = add if concept.metadata.get("proposed") else self.edits.remove
            change(self.nodes[id], *PROPOSED)
        self._relink(changes)
        # A concept that only its links had declared would vanish with the last of them.
        linked = {end for edge in self.tree.edges for end in (edge.child, edge.parent)}
        for id in sorted(self.tree.concepts.keys() - linked):
            if set(self.graph.objects(self.nodes[id], RDF.type)).isdisjoint(self.vocabulary.types):
                add(self.nodes[id], RDF.type, self.kind)
        if self.vocabulary.is_skos:
            self._file_in_schemes(changes)
            self._follow_ancestors(changes)
        elif self.fresh:
            self._declare(OWL.Ontology, RDFS.label)
            notes = [PROPOSED[0]] if (None, *PROPOSED) in self.graph else []
            for annotation in (self.definition, self.synonym, *notes):
                add(annotation, RDF.type, OWL.AnnotationProperty)

    def _relink(self, changes: Changes) -> None:
        """A moved concept is linked to its new parent in the way that it was to the old."""
        nodes, stated = self.nodes, links_of(self.graph, self.vocabulary)
        gone = {concept.id for concept in changes.removed}
        gained: dict[str, list[Node]] = {}
        for edge in changes.linked:
            gained.setdefault(edge.child, []).append(nodes[edge.parent])
        for edge in changes.unlinked:
            old = nodes[edge.parent]
            new = gained[edge.child].pop(0) if gained.get(edge.child) else None
            for subject, link, value in stated[nodes[edge.child], old]:
                if new is None and link == RDF.first:
                    if gone.isdisjoint((edge.child, edge.parent)):
                        raise defined_under(self.before.tree, edge)
                    continue
                self.edits.remove(subject, link, value)
                if new is not None and subject != old:
                    self.edits.add(subject, link, new)
                elif new is not None and self._lists_children(new):
                    self.edits.add(new, link, value)
        for concept in changes.removed:
            self.edits.erase(nodes[concept.id])
        stated = links_of(self.graph, self.vocabulary)
        ups, downs = self.vocabulary.ups, self.vocabulary.downs
        up = max(ups, key=self.uses.__getitem__)
        down = max(downs, key=self.uses.__getitem__, default=None)
        new_links = {(edge.child, edge.parent) for edge in changes.linked}
        for edge in self.tree.edges:
            child, parent = nodes[edge.child], nodes[edge.parent]
            links = {link for _, link, _ in stated.get((child, parent), [])}
            if links and (edge.child, edge.parent) not in new_links:
                continue
            if down and links.isdisjoint(downs) and self._lists_children(parent):
                self.edits.add(parent, down, child)
            if links <= set(downs) and (self.uses[up] or not down or not self.uses[down]):
                self.edits.add(child, up, parent)

    def _lists_children(self, parent: Node) -> bool:
        downs = self.vocabulary.downs
        count = len(self.before.tree.edges)
        mostly = not count or 2 * sum(self.uses[link] for link in downs) > count
        return mostly or any((parent, link, None) in self.graph for link in downs)

    def _follow_ancestors(self, changes: Changes) -> None:
        """Where a file spells out a concept's ancestors or descendants, they stay true."""
        for link, upward in (SKOS.broaderTransitive, True), (SKOS.narrowerTransitive, False):
            if not self.uses[link] or not (changes.linked or changes.unlinked):
                continue
            was, now = (_graph_of(tree, upward) for tree in (self.before.tree, self.tree))
            listing = {id for id in was if (self.nodes[id], link, None) in self.graph}
            usual = 2 * len(listing) > sum(degree > 0 for _, degree in was.out_degree)
            for id in now:
                old = nx.descendants(was, id) if id in was else set()
                if id in listing or (usual and not old):
                    new = nx.descendants(now, id)
                    for other in sorted(old - new):
                        self.edits.remove(self.nodes[id], link, self.nodes[other])
                    for other in sorted(new - old):
                        self.edits.add(self.nodes[id], link, self.nodes[other])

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
        """A label or definition changes where it stands, in each property that repeats it."""
        node, words = self.nodes[concept.id], self.vocabulary
        was, now = self._texts(self.before.tree.concepts[concept.id]), self._texts(concept)
        new = [pair for pair in now if pair not in was]
        kin = {
            self.label: words.labels + words.other_labels,
            self.definition: words.definitions,
            self.synonym: words.synonyms,
        }
        placed = set()
        for role, stale in (pair for pair in was if pair not in now):
            heirs = (
                t for r, t in new if r == role != self.synonym and t.language == stale.language
            )
            heir = next(heirs, None)
            for predicate, value in list(self.graph.predicate_objects(node)):
                text = literal_of(self.graph, value) if predicate in kin[role] else None
                if text is None or text.strip() != str(stale) or not _same_language(text, stale):
                    continue
                if heir is None:
                    self.edits.remove(node, predicate, value)
                    continue
                holder = (node, predicate) if value is text else self._holder(value, text)
                spelt = Literal(str(heir), lang=text.language, datatype=text.datatype)
                self.edits.replace(*holder, text, spelt)
                placed.add((role, heir))
        for predicate, text in new:
            if (predicate, text) not in placed:
                self.edits.add(node, predicate, text)

    def _holder(self, label: Node, text: Literal) -> tuple[Node, Node]:
        return label, next(self.graph.predicates(label, text))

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
                    self.edits.add(node, SKOS.inScheme, scheme)
                if not visit.edge:
                    self.edits.add(node, SKOS.topConceptOf, scheme)
                    self.edits.add(scheme, SKOS.hasTopConcept, node)
                elif id in old_roots:
                    self.edits.remove(node, SKOS.topConceptOf, scheme)
                    self.edits.remove(scheme, SKOS.hasTopConcept, node)
                    self.edits.add(node, SKOS.inScheme, scheme)

    def _declare(self, kind: URIRef, naming: URIRef) -> None:
        node, roots = URIRef(self.base or SCHEME), self.tree.roots
        root = self.tree.concepts[roots[0]] if roots else Concept("", "")
        title = self.tree.metadata.get("title") or (root.label if len(roots) == 1 else "Taxonomy")
        tag = _language_tag(root.language or self.tree.metadata.get("language"))
        self.edits.add(node, RDF.type, kind)
        self.edits.add(node, naming, Literal(xml_safe(str(title)).strip(), lang=tag))


def _graph_of(tree: Taxonomy, upward: bool) -> nx.DiGraph:
    graph = nx.DiGraph()
    graph.add_nodes_from(tree.concepts)
    graph.add_edges_from((e.child, e.parent) if upward else (e.parent, e.child) for e in tree.edges)
    return graph


def _same_language(stated: Literal, read: Literal) -> bool:
    """Whether the reader would have taken `stated` to be in the language of `read`."""
    tags = [(text.language or "").lower() for text in (stated, read)]
    return tags[0] in ("", tags[1], without_region(tags[1])) or tags[1] == without_region(tags[0])


def _language_tag(language: object) -> str | None:
    if not language:
        return None
    tag = str(language).replace("_", "-")
    if not re.fullmatch(r"[A-Za-z]+(-[A-Za-z0-9]+)*", tag):
        raise InputError(f"{language!r} is not a language tag such as en or zh-CN.")
    return tag
