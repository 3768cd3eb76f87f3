"""The two ways in which RDF says "is a"."""

from dataclasses import dataclass

from rdflib import Graph, Namespace, URIRef
from rdflib.namespace import DCTERMS, OWL, RDF, RDFS, SKOS

# Ids that are not IRIs go under this namespace, and are read back without it.
CONCEPTS = "https://example.org/raytaxo/concept/"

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
    *(_OBO_IN_OWL[f"has{scope}Synonym"] for scope in ("Exact", "Related", "Narrow", "Broad")),
)


@dataclass(frozen=True)
class Vocabulary:
    """Each tuple is in order of preference, and its first is what a new file uses."""

    types: tuple[URIRef, ...]
    up: URIRef
    down: URIRef | None
    labels: tuple[URIRef, ...]
    definitions: tuple[URIRef, ...] = _DEFINITIONS
    synonyms: tuple[URIRef, ...] = _SYNONYMS


CONCEPT_SCHEME = Vocabulary(
    (SKOS.Concept,), SKOS.broader, SKOS.narrower, (SKOS.prefLabel, SKOSXL.prefLabel, RDFS.label)
)
CLASSES = Vocabulary((OWL.Class, RDFS.Class), RDFS.subClassOf, None, (RDFS.label, SKOS.prefLabel))


def vocabulary_of(graph: Graph) -> Vocabulary:
    """A thesaurus often declares a few classes too, so the one with more to say wins."""

    def weight(vocabulary: Vocabulary) -> int:
        patterns = [(None, RDF.type, kind) for kind in vocabulary.types]
        links = [(None, link, None) for link in (vocabulary.up, vocabulary.down) if link]
        return sum(1 for pattern in patterns + links for _ in graph.triples(pattern))

    return max(CONCEPT_SCHEME, CLASSES, key=weight)
