"""Each verb with an advisor. The policy is untrained, so what is right is the advisor's doing."""

import json
import random

import networkx as nx
import pytest

import raytaxo
from raytaxo.cli import main
from raytaxo.taxonomy import Concept, Edge, Taxonomy

PETS = {"dog": "animal", "cat": "animal", "poodle": "dog", "beagle": "dog", "tabby": "cat"}
TERMS = ["animal", *PETS]


def links(tree):
    return {edge.child: edge.parent for edge in tree.edges}


def taxonomy(parents):
    names = sorted({*parents, *parents.values()})
    return Taxonomy([Concept(n, n) for n in names], [Edge(*link) for link in parents.items()])


def family_tree(size, children=4):
    return {f"t{i}": f"t{(i - 1) // children}" for i in range(1, size)}


def test_build_takes_the_advice_and_says_who_chose(alone, advised, oracle):
    oracle.parents = PETS
    own, tree = links(alone.build(TERMS)), advised().build(TERMS)
    assert links(tree) == PETS
    for edge in tree.edges:
        agreed = own.get(edge.child) == edge.parent
        assert edge.metadata["chosen_by"] == ("both" if agreed else "advisor")
        assert (edge.child in tree.metadata["review"]) != agreed
    assert tree.metadata["advisor"] == {"model": "mock", "weight": 0.7}


def test_a_given_root_outranks_the_advisor(advised, oracle):
    oracle.parents = PETS
    tree = advised().build(TERMS, root="dog")
    assert tree.roots == ["dog"]
    assert links(tree)["tabby"] == "cat"


@pytest.mark.parametrize("seed", range(12))
def test_any_advice_gives_a_forest_over_exactly_the_terms(advised, oracle, seed):
    rng = random.Random(seed)
    terms = [f"t{i}" for i in range(rng.choice([2, 9, 50]))] + ["T1", "a\n3: b"]

    def spoil(text, reply):
        found = json.loads(reply)["links"]
        kept = [[t, rng.randint(0, len(found))] for t, _ in found if rng.random() < 0.8]
        return json.dumps({"links": kept, "unsure": rng.choices(range(60), k=9)})

    oracle.spoil, single = spoil, seed % 3
    root = "t1" if single == 1 else None
    tree = advised(window=40).build(terms, root, one_root=single == 2)
    graph = tree.to_networkx()
    assert set(graph) == set(terms)
    assert nx.is_arborescence(graph) if single else nx.is_branching(graph)
    assert all(0 <= edge.confidence <= 1 for edge in tree.edges)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I cannot help with that.",
        '{"links":[[1,2],[3,',
        '{"links":"dog"}',
        '{"links":[[1,99],[2,-4],[3,1]]}',
        '{"links":[[1,2],[2,1],[3,4],[4,3]]}',
        (200, "<html>"),
        (200, '{"choices":[]}'),
    ],
)
def test_an_unusable_answer_leaves_the_policys_tree(alone, advised, oracle, reply, caplog):
    oracle.spoil = lambda *_: reply
    tree = advised().build(TERMS)
    assert links(tree) == links(alone.build(TERMS))
    assert {edge.metadata["chosen_by"] for edge in tree.edges} == {"policy"}
    assert "left out" in caplog.text


def test_an_advisor_that_fails_the_probes_is_set_aside(alone, advised, chat, caplog):
    chat.answer = lambda _: json.dumps({"links": [[n, 1] for n in range(2, 17)]})
    tree = advised().build(TERMS)
    assert links(tree) == links(alone.build(TERMS))
    assert tree.metadata["advisor"]["weight"] == 0
    assert "set aside" in caplog.text
    assert "poodle" not in json.dumps(chat.requests)


def test_extend_descends_a_taxonomy_too_large_to_show(advised, oracle, chat):
    oracle.parents = parents = family_tree(150)
    new = ["t149", "t120", "t90"]
    base = taxonomy({child: parent for child, parent in parents.items() if child not in new})
    assert links(advised(window=40).extend(base, new)) == parents
    assert max(request["messages"][1]["content"].count(": t") for request in chat.requests) <= 43


def test_classify(tiny_policy, advised, oracle):
    oracle.parents = PETS
    tree = raytaxo.classify(
        ["poodle", "beagle", "tabby"], ["cat", "dog"], model=tiny_policy, advisor=advised().advisor
    )
    assert links(tree) == {"poodle": "dog", "beagle": "dog", "tabby": "cat"}
    assert {edge.metadata["chosen_by"] for edge in tree.edges} <= {"advisor", "both"}


def test_organize_takes_a_proposed_name_as_text(advised, oracle):
    oracle.parents = {"poodle": "<b>dog</b>", "beagle": "<b>dog</b>", "oak": "tree", "elm": "tree"}
    tree = advised().organize(list(oracle.parents))
    assert links(tree) == oracle.parents
    assert tree.concepts["tree"].metadata["proposed"]
    assert {edge.metadata["chosen_by"] for edge in tree.edges} == {"advisor"}


def test_audit_finds_a_moved_concept_and_offers_the_fix(advised, oracle):
    oracle.parents = PETS
    findings = advised().audit(taxonomy(PETS | {"beagle": "cat"}))
    [first, *others] = [finding for finding in findings if finding.kind == "misplaced"]
    assert first.fix == [{"op": "move", "concept": "beagle", "from": "cat", "to": "dog"}]
    assert first.confidence >= 0.7 and not others


def test_the_command_counts_a_dry_run_and_then_pays_once(
    tiny_policy, oracle, chat, tmp_path, capsys
):
    oracle.parents = PETS
    listed, output = tmp_path / "terms.csv", tmp_path / "tree.json"
    listed.write_text("".join(f"x{term},{term}\n" for term in ["term", *TERMS]))
    command = ["build", str(listed), "--columns", "header=1,name=B,ignore=A", "-o", str(output)]
    command += ["--model", tiny_policy, "--advisor", chat.url, "--advisor-model", tmp_path.name]
    with pytest.raises(SystemExit) as stop:
        main([*command, "--dry-run"])
    assert not stop.value.code and not chat.requests and not output.exists()
    assert "would take 3 calls" in capsys.readouterr().out
    main(command)
    main(command)
    assert len(chat.requests) == 3
    assert links(raytaxo.read_taxonomy(output)) == PETS
