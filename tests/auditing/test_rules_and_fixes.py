from random import Random

import networkx as nx
import pytest

from raytaxo import InputError
from raytaxo.formats import parse_taxonomy
from raytaxo.policy.auditing.findings import THRESHOLD, Finding, merge, move, ranked
from raytaxo.policy.auditing.fixes import fixed, in_words
from raytaxo.policy.auditing.rules import broken_rules, without_cycles
from raytaxo.taxonomy import Concept, Edge, Taxonomy, Wording, allowing_cycles


def tree_of(links, *concepts):
    with allowing_cycles():
        return Taxonomy(concepts, (Edge(*link.split("<")) for link in links.split()))


def links_of(tree):
    return " ".join(f"{edge.child}<{edge.parent}" for edge in tree.edges)


def check(tree):
    tree = without_cycles(tree)
    return ranked(broken_rules(tree), tree, THRESHOLD)


def brief(tree):
    return [(finding.kind, finding.concept) for finding in check(tree)]


def test_a_sound_taxonomy_and_a_single_concept_break_no_rule():
    assert brief(tree_of("a<top b<top c<a c<b")) == []
    assert brief(tree_of("", Concept("a", "a"))) == []
    with pytest.raises(InputError, match="no concepts"):
        check(Taxonomy())


def test_cycles_are_named_and_the_given_taxonomy_is_left_alone():
    tree = tree_of("a<top b<a a<b c<top c<c")
    first, second = check(tree)
    assert (first.reason, first.fix) == (
        "“a” is its own ancestor: a > b > a.",
        [move("a", "b", None)],
    )
    assert second.fix == [move("c", "c", None)]
    assert len(tree.edges) == 5
    assert links_of(fixed(tree, [first, second])) == "a<top b<a c<top"


def test_children_of_obsolete_concepts_go_to_the_nearest_live_ancestor():
    dead = [Concept(id, id, metadata={"obsolete": True}) for id in ("old", "older", "alone")]
    tree = tree_of("older<top old<older a<old b<old b<top", *dead)
    assert brief(tree) == [("obsolete", "a"), ("obsolete", "b")]
    assert links_of(fixed(tree, check(tree))) == "older<top old<older a<top b<top"


def test_a_name_that_many_branches_use_is_no_clash_unless_siblings_share_it():
    others = [Concept(f"{branch}1", "Other") for branch in "abc"]
    tree = tree_of("a<top b<top c<top a1<a b1<b c1<c", *others)
    assert brief(tree) == []
    tree = tree_of("a<top b<top c<top a1<a b1<b c1<c c2<c x<c2", *others, Concept("c2", "others"))
    [finding] = check(tree)
    assert in_words(tree, finding) == "Merge it into “Other”."
    mended = fixed(tree, [finding])
    assert mended.parents()["x"] == ["c1"]
    assert mended.concepts["c1"].synonyms == ["others"]


def test_a_plural_under_its_singular_is_no_clash_but_a_repeat_is():
    assert brief(tree_of("Basketballs<Basketball")) == []
    assert brief(tree_of("basketball<Basketball")) == [("clash", "basketball")]


def test_synonyms_and_translations_clash_too():
    sofa = Concept("sofa", "sofa", synonyms=["couches", "sofas"])
    chair, stool = (
        Concept(n, n, translations={"de": Wording("Stuhl")}) for n in ("chair", "stool")
    )
    tree = tree_of("sofa<seat couch<seat chair<seat stool<seat", sofa, chair, stool)
    assert brief(tree) == [("clash", "sofa"), ("clash", "stool")]


def test_so_do_a_shared_definition_and_a_shared_synonym():
    wordings = {
        "a": ("A drink.", []),
        "b": ("a drink.", []),
        "c": (None, ["x"]),
        "d": (None, ["X"]),
    }
    concepts = (Concept(id, id, *wording) for id, wording in wordings.items())
    assert brief(tree_of("a<top b<top c<top d<top", *concepts)) == [("clash", "b"), ("clash", "d")]


def test_copies_of_one_name_merge_into_one():
    tree = tree_of("", *(Concept(f"c{n}", "tea") for n in range(4)))
    assert list(fixed(tree, check(tree)).concepts) == ["c0"]


@pytest.mark.parametrize(
    ("name", "text", "id"),
    [
        (
            "a.obo",
            "[Term]\nid: X:1\nname: a\n\n[Term]\nid: X:2\nis_a: X:1\n\n"
            "[Term]\nid: X:3\nname: 1984\nis_a: X:1\n",
            "X:2",
        ),
        (
            "a.ttl",
            "@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> ."
            ':a s:prefLabel "a"@en ; s:narrower :b, :tea . :b s:prefLabel "b"@en .',
            "http://example.org/tea",
        ),
    ],
)
def test_a_concept_that_a_file_does_not_name_is_unlabelled(name, text, id):
    assert brief(parse_taxonomy(text.encode(), name)) == [("unlabelled", id)]


def test_codes_that_are_the_labels_throughout_are_labels():
    assert brief(tree_of("A01<A00 A02<A00")) == []


def test_orphans_and_stray_spaces():
    tree = tree_of("a<top", Concept("a", " green\u200b  tea\n"), Concept("lone", "lone"))
    assert brief(tree) == [("orphan", "lone"), ("spacing", "a")]
    assert fixed(tree, check(tree)).concepts["a"].label == "green tea"


def test_a_childless_top_category_among_others_is_only_doubtful():
    [finding] = check(tree_of("tea<drinks bun<food", Concept("gifts", "gifts")))
    assert (finding.kind, finding.confidence) == ("orphan", 0.4)


def test_dismissals_in_the_metadata_hold():
    tree = tree_of("a<top b<a b<top", Concept("lone", "lone"))
    tree.metadata["dismissed"] = [{"concept": "b", "kind": "redundant"}]
    assert brief(tree) == [("orphan", "lone")]
    tree.metadata["dismissed"] = ["b"]
    with pytest.raises(InputError, match="must be a list of"):
        check(tree)


@pytest.mark.parametrize("seed", range(30))
def test_the_fixes_leave_the_transitive_reduction(seed):
    random = Random(seed)
    pairs = [sorted(random.sample(range(9), 2), reverse=True) for _ in range(16)]
    tree = tree_of(" ".join(f"n{child}<n{parent}" for child, parent in pairs))
    mended = fixed(tree, check(tree))
    assert set(mended.to_networkx().edges) == set(nx.transitive_reduction(tree.to_networkx()).edges)
    assert brief(mended) == []


def fixing(tree, *steps):
    return links_of(fixed(tree, [Finding("", "misplaced", 1, "", [step]) for step in steps]))


def test_fixes_follow_merges_and_the_first_move_prevails():
    tree = tree_of("a<top b<top c<top x<a")
    steps = merge("b", "c"), move("x", "a", "b"), move("x", "a", "top")
    assert fixing(tree, *steps) == "a<top c<top x<c"
    assert fixing(tree, merge("a", "x")) == "x<top b<top c<top"


def test_fixes_that_are_stale_or_make_a_cycle_are_refused():
    tree = tree_of("a<top b<top c<top x<a")
    assert fixing(tree, move("x", "b", "a")) == links_of(tree)
    for steps, message in [
        ([move("x", "b", "c")], "no longer under"),
        ([move("y", "a", "b")], "no id in this taxonomy"),
        ([move("a", "top", "b"), move("b", "top", "x")], "cannot be made together"),
    ]:
        with pytest.raises(InputError, match=message):
            fixing(tree, *steps)
