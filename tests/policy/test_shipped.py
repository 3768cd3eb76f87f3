"""The shipped policies on lists as people have them. The cases are model-labelled."""

import json
from pathlib import Path
from statistics import fmean

import networkx as nx
import pytest

import raytaxo
from raytaxo.formats import read_taxonomies, read_terms
from raytaxo.metrics import compare
from raytaxo.taxonomy import Edge, Taxonomy

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
CASES = [json.loads(line) for line in (HERE / "sense_cases.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def policy():
    return raytaxo.load()


def links(tree):
    return {(edge.child, edge.parent) for edge in tree.edges}


def test_it_clears_a_floor_on_everyday_trees(policy):
    golds = read_taxonomies(HERE / "everyday.ptb")
    assert fmean(compare(policy.build(gold.concepts), gold)["edge_f1"] for gold in golds) > 78


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['kind']}: {case['terms'][0]}")
def test_a_short_list_makes_sense(policy, case, request):
    if case["kind"] in ("no parent at all", "a shared word is no link"):
        request.applymarker(pytest.mark.xfail(reason="a short list is too readily given one root"))
    found = links(policy.build(case["terms"]))
    assert found >= set(map(tuple, case["expect"]))
    assert found.isdisjoint(map(tuple, case["forbid"]))


def test_two_fields_make_two_trees(policy):
    tree = policy.build(read_terms(HERE / "mixed_domains.txt"))
    assert sorted(tree.roots) == ["disease", "musical instrument"]


def test_tags_are_not_all_put_under_one_of_them(policy):
    tree = policy.build(read_terms(HERE / "software_tags.txt"))
    graph = tree.to_networkx()
    assert tree.metadata["language"] == "en"
    assert max(len(nx.descendants(graph, root)) for root in tree.roots) < len(tree) / 3


def test_a_spanish_list_goes_to_the_multilingual_policy(policy):
    tree = policy.build(read_terms(HERE / "spanish_everyday.txt"))
    assert tree.metadata["language"] == "es"
    assert links(tree) >= {("perro", "mamífero"), ("salmón", "pez"), ("abeja", "insecto")}


@pytest.mark.xfail(reason="the multilingual policy takes a tuna for a bird")
def test_the_multilingual_policy_knows_everyday_animals(policy):
    assert ("atún", "pez") in links(policy.build(read_terms(HERE / "spanish_everyday.txt")))


@pytest.mark.parametrize("stray", ["giraffe", "mortgage", "banana"])
def test_a_term_from_another_field_fits_nowhere(policy, stray):
    kinds = {"Computers": ["Laptops", "Tablets"], "Audio": ["Headphones", "Speakers"]}
    edges = [Edge(term, kind) for kind, terms in kinds.items() for term in terms]
    shop = Taxonomy(edges=edges + [Edge(kind, "Electronics") for kind in kinds])
    assert policy.extend(shop, [stray]).metadata["unplaced"] == [stray]
    assert policy.extend(shop, ["webcam"]).metadata["unplaced"] == []


def test_the_text_prevails(policy):
    corpus = raytaxo.mine(["Neptune is an ice giant."])
    tree = policy.build(["planet", "gas giant", "ice giant", "Jupiter", "Neptune"], corpus=corpus)
    assert ("Neptune", "ice giant") in links(tree)


def test_any_concepts_can_be_classes():
    jobs = {"paralegal": "Legal", "backend developer": "Engineering", "bookkeeper": "Finance"}
    assert links(raytaxo.classify(jobs, jobs.values())) == set(jobs.items())
