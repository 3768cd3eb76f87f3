from random import Random

import pytest
from edits import add, move, remove

from raytaxo.differences import diff
from raytaxo.formats import FORMATS, dump_taxonomy, parse_taxonomy
from raytaxo.taxonomy import Concept, Edge, Taxonomy

SHOP = """Shop > Phones > Accessories > Cases
Shop > Phones > Smartphones
Shop > Bikes > Accessories > Bells
Shop > Bikes > Tandems
Shop > Bikes > Road bikes
"""


def read(text, name="a.txt"):
    return parse_taxonomy(text.encode(), name, cycles=True)


def brief(old, new):
    return [(c.kind, c.label, c.before, c.after) for c in diff(old, new)]


@pytest.mark.parametrize(
    "format", [name for name, f in FORMATS.items() if f.readable and name not in ("taxo", "ptb")]
)
def test_another_format_is_no_change(format):
    tree = read(SHOP)
    assert brief(tree, parse_taxonomy(dump_taxonomy(tree, format), "", format)) == []


def test_without_ids_a_parent_is_known_by_its_children_and_a_leaf_by_its_spelling():
    new = SHOP.replace("Bikes", "Cycling").replace("Smartphones", "Smart phones")
    assert brief(
        read(SHOP), read(new.replace("Tandems", "Tandem bikes").replace("Cases", "Leads"))
    ) == [
        ("added", "Leads", [], ["Accessories"]),
        ("removed", "Cases", ["Accessories"], []),
        ("renamed", "Smart phones", ["Smartphones"], ["Smart phones"]),
        ("renamed", "Cycling", ["Bikes"], ["Cycling"]),
        ("renamed", "Tandem bikes", ["Tandems"], ["Tandem bikes"]),
    ]


def test_a_branch_that_moves_is_one_change():
    new = SHOP.replace("Shop > Bikes", "Shop > Sport > Bikes")
    assert brief(read(SHOP), read(new)) == [
        ("added", "Sport", [], ["Shop"]),
        ("moved", "Bikes", ["Shop"], ["Sport"]),
    ]


def table(rows):
    return read("id,name,parent\n" + rows.replace(" ", "\n"), "a.csv")


def test_ids_tell_a_rename_from_a_replacement():
    old = table("1,food, 2,leek,1 3,kale,1 4,pear,1")
    assert brief(old, table("1,food, 2,allium,3 3,kale,1 5,pears,1")) == [
        ("added", "pears", [], ["food"]),
        ("removed", "pear", ["food"], []),
        ("renamed", "allium", ["leek"], ["allium"]),
        ("moved", "allium", ["food"], ["kale"]),
    ]


def test_ids_that_are_row_numbers_are_not_believed():
    old, new = (
        table("1,food, 2,leek,1 3,kale,1 4,pear,1"),
        "1,food, 2,fig,1 3,leek,1 4,kale,1 5,pear,1",
    )
    assert brief(old, table(new)) == [("added", "fig", [], ["food"])]


def test_a_label_that_becomes_a_synonym_is_a_merge_or_a_rename():
    old = read("seat > sofa\nseat > couch\nseat > pouffe\n")
    new = read("seat > sofa {also: couch}\nseat > footstool {also: pouffe}\n")
    assert brief(old, new) == [
        ("merged", "couch", ["seat"], ["sofa"]),
        ("renamed", "footstool", ["pouffe"], ["footstool"]),
    ]


def test_a_link_that_closes_a_cycle_counts():
    old = "child,parent\na,top\nb,a\n"
    assert brief(read(old, "a.csv"), read(f"{old}a,b\n", "a.csv")) == [
        ("moved", "a", ["top"], ["top", "b"])
    ]


@pytest.mark.parametrize("seed", range(20))
def test_random_edits_are_listed_exactly_whatever_the_ids(seed):
    random = Random(seed)
    names = ["".join(random.choices("bcdfghjklmnp", k=9)) for _ in range(31)]
    edges = (Edge(f"n{n}", f"n{(n - 1) // 3}") for n in range(1, 30))
    old = Taxonomy((Concept(f"n{n}", name) for n, name in enumerate(names[:30])), edges)
    new, (gone, shifted) = old.copy(), random.sample(names[13:30], 2)
    remove(new, gone)
    move(new, shifted, names[0])
    add(new, names[30], random.choice(names[:10]))
    expected = [("added", names[30]), ("removed", gone), ("moved", shifted)]
    for version in new, parse_taxonomy(dump_taxonomy(new, "markdown"), "a.md"):
        assert [(change.kind, change.label) for change in diff(old, version)] == expected
