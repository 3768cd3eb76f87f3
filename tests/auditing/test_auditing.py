from random import Random

import pytest

import raytaxo
from raytaxo.formats import parse_taxonomy
from raytaxo.policy.auditing.findings import move
from raytaxo.policy.auditing.fixes import fixed
from raytaxo.taxonomy import Concept, Edge, Taxonomy

pytestmark = pytest.mark.slow

GOODS = {
    "Fruit": "Apples, Pears, Bananas, Cherries, Plums, Mangoes",
    "Vegetables": "Carrots, Leeks, Spinach, Onions, Broccoli",
    "Drinks": "Coffee, Tea, Lemonade, Beer, Mineral water",
    "Furniture": "Sofas, Beds, Desks, Wardrobes, Bookcases",
    "Hand tools": "Hammers, Screwdrivers, Chisels, Pliers, Wrenches",
    "Footwear": "Boots, Sandals, Slippers, Sneakers, Clogs",
    "Musical instruments": "Guitars, Violins, Flutes, Pianos, Trumpets",
    "Stationery": "Pencils, Envelopes, Notebooks, Erasers, Staplers",
}


def shop(**changes):
    goods = GOODS | changes
    paths = (f"Shop > {kind} > {item}" for kind in goods for item in goods[kind].split(", "))
    return parse_taxonomy("\n".join(paths).encode(), "shop.txt")


@pytest.fixture(scope="module")
def shipped():
    return raytaxo.load(language="en")


@pytest.fixture(scope="module")
def untrained(tiny_policy):
    return raytaxo.load(tiny_policy)


def test_a_tidy_taxonomy_has_no_findings(shipped):
    assert shipped.audit(shop()) == []


def test_strays_lead_the_findings_and_stay_away_once_dismissed(shipped):
    tree = shop(Fruit=f"{GOODS['Fruit']}, Cellos", Footwear=f"{GOODS['Footwear']}, Armchairs")
    tree.concepts["Peaches"] = Concept("Peaches", "Peaches")
    assert {finding.concept: finding.fix for finding in shipped.audit(tree)} == {
        "Cellos": [move("Cellos", "Fruit", "Musical instruments")],
        "Armchairs": [move("Armchairs", "Footwear", "Furniture")],
        "Peaches": [move("Peaches", None, "Fruit")],
    }
    tree.metadata["dismissed"] = [{"concept": "Cellos", "kind": "misplaced"}]
    assert [finding.concept for finding in shipped.audit(tree)] == ["Peaches", "Armchairs"]


def test_a_parent_that_changed_places_with_its_child_gets_its_place_back(shipped):
    tree = shop()
    one, other = tree.concepts["Furniture"], tree.concepts["Desks"]
    one.label, other.label = other.label, one.label
    [finding] = [finding for finding in shipped.audit(tree) if finding.kind == "reversed"]
    parents = fixed(tree, [finding]).parents()
    assert (parents[other.id], parents[one.id], parents["Beds"]) == (["Shop"], *[[other.id]] * 2)


def test_synonyms_are_duplicates(shipped):
    findings = shipped.audit(shop(Furniture=f"{GOODS['Furniture']}, Couches"))
    [[step]] = [finding.fix for finding in findings if finding.kind == "duplicate"]
    assert {step["concept"], step["into"]} == {"Sofas", "Couches"}


def test_a_crowded_parent_gets_a_level(shipped):
    items = ", ".join(GOODS.values()).split(", ")
    tree = Taxonomy(edges=(Edge(item, "Shop") for item in items))
    [finding] = [f for f in shipped.audit(tree, threshold=0.1) if f.kind == "crowded"]
    mended = fixed(tree, [finding])
    [[group]] = {tuple(mended.parents()[item]) for item in ("Violins", "Flutes", "Trumpets")}
    assert mended.concepts[group].metadata["proposed"]
    assert mended.parents()[group] == ["Shop"]
    assert set(items) < set(mended.concepts)


@pytest.mark.parametrize("seed", range(12))
def test_any_shape_gets_ranked_findings_whose_fixes_can_each_be_made(untrained, seed):
    random, size = Random(seed), [1, 2, 3, 8, 20, 55][seed % 6]
    concepts = [
        Concept(f"c{n}", "".join(random.choices("abc", k=3)), metadata={"obsolete": n % 7 == 1})
        for n in range(size)
    ]
    edges = [
        Edge(f"c{n}", f"c{random.randrange(n)}")
        for n in range(1, size)
        for _ in range(random.choice([0, 1, 1, 1, 2]))
    ]
    tree, steps = Taxonomy(concepts, edges), []
    before = tree.to_dict()
    findings = untrained.audit(tree, threshold=0, progress=lambda done, _: steps.append(done))
    assert tree.to_dict() == before
    assert steps == sorted(steps)
    assert steps[-1] == 100
    confidences = [finding.confidence for finding in findings]
    assert confidences == sorted(confidences, reverse=True)
    assert all(0 <= confidence <= 1 for confidence in confidences)
    for finding in findings:
        assert (
            not tree.concepts[finding.concept].metadata["obsolete"] or finding.kind == "redundant"
        )
        assert (fixed(tree, [finding]).to_dict() != before) == bool(finding.fix)
