"""A user's file is read rightly, and is all still there after its taxonomy has been changed."""

import io
import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import Graph, Literal
from rdflib.compare import isomorphic
from rdflib.namespace import SKOS

from raytaxo.errors import InputError
from raytaxo.formats import dump_taxonomy, parse_taxonomy
from raytaxo.formats.catalog import find_format
from raytaxo.taxonomy import Concept, Edge, Taxonomy

PREFIXES = """@prefix : <http://example.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
"""
THESAURUS = f"""{PREFIXES}# Ask before changing this.
:menu a skos:ConceptScheme ; skos:hasTopConcept :d .
:d a skos:Concept ; skos:prefLabel "drink"@en, "饮料"@zh ; skos:topConceptOf :menu ;
    skos:narrower :t, :c .
:t a skos:Concept ; skos:prefLabel "tea"@en ; skos:inScheme :menu ; :price [ :amount 3 ] .
:c a skos:Concept ; skos:prefLabel "coffee"@en ; skos:related :t .
:o a skos:Concept ; skos:prefLabel "oolong"@en ; skos:broader :t .
"""
# Each of these says: drink > tea > oolong, and drink > coffee.
FILES = {
    "edges.csv": "Child,Parent,Note\ntea,drink,hot\noolong,tea,\ncoffee,drink,black\n",
    "reversed.csv": "\ufeffPARENT;CHILD\r\n;\r\ndrink;tea\r\ntea;oolong\r\ndrink;coffee\r\n",
    "declared.csv": "sep=|\nterm|broader\ntea|drink\noolong|tea\ncoffee|drink\n",
    "bare.tsv": "tea\tdrink\noolong\ttea\ncoffee\tdrink\n",
    "tabs.txt": "tea\tdrink\noolong\ttea\ncoffee\tdrink\n",
    "numbered.tsv": "id\tterm\thypernym\n1\ttea\tdrink\n2\toolong\ttea\n3\tcoffee\tdrink\n",
    "ids.tsv": "Our menu\t\t\t\t\t\n\nUnique ID\tParent\tName\tTier 1\tTier 2\tOwner\n"
    "07\t\tdrink\tdrink\t\tAl\n08\t07\ttea\tdrink\ttea\t\n09\t08\toolong\t\t\t\n"
    "10\t07\tcoffee\tdrink\tcoffee\tBo\n",
    "database.csv": "id,name,parent_id\n1,drink,NULL\n2,tea,1.0\n3,oolong,2.0\n4,coffee,1.0\n",
    "chinese.csv": "编号,名称,父级编号\nA,drink,0\nB,tea,A\nC,oolong,B\nD,coffee,A\n",
    "levels.csv": "Level 1,Level 2,Level 3\ndrink,tea,oolong\ndrink,coffee,\n",
    "stairs.csv": "L1,L2,L3,Stock\ndrink,,,1\n,tea,,2\n,,oolong,3\n,coffee,,4\n",
    "products.csv": "Category,Subcategory,Name\ndrink,tea,oolong\ndrink,,coffee\n",
    "path.csv": "code,path\nd,drink\nt,drink/tea\no,drink/tea/oolong\nc,drink/coffee\n",
    "google.txt": "# Version: 1\n1 - drink\n5 - drink > tea\n9 - drink > tea > oolong\n"
    "3 - drink > coffee\n",
    "leaves.txt": "drink > tea > oolong\r\n\r\ndrink > coffee\r\n",
    "tight.txt": "drink>tea>oolong\ndrink>coffee\n",
    "outline.txt": "# Menu\ndrink\n\ttea\n\t\toolong\n# Beans\n\tcoffee\n",
    "numbers.txt": "1. drink\n1.1 tea\n1.1.1 oolong\n1.2 coffee\n",
    "list.md": "# drink\n\nWhat we serve.\n\n* tea\n    * oolong\n* coffee\n",
    "gold.taxo": "0\ttea\tdrink\n1\toolong\ttea\n2\tcoffee\tdrink\n",
    "gold.ptb": "(drink (tea oolong) coffee)\n",
    "menu.obo": "format-version: 1.2\n\n[Term]\nid: M:1\nname: drink\n\n"
    "[Term]\nid: M:2\nname: tea\n"
    'def: "Leaves, \\"steeped\\"." [ref:1]\nxref: X:9\nis_a: M:1 {source="x"} ! drink\n\n'
    "[Term]\nid: M:3\nname: oolong\nis_a: M:2\nrelationship: near M:4\n\n"
    "[Term]\nid: M:4\nname: coffee ! a comment\nis_a: M:1\n\n[Typedef]\nid: near\nis_a: other\n",
    "skos.ttl": THESAURUS,
    "skos.jsonld": Graph().parse(data=THESAURUS).serialize(format="json-ld", auto_compact=True),
    "classes.ttl": f"""{PREFIXES}:drink a owl:Class . :coffee rdfs:subClassOf :drink .
:tea rdfs:subClassOf :drink, [ a owl:Restriction ; owl:onProperty :from ] .
:o rdfs:label "oolong" ; rdfs:subClassOf :tea, :o .
""",
    "protege.owl": """<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [ <!ENTITY ex "http://example.org/"> ]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xml:base="http://example.org/"
  xmlns:o="http://www.w3.org/2002/07/owl#" xmlns:s="http://www.w3.org/2000/01/rdf-schema#">
  <!-- Classes -->
  <o:Class rdf:about="tea"><s:subClassOf rdf:resource="&ex;drink"/></o:Class>
  <o:Class rdf:about="oolong"><s:subClassOf rdf:resource="&ex;tea"/></o:Class>
  <o:Class rdf:about="coffee"><s:subClassOf rdf:resource="&ex;drink"/></o:Class>
</rdf:RDF>
<!-- The end -->
""",
}
MENU = [("coffee", "drink"), ("oolong", "tea"), ("tea", "drink")]


def read(name):
    return parse_taxonomy(FILES[name].encode(), name)


def links(tree):
    return sorted((tree.concepts[e.child].label, tree.concepts[e.parent].label) for e in tree.edges)


def id_of(tree, label):
    return next(concept.id for concept in tree.concepts.values() if concept.label == label)


def saved(tree, name):
    """As the server does it: by way of JSON."""
    tree = Taxonomy.from_dict(json.loads(json.dumps(tree.to_dict())))
    return dump_taxonomy(tree, find_format(name).name)


def extended(tree, term="green tea"):
    tree.concepts[term] = Concept(term, term)
    tree.edges.append(Edge(term, id_of(tree, "tea"), 0.75))
    return tree


@pytest.mark.parametrize("name", FILES)
def test_each_layout_is_read_and_written_back_unchanged(name):
    assert (links(read(name)), len(read(name))) == (MENU, 4)
    assert saved(read(name), name).decode() == FILES[name]


@pytest.mark.parametrize("name", [n for n in FILES if not n.endswith((".ptb", ".jsonld"))])
def test_extending_only_adds_lines(name):
    data = saved(extended(read(name)), name)
    back = parse_taxonomy(data, name)
    assert links(back) == sorted([*MENU, ("green tea", "tea")])
    assert read(name).concepts.items() <= back.concepts.items()
    lines = iter(data.decode().splitlines())
    assert all(line in lines for line in FILES[name].splitlines())


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("ids.tsv", "11"),
        ("chinese.csv", "green-tea"),
        ("google.txt", "10"),
        ("menu.obo", "RAYTAXO:0000001"),
        ("skos.ttl", "http://example.org/green-tea"),
        ("skos.jsonld", "http://example.org/green-tea"),
    ],
)
def test_a_new_concept_gets_an_id_in_the_file_s_style(name, id):
    assert id_of(parse_taxonomy(saved(extended(read(name)), name), name), "green tea") == id


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(data=st.data())
def test_any_edits_are_what_is_read_back(name, data):
    tree = read(name)
    for step in range(data.draw(st.integers(1, 4))):
        action = data.draw(st.sampled_from(["add", "move", "free", "rename", "remove"]))
        id = data.draw(st.sampled_from(sorted(tree.concepts)))
        if action == "add":
            tree.concepts[f"new {step}"] = Concept(f"new {step}", f"new {step}")
            tree.edges.append(Edge(f"new {step}", id))
        elif action == "rename":
            tree.concepts[id].label = f"renamed {step}"
        elif action == "remove" and len(tree) > 2:
            del tree.concepts[id]
            tree.edges = [edge for edge in tree.edges if id not in (edge.child, edge.parent)]
        else:
            tree.edges = [edge for edge in tree.edges if edge.child != id]
            if action == "move":
                graph = tree.to_networkx()
                below = [id]
                below.extend(child for parent in below for child in graph[parent])
                if outside := sorted(set(tree.concepts) - set(below)):
                    tree.edges.append(Edge(id, data.draw(st.sampled_from(outside))))
    back = parse_taxonomy(saved(tree, name), name)
    assert links(back) == links(tree)
    labels = [sorted(c.label for c in each.concepts.values()) for each in (back, tree)]
    assert labels[0] == labels[1]


def test_a_moved_term_keeps_its_row_and_its_tiers_follow():
    tree = read("ids.tsv")
    tree.edges = [edge for edge in tree.edges if edge.child != "10"] + [Edge("07", "10")]
    rows = saved(tree, "ids.tsv").decode().splitlines()
    assert rows[3] == "07\t10\tdrink\tcoffee\tdrink\tAl"
    assert rows[6] == "10\t\tcoffee\tcoffee\t\tBo"


@pytest.mark.parametrize("name", ["skos.ttl", "skos.jsonld"])
@pytest.mark.parametrize(
    ("format", "parser"),
    [("turtle", "turtle"), ("rdfxml", "xml"), ("jsonld", "json-ld"), ("ntriples", "nt")],
)
def test_uninterpreted_statements_survive_in_every_syntax(name, format, parser):
    expected = Graph().parse(
        data=THESAURUS
        + """:green-tea a skos:Concept ; skos:prefLabel "green tea"@en ; skos:broader :t ;
        skos:inScheme :menu . :t skos:narrower :green-tea ."""
    )
    data = dump_taxonomy(extended(read(name)), format)
    assert isomorphic(Graph().parse(data=data, format=parser), expected)


def test_an_owl_file_may_hold_turtle():
    assert links(parse_taxonomy(FILES["classes.ttl"].encode(), "a.owl")) == MENU


def test_relative_iris_never_take_the_current_folder():
    text = PREFIXES + '<#a> skos:prefLabel "tea" ; skos:broader <#b> .'
    data = dump_taxonomy(extended(parse_taxonomy(text.encode(), "a.ttl")), "turtle")
    assert b"file:" not in data
    graph = Graph().parse(data=data, publicID="http://example.org/elsewhere")
    new = graph.value(predicate=SKOS.prefLabel, object=Literal("green tea"))
    assert graph.value(graph.value(new, SKOS.broader), SKOS.prefLabel) == Literal("tea")


def test_a_workbook_keeps_its_other_sheets_formulas_and_styles():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Menu")
    for row in ["ID", "Name", "Parent ID", "Length"], [1, "drink", None, "=LEN(B2)"], [2, "tea", 1]:
        sheet.append(row)
    sheet["A1"].font = openpyxl.styles.Font(bold=True)
    book.save(file := io.BytesIO())
    tree = extended(parse_taxonomy(file.getvalue(), "a.xlsx"), "=1+1")
    book = openpyxl.load_workbook(io.BytesIO(saved(tree, "a.xlsx")))
    sheet = book["Menu"]
    assert book.worksheets[0]["A1"].value == "Read me first"
    assert (sheet["D2"].value, sheet["A1"].font.bold) == ("=LEN(B2)", True)
    assert [cell.value for cell in sheet[4]] == [3, "=1+1", 2, None]
    assert sheet["B4"].data_type == "s"


def test_a_label_under_two_parents_is_two_concepts():
    tree = parse_taxonomy(b"men > shoes\nwomen > shoes > heels\n", "a.txt")
    assert tree.parents() == {
        "men": [],
        "men > shoes": ["men"],
        "women": [],
        "women > shoes": ["women"],
        "heels": ["women > shoes"],
    }


def test_a_dash_in_a_label_is_no_id():
    tree = parse_taxonomy(b"Men - Shoes\nMen - Shoes > Boots\n", "a.txt")
    assert tree.parents() == {"Men - Shoes": [], "Boots": ["Men - Shoes"]}


def test_one_cell_may_name_several_parents():
    tree = parse_taxonomy(b"id,name,parents\n1,a,\n2,b,\n3,c,1|2\n", "a.csv")
    assert tree.parents()["3"] == ["1", "2"]


def test_the_first_mention_in_a_bracketed_tree_counts():
    tree = parse_taxonomy(b"(a (b sea_$_cow) (sea_$_cow d))", "a.ptb")
    assert links(tree) == [("b", "a"), ("d", "sea cow"), ("sea cow", "b")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "1 – drink\n2 – drink > tea\n"),
        ("a.txt", "1\xa0-\xa0drink\n2\xa0-\xa0drink\xa0>\xa0tea\n"),
        ("a.outline", "drink\xa0{#1}\n\xa0\xa0tea\xa0{#2}\n"),
    ],
)
def test_a_word_processors_dashes_and_spaces_still_separate(name, text):
    tree = parse_taxonomy(text.encode(), name)
    assert {key: c.label for key, c in tree.concepts.items()} == {"1": "drink", "2": "tea"}
    assert tree.parents()["2"] == ["1"]


@pytest.mark.parametrize("slip", ["Drink", " drink", "drink.", "ｄrink"])
def test_an_edge_that_misspells_a_listed_id_is_refused(slip):
    data = {"concepts": [{"id": "drink", "label": "drink"}]}
    assert len(Taxonomy.from_dict(data | {"edges": [{"child": "tea", "parent": "drink"}]})) == 2
    with pytest.raises(InputError, match="id is 'drink'"):
        Taxonomy.from_dict(data | {"edges": [{"child": "tea", "parent": slip}]})
