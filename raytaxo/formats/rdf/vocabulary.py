"""The two ways in which RDF says "is a"."""

import re
from dataclasses import dataclass, replace

from rdflib import Graph, Literal, Namespace, URIRef
from rdflib.namespace import DCTERMS, OWL, RDF, RDFS, SKOS

# Ids that are not IRIs go under this namespace, and are read back without it.
CONCEPTS = "https://example.org/raytaxo/concept/"
SCHEME = "https://example.org/raytaxo/scheme"
PROPOSED = (SKOS.editorialNote, Literal("Proposed by raytaxo."))

SKOSXL = Namespace("http://www.w3.org/2008/05/skos-xl#")
_OBO = Namespace("http://purl.obolibrary.org/obo/")
_OBO_IN_OWL = Namespace("http://www.geneontology.org/formats/oboInOwl#")

_DEFINITIONS = (
    SKOS.definition,
    _OBO.IAO_0000115,
    RDFS.comment,
    DCTERMS.description,
    SKOS.scopeNote,
)
_SYNONYMS = (
    SKOS.altLabel,
    SKOSXL.altLabel,
    _OBO.IAO_0000118,
    *(_OBO_IN_OWL[f"has{scope}Synonym"] for scope in ("Exact", "Related", "Narrow", "Broad")),
)
# Other vocabularies' properties are known by their names: ISO 25964's, schema.org's, a file's own.
_LINK = "(Generic|Partitive|Instantial|Instantive|Preferred|NonPreferred|Term|Concept)?"
_NAMES = {
    "ups": f"(has)?broader{_LINK}",
    "downs": f"(has)?narrower{_LINK}",
    "other_labels": "(pref|preferred|authoritative|display)?_?(label|name|title|term)",
    "definitions": "definition|description",
    "synonyms": "(alt|alternate|alternative|variant)_?(label|name|term)|synonym",
}


@dataclass(frozen=True)
class Vocabulary:
    """Each tuple is in order of preference, and its first is what a new file uses.

    `other_labels` name a concept that has none of `labels`.
    """

    types: tuple[URIRef, ...]
    ups: tuple[URIRef, ...]
    downs: tuple[URIRef, ...]
    labels: tuple[URIRef, ...]
    other_labels: tuple[URIRef, ...] = ()
    definitions: tuple[URIRef, ...] = _DEFINITIONS
    synonyms: tuple[URIRef, ...] = _SYNONYMS

    @property
    def is_skos(self) -> bool:
        return SKOS.Concept in self.types


CONCEPT_SCHEME = Vocabulary(
    (SKOS.Concept,),
    (SKOS.broader,),
    (SKOS.narrower,),
    (SKOS.prefLabel, SKOSXL.prefLabel, RDFS.label),
)
CLASSES = Vocabulary((OWL.Class, RDFS.Class), (RDFS.subClassOf,), (), (RDFS.label, SKOS.prefLabel))


def vocabulary_of(graph: Graph) -> Vocabulary:
    """A thesaurus often declares a few classes too, so the one with more to say wins."""
    used = sorted({p for p in graph.predicates() if isinstance(p, URIRef)})

    def widened(vocabulary: Vocabulary) -> Vocabulary:
        taken = {*vocabulary.labels, *_DEFINITIONS, *_SYNONYMS}
        roles = {}
        # Synonyms come before labels, of which files often declare them a kind.
        for role, names in reversed(_NAMES.items()):
            known = getattr(vocabulary, role)
            bases = known or vocabulary.labels * (role == "other_labels")
            kinds = {p for b in bases for p in graph.transitive_subjects(RDFS.subPropertyOf, b)}
            by_name = vocabulary.is_skos or role not in ("ups", "downs")
            found = [
                p
                for p in used
                if (p in kinds or (by_name and re.fullmatch(names, local_name(p), re.I)))
                and not (p in taken or p in known or p.startswith(str(SKOS)))
            ]
            taken.update(found)
            roles[role] = (*known, *found)
        return replace(vocabulary, **roles)

    def weight(vocabulary: Vocabulary) -> int:
        patterns = [(None, RDF.type, kind) for kind in vocabulary.types]
        links = [(None, link, None) for link in vocabulary.ups + vocabulary.downs]
        return sum(1 for pattern in patterns + links for _ in graph.triples(pattern))

    return max(widened(CONCEPT_SCHEME), widened(CLASSES), key=weight)


def local_name(iri: str) -> str:
    """The last part of an IRI. In `.../Tin#this`, the fragment only tells a thing from its page."""
    return re.split(r"[#/:]", re.sub(r"#(this|it|concept|id)$", "", iri).rstrip("#/"))[-1]
