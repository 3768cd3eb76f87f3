"""SKOS, OWL and OBO are read whole, and an edit's diff is the edit."""

import difflib
import re
from pathlib import Path
from random import Random

import pytest
from edits import SHAPE, WORDS, add, contents, edit_at_random, id_of, links, move, remove, saved
from rdflib import BNode, Graph
from rdflib.compare import isomorphic

from raytaxo.errors import InputError
from raytaxo.formats import dump_taxonomy, parse_taxonomy
from raytaxo.formats.catalog import find_format
from raytaxo.formats.rdf.syntax import parse
from raytaxo.formats.rdf.turtle import TurtleText
from raytaxo.taxonomy import Concept, Edge, Taxonomy

FILES = {
    path.name: path.read_text() for path in sorted((Path(__file__).parent / "ontologies").iterdir())
}
FILES["windows.ttl"] = FILES["vessels.ttl"].replace("\n", "\r\n")
FILES["bakery.nt"] = "".join(
    sorted(Graph().parse(data=FILES["bakery.ttl"]).serialize(format="nt").splitlines(True))
)
PREFIXES = """@prefix : <http://example.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
"""


def read(name, text=None):
    return parse_taxonomy((text or FILES[name]).encode(), name)


def text_of(tree, name):
    return saved(tree, find_format(name).name).decode()


def diff(tree, name):
    lines = difflib.ndiff(FILES[name].splitlines(), text_of(tree, name).splitlines())
    return [line[0] + line[2:].strip() for line in lines if line[0] in "+-" and line[2:].strip()]


@pytest.mark.parametrize(
    "statements",
    [
        ":b owl:equivalentClass [ owl:intersectionOf ( :a [ owl:someValuesFrom :x ] ) ] .",
        ":b rdfs:subClassOf [ owl:intersectionOf ( [ owl:intersectionOf ( :a [] ) ] [] ) ] .",
        "[ owl:intersectionOf ( :a [ owl:complementOf :x ] ) ] owl:equivalentClass :b .",
        ":b owl:intersectionOf ( :a [] ) ; owl:equivalentClass :x, [ owl:unionOf ( :y :z ) ] .",
        ":b <http://purl.org/iso25964/skos-thes#broaderInstantial> :a .",
        ":a <http://purl.org/iso25964/skos-thes#narrowerPartitive> :b .",
        ":b :under :a ; skos:broadMatch :x . :under rdfs:subPropertyOf skos:broader .",
        ':2 skos:broader :1 ; <http://schema.org/name> "b" . :1 :title "a" .',
        ':2 skos:broader :1 ; :is "b" . :1 :is "a" . :is rdfs:subPropertyOf rdfs:label .',
        ':2 skos:broader :1 ; skos:prefLabel "b"@en-GB, "B"@de .'
        ':1 skos:prefLabel "a"@EN-us, "A"@de .',
        ':2 skos:broader :a ; skos:prefLabel "b"@de ; :name "other" .',
    ],
)
def test_each_way_to_say_that_b_is_under_a(statements):
    tree = read("a.ttl", PREFIXES + statements + ":a a owl:Class ." * ("owl:" in statements))
    assert (links(tree), len(tree)) == ([("b", "a")], 2)
    add(tree, "c", "b")
    assert links(read("a.ttl", text_of(tree, "a.ttl"))) == [("b", "a"), ("c", "b")]


def test_a_regional_definition_belongs_to_its_language():
    tree = read("vessels.ttl")
    assert tree.concepts[id_of(tree, "vase")].definition == "Holds flowers."


@pytest.mark.parametrize("name", FILES)
def test_a_save_with_no_edits_changes_nothing(name):
    assert text_of(read(name), name) == FILES[name]


def test_mixed_line_ends_stay():
    text = FILES["cells.obo"].replace("\n", "\r\n", 5)
    assert text_of(read("cells.obo", text), "cells.obo") == text


@pytest.mark.parametrize("name", ["hand.ttl", "vessels.ttl", "synonyms.ttl", "bakery.nt"])
def test_the_editing_parser_agrees_with_rdflib(name):
    assert isomorphic(TurtleText(FILES[name]).graph, parse(FILES[name], "turtle"))


@pytest.mark.parametrize("name", FILES)
def test_any_edits_are_read_back_and_leave_the_rest(name):
    comments = re.findall(r"(?m)(?:^!|^#|\s# (?!in it)|<!--).*?(?=\r?$)", FILES[name])
    saves = 0
    for seed in range(40):
        tree = edit_at_random(read(name), Random(seed), (*SHAPE, *WORDS, "define"))
        try:
            text = text_of(tree, name)
        except InputError as error:
            assert "The file defines" in str(error)
            continue
        saves += 1
        assert contents(read(name, text)) == contents(tree), (seed, text)
        assert all(comment.strip() in text for comment in comments), (seed, text)
        assert ("\r" in text) == ("\r" in FILES[name])
        if name.endswith((".ttl", ".nt")):
            # The same edits, made to the statements and written afresh.
            expected = parse(dump_taxonomy(tree, "rdfxml").decode(), "rdfxml")
            assert _shape(parse(text, "turtle")) == _shape(expected), (seed, text)
    assert saves > 25


def _shape(graph):
    return sorted(tuple("_" if isinstance(n, BNode) else n.n3() for n in t) for t in graph)


def test_a_move_changes_one_line_and_the_ancestors_follow():
    tree = read("hand.ttl")
    move(tree, "berry", "vegetable")
    start = ':berry a skos:Concept ; skos:prefLabel "berry"@en ; skos:broader'
    assert diff(tree, "hand.ttl") == [
        f"-{start} :fruit ; skos:broaderTransitive :fruit, :food .",
        f"+{start} :veg ; skos:broaderTransitive :veg, :food .",
    ]


def test_a_descendant_s_ancestors_follow_too():
    tree = read("hand.ttl")
    move(tree, "fruit", "vegetable")
    text = text_of(tree, "hand.ttl")
    assert "skos:broaderTransitive :fruit, :food, :veg ." in text
    assert 'skos:broader :veg ; :w "1.50"^^xsd:decimal ; :d "0.123456789012"^^xsd:double .' in text


def test_a_new_concept_is_written_in_the_file_s_manner():
    tree = read("hand.ttl")
    add(tree, "kale", "vegetable")
    assert diff(tree, "hand.ttl") == [
        '+:kale a skos:Concept ; skos:prefLabel "kale"@en ; skos:broader :veg ; skos:inScheme :s .'
    ]


def test_a_new_label_goes_wherever_the_old_one_was():
    tree = read("vessels.ttl")
    for label in "vessel", "jug":
        tree.concepts[id_of(tree, label)].label = label.upper()
    assert text_of(tree, "vessels.ttl") == re.sub(
        '"vessel"|"jug"', lambda match: match[0].upper(), FILES["vessels.ttl"]
    )
    tree = read("bakery.ttl")
    tree.concepts[id_of(tree, "bread")].label = "loaf"
    assert text_of(tree, "bakery.ttl") == FILES["bakery.ttl"].replace('"bread"', '"loaf"')


def test_a_move_keeps_the_kind_of_link():
    tree = read("vessels.ttl")
    move(tree, "spout", "vase")
    assert diff(tree, "vessels.ttl") == [
        "-:d iso:broaderPartitive :b .",
        "+:d iso:broaderPartitive :c .",
    ]


def test_a_defined_class_moves_in_its_definition_and_cannot_lose_its_genus():
    tree = read("bakery.ttl")
    move(tree, "rye bread", "cake")
    assert text_of(tree, "bakery.ttl") == FILES["bakery.ttl"].replace("Of ( :Bread", "Of ( :Cake")
    move(tree, "rye bread", None)
    with pytest.raises(InputError, match="defines 'rye bread' as a kind of 'bread'"):
        text_of(tree, "bakery.ttl")


def test_a_removed_class_leaves_no_broken_axiom():
    tree = read("bakery.ttl")
    remove(tree, "rye")
    text = text_of(tree, "bakery.ttl")
    assert "owl:members ( :Bread :Cake )" in text
    assert "Restriction" not in text
    assert ("rye bread", "bread") in links(read("bakery.ttl", text))


@pytest.mark.parametrize("format", ["rdfxml", "ntriples", "jsonld"])
def test_values_keep_their_spelling_in_other_syntaxes(format):
    other = parse_taxonomy(dump_taxonomy(read("hand.ttl"), format), "", format)
    text = dump_taxonomy(other, "turtle").decode()
    assert all(f'"{v}"' in text for v in ("007", "1.50", "0.123456789012", "2020-01-01T10:00:00Z"))


def test_obo_lines_change_where_they_stand():
    tree = read("cells.obo")
    cell = tree.concepts["X:1"]
    cell.label, cell.definition, cell.synonyms = "unit", "Small.", ["cellula"]
    move(tree, "nerve cell", "body part")
    expected = (
        FILES["cells.obo"]
        .replace("name: cell", "name: unit")
        .replace("The unit of life.", "Small.")
        .replace('"book"}\n', '"book"}\nsynonym: "cellula" EXACT []\n')
        .replace('X:1 {source="x"} ! cell', "X:5 ! body part")
        .replace("X:1 ! cell", "X:1 ! unit")
    )
    assert text_of(tree, "cells.obo") == expected


def test_a_removed_obo_term_leaves_no_reference():
    tree = read("cells.obo")
    remove(tree, "liver")
    text = text_of(tree, "cells.obo")
    assert "X:2" not in text
    assert "name: liver cell\nis_a: X:1 ! cell\ncreated_by" in text


@pytest.mark.parametrize("format", ["turtle", "rdfxml", "jsonld", "ntriples", "owl", "obo"])
def test_proposed_concepts_survive(format):
    concepts = [Concept("a", "a", metadata={"proposed": True}), Concept("b", "b", None, ["B2"])]
    tree = Taxonomy(concepts, [Edge("b", "a")])
    assert contents(parse_taxonomy(dump_taxonomy(tree, format), "", format)) == contents(tree)


def test_rdf_xml_changes_where_it_stands():
    tree = read("wines.owl")
    move(tree, "rioja", "white wine")
    tree.concepts[id_of(tree, "wine")].definition = "Grapes & time."
    remove(tree, "cava")
    assert set(diff(tree, "wines.owl")) == {
        "-<s:comment>Fermented juice.</s:comment>",
        "+<s:comment>Grapes &amp; time.</s:comment>",
        "-<owl:annotatedTarget>Fermented juice.</owl:annotatedTarget>",
        "+<owl:annotatedTarget>Grapes &amp; time.</owl:annotatedTarget>",
        '-<s:subClassOf rdf:resource="&w;Red"/>',
        '+<s:subClassOf rdf:resource="http://example.org/wines#White"/>',
        '-<owl:Class rdf:ID="Cava"><s:label>cava</s:label><s:subClassOf rdf:resource="#White"/>',
        "-</owl:Class>",
    }


def test_rdf_xml_that_must_be_written_afresh_keeps_its_licence(caplog):
    text = FILES["wines.owl"].replace(
        '<s:subClassOf rdf:resource="&w;Red"/>',
        '<s:subClassOf><owl:Class rdf:about="&w;Red"/></s:subClassOf>',
    )
    tree = read("wines.owl", text)
    move(tree, "rioja", "wine")
    text = text_of(tree, "wines.owl")
    assert "<!-- Licensed CC BY 4.0. -->" in text
    assert links(read("wines.owl", text)) == links(tree)
    assert "written afresh" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["bakery.ttl", "cells.obo"])
def test_a_file_keeps_its_encoding(name, encoding):
    data = FILES[name].replace("notice", "café – notice").encode(encoding)
    assert saved(parse_taxonomy(data, name), find_format(name).name) == data


def test_xml_stays_in_the_encoding_that_it_declares():
    tree = read("wines.owl")
    add(tree, "rosé 酒", "wine")
    graph = Graph().parse(data=saved(tree, "owl"), format="xml")
    assert "rosé 酒" in map(str, graph.objects())
