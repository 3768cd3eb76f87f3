"""Organizing a flat list: what holds for any policy."""

import random

import pytest

import raytaxo
from raytaxo.cli import main
from raytaxo.errors import InputError
from raytaxo.formats import read_taxonomy
from raytaxo.policy.organizing.request import OrganizeRequest
from raytaxo.taxonomy import Concept, Edge, Taxonomy
from raytaxo.text.terms import spelling_key

KINDS = ["red", "green", "dry", "sweet", "smoked", "wild", "Fresh"]
THINGS = ["wine", "wines", "tea", "apple", "apples", "salmon", "garlic paste"]
GROCERIES = [f"{kind} {thing}" for kind in KINDS for thing in THINGS]


@pytest.fixture(scope="module")
def policy(tiny_policy):
    return raytaxo.load(tiny_policy)


def given_names(tree):
    kept = (c for c in tree.concepts.values() if not c.metadata.get("proposed"))
    return sorted(name for concept in kept for name in [concept.label, *concept.synonyms])


@pytest.mark.parametrize("seed", range(8))
def test_every_term_is_there_once_within_the_depth_whatever_the_order(policy, seed):
    rng = random.Random(seed)
    terms = rng.sample(GROCERIES + THINGS, rng.randint(1, 45))
    depth, width = rng.choice([None, 1, 2, 3]), rng.choice([None, 2, 4])
    tree = policy.organize(terms, depth, width)
    assert given_names(tree) == sorted(terms)
    assert all(key == concept.label for key, concept in tree.concepts.items())
    assert len({spelling_key(key) for key in tree.concepts}) == len(tree)
    assert all(len(parents) <= 1 for parents in tree.parents().values())
    assert max(visit.depth for visit in tree.walk()) < (depth or len(tree))
    for key, concept in tree.concepts.items():
        if concept.metadata.get("proposed"):
            assert sum(edge.parent == key for edge in tree.edges) >= 2
            assert key not in concept.metadata["other_names"]
    assert policy.organize(terms[::-1], depth, width).to_dict() == tree.to_dict()


def test_one_term_and_a_list_of_duplicates_give_one_concept(policy):
    assert list(policy.organize(["tea"]).concepts) == ["tea"]
    [concept] = policy.organize(["tea", "Tea", "teas", "tea", " tea "]).concepts.values()
    assert (concept.label, sorted(concept.synonyms)) == ("tea", ["Tea", "teas"])


def test_counts_choose_labels_and_order(policy):
    counts = {"Teas": 5, "tea": 2, "wine": 6, "apple": 1}
    tree = policy.organize([*counts, "salmon"], depth=1, counts=counts)
    found = [(key, concept.metadata["count"]) for key, concept in tree.concepts.items()]
    assert found == [("Teas", 7), ("wine", 6), ("apple", 1), ("salmon", 0)]


def shop():
    labels = {"1": "Drinks", "2": "Wine", "3": "Fruit"}
    return Taxonomy([Concept(*each) for each in labels.items()], [Edge("2", "1")])


def test_into_is_kept_whole_and_takes_the_terms_that_it_has(policy):
    into = shop()
    tree = policy.organize(["wines", "red wine", "1", "green apple", "red apple"], into=into)
    assert into.to_dict() == shop().to_dict()
    assert tree.concepts["2"] == Concept("2", "Wine", synonyms=["wines"])
    assert [edge for edge in tree.edges if edge.child in into.concepts] == into.edges
    given = sorted(tree.concepts[key].label for key in tree.metadata["given"])
    assert given == ["1", "Wine", "green apple", "red apple", "red wine"]


@pytest.mark.parametrize(
    ("terms", "options", "message"),
    [
        ([], {}, "no terms"),
        ([" "], {}, "no terms"),
        ("tea", {}, "list of strings"),
        ([["tea"]], {}, "must be a string"),
        (["tea"], {"depth": 0}, "depth must be"),
        (["tea"], {"width": 2.5}, "width must be"),
        (["tea"], {"into": "shop.csv"}, "must be a Taxonomy"),
        (["tea"], {"into": Taxonomy()}, "no concept"),
        (["tea"], {"counts": [3]}, "mapping"),
        (["tea"], {"counts": {"tea": float("nan")}}, "count of 'tea'"),
    ],
)
def test_bad_requests_are_refused(terms, options, message):
    with pytest.raises(InputError, match=message):
        OrganizeRequest.of(terms, **options)


def test_the_command_uses_a_table_s_counts_and_definitions(tiny_policy, tmp_path, capsys):
    (tmp_path / "tags.csv").write_text("term,count,definition\ntea,1,A drink\nTeas,9,\nwine,3,\n")
    output = tmp_path / "tags.json"
    main(["organize", str(tmp_path / "tags.csv"), "--model", tiny_policy, "-o", str(output)])
    assert read_taxonomy(output).concepts["Teas"] == Concept(
        "Teas", "Teas", "A drink", ["tea"], {"count": 10}
    )
    assert "Terms: 3. After merging: 2." in capsys.readouterr().err
