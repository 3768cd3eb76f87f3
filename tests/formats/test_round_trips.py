"""Whatever the terms and the shape, what is written is what is read back."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raytaxo.formats import dump_taxonomy, parse_taxonomy
from raytaxo.taxonomy import Alternative, Concept, Edge, Taxonomy, Wording

WITH_WORDING = [
    "json",
    "csv",
    "tsv",
    "xlsx",
    "turtle",
    "rdfxml",
    "jsonld",
    "ntriples",
    "owl",
    "obo",
]
WITH_IDS = ["text", "paths", "outline", "markdown", "nested", "yaml", "opml"]
PIECES = [*"ab1 0.,;|>-=+@#'\"\\(){}[]<&!:/%*_猫é", " > ", " - ", "{#a}", "null", "parent", "1. "]

texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)
texts = texts.map(lambda text: " ".join(text.split())).filter(bool)
quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)


@st.composite
def taxonomies(draw, plain=False, parents=2):
    ids = draw(st.lists(texts, min_size=1, max_size=6, unique=True))
    plain = plain or draw(st.booleans())
    concepts, edges = [], []
    for number, id in enumerate(ids):
        concept = Concept(id, id if plain else draw(texts | st.just("same")))
        if draw(st.booleans()):
            concept.definition, concept.language = draw(texts), "en"
            concept.synonyms = [f"also {draw(texts)}"]
            concept.translations = {"zh": Wording(draw(texts), draw(texts), [f"又 {draw(texts)}"])}
        concepts.append(concept)
        above = st.sets(st.sampled_from(ids[:number]), max_size=parents) if number else st.just([])
        edges += [Edge(id, parent) for parent in sorted(draw(above))]
    return Taxonomy(concepts, edges)


def again(tree, format):
    return parse_taxonomy(dump_taxonomy(tree, format), "", format)


def shape(tree):
    labels = {concept.id: concept.label for concept in tree.concepts.values()}
    return labels, {(edge.child, edge.parent) for edge in tree.edges}


@pytest.mark.parametrize("format", WITH_WORDING)
@quick
@given(tree=taxonomies())
def test_ids_languages_synonyms_and_definitions_survive(format, tree):
    back = again(tree, format)
    assert shape(back) == shape(tree)
    assert back.concepts == tree.concepts


@pytest.mark.parametrize("format", WITH_IDS)
@quick
@given(tree=taxonomies())
def test_text_keeps_ids_repeated_labels_and_several_parents(format, tree):
    assert shape(again(tree, format)) == shape(tree)


@pytest.mark.parametrize(("format", "parents"), [("taxo", 2), ("ptb", 1)])
@quick
@given(data=st.data())
def test_benchmark_formats_keep_terms_and_edges(format, parents, data):
    tree = data.draw(taxonomies(plain=True, parents=parents))
    assert shape(again(tree, format)) == shape(tree)


@pytest.fixture
def predicted():
    edge = Edge("c", "p", 0.25, [{"sentence": "s"}], [Alternative("q", 0.125)], {"k": [1]})
    child = Concept("c", "cat", "a pet", ["puss"], {"n": {"m": 1}}, "en", {"zh": Wording("猫")})
    return Taxonomy([Concept("q", "q"), child], [edge], {"review": ["c"]})


def test_json_networkx_and_copy_keep_everything(predicted):
    through_json = Taxonomy.from_dict(json.loads(json.dumps(predicted.to_dict())))
    for twin in through_json, Taxonomy.from_networkx(predicted.to_networkx()), predicted.copy():
        assert twin.concepts == predicted.concepts
        assert twin.edges == predicted.edges
        assert twin.metadata == predicted.metadata


def test_a_copy_shares_nothing(predicted):
    before, twin = predicted.to_dict(), predicted.copy()
    twin.concepts["c"].metadata["n"]["m"] = 2
    twin.concepts["q"].synonyms.append("x")
    twin.edges[0].alternatives[0].confidence = 0
    twin.metadata["review"].clear()
    assert predicted.to_dict() == before


@pytest.mark.parametrize("format", ["csv", "xlsx", "obo"])
def test_confidence_survives(predicted, format):
    assert again(predicted, format).edges[0].confidence == 0.25
