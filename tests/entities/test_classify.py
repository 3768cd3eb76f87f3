import json

import networkx as nx
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import raytaxo
from raytaxo.cli import main
from raytaxo.entities.claims import Claim
from raytaxo.entities.merging import merge, upheld
from raytaxo.entities.pipeline import run
from raytaxo.entities.request import ClassifyRequest
from raytaxo.entities.suffixes import Suffixes
from raytaxo.errors import InputError, LimitError
from raytaxo.taxonomy import Concept, Edge, Taxonomy


def stages(taxonomy):
    edges = (e for e in taxonomy.edges if taxonomy.concepts[e.child].metadata["role"] == "entity")
    return {(edge.child, edge.parent): edge.metadata["stage"] for edge in edges}


def test_rules_add_edges_and_an_entity_may_have_several_concepts_or_none(models):
    found = raytaxo.classify(
        ["肺炎", "大肠杆菌", "桌子", "常见疾病"],
        ["疾病", "常见疾病", "细菌", "微生物"],
        hierarchy=True,
        model=models["zh", "perhaps"],
    )
    assert found.parents() == {
        "常见疾病": ["疾病"],
        "微生物": [],
        "疾病": [],
        "细菌": ["微生物"],
        "大肠杆菌": ["微生物", "细菌"],
        "桌子": [],
        "肺炎": ["疾病"],
    }
    assert set(stages(found).values()) == {"rules"}
    assert found.metadata["untyped"] == ["桌子"]


def test_rules_remove_the_edges_that_they_contradict(models):
    concepts = ["疾病", "肠道细菌", "话题"]
    found = raytaxo.classify(["肺炎"], concepts, language="zh", model=models["zh", "yes"])
    assert stages(found) == {("肺炎", "疾病"): "rules", ("肺炎", "话题"): "classifier"}


def test_concepts_of_two_kinds_stay_apart(models):
    found = raytaxo.classify(["头痛"], ["疾病", "症状"], language="zh", model=models["zh", "yes"])
    assert found.parents() == {"疾病": [], "症状": [], "头痛": ["症状"]}


def test_a_concept_far_less_likely_than_the_best_is_dropped():
    terms = ["fruit", "food", "microbe", "banana"]
    suffixes = Suffixes(terms, 3, ClassifyRequest.of(terms[3:], terms[:3]).rules, [])
    claims = upheld([], {(3, 0): 0.8, (3, 1): 0.75, (3, 2): 0.55}, 0.5, suffixes)
    assert [terms[claim.parent] for claim in claims] == ["fruit", "food"]


def test_concepts_are_linked_only_when_asked_or_given(models, tiny_policy):
    concepts = ["disease", "skin disease", "drug"]
    for model in (models["en", "yes"], tiny_policy):
        found = raytaxo.classify(["acne"], concepts, model=model)
        assert set(concepts) <= set(found.roots)
        assert found.parents()["acne"]
        text = raytaxo.mine(["We study diseases such as skin diseases."])
        linked = raytaxo.classify(["acne"], concepts, text, model=model, hierarchy=True)
        assert linked.parents()["skin disease"] == ["disease"]
    given = Taxonomy(
        [Concept("1", "disease", "an illness"), Concept("2", "rash")], [Edge("2", "1")]
    )
    found = raytaxo.classify(["acne"], given, model=tiny_policy)
    assert (found.parents()["rash"], found.parents()["disease"]) == (["disease"], [])
    assert found.concepts["disease"].definition == "an illness"


def test_seeds_and_sure_rules_prevail_over_a_policy(tiny_policy):
    found = raytaxo.classify(
        ["goat", "hepatitis", "zorp"],
        ["animal", "disease"],
        seeds=[("goat", "animal")],
        model=tiny_policy,
    )
    chosen = stages(found)
    assert (chosen.pop(("goat", "animal")), chosen.pop(("hepatitis", "disease"))) == (
        "seeds",
        "rules",
    )
    assert [(child, stage) for (child, _), stage in chosen.items()] == [("zorp", "policy")]


def test_the_classifier_strikes_out_only_unsure_rules(models):
    terms = ["sea horse", "hepatitis"], ["horse", "disease"]
    assert len(stages(raytaxo.classify(*terms, model=models["en", "perhaps"]))) == 2
    sceptical = raytaxo.classify(*terms, model=models["en", "no"])
    assert stages(sceptical) == {("hepatitis", "disease"): "rules"}


def test_seeds_give_edges_through_unlisted_terms_and_teach_rules(models):
    seeds = [(f"{start}osaurus", "theropod") for start in ("all", "meg", "spin", "tarb", "torv")]
    seeds.append(("Theropods", "dinosaur"))
    found = raytaxo.classify(
        ["Allosaurus", "Stegosaurus"], ["Dinosaurs"], seeds=seeds, model=models["en", "perhaps"]
    )
    assert stages(found) == {
        ("Allosaurus", "Dinosaurs"): "seeds",
        ("Stegosaurus", "Dinosaurs"): "rules",
    }
    learned = {"endings": ["-osaurus"], "gives": ["dinosaur"], "precision": 0.833}
    assert learned in found.metadata["learned_rules"]


def test_a_corpus_gives_edges_with_their_sentences(models):
    sentence = "They keep animals such as goats and sheep."
    corpus = raytaxo.mine([sentence])
    found = raytaxo.classify(["goat", "rock"], ["animal"], corpus, model=models["en", "perhaps"])
    assert stages(found) == {("goat", "animal"): "patterns"}
    assert found.edges[0].evidence[0]["sentence"] == sentence


def test_an_untyped_entity_joins_the_members_that_it_resembles(models):
    seeds = [(f"xxxxxx{n}", "animal") for n in "abcde"] + [(f"zzzzzz{n}", "rock") for n in "abcde"]
    entities = [*dict(seeds), "xxxxxxq", "zzzzzzq"]
    found = raytaxo.classify(
        entities, ["animal", "rock"], seeds=seeds, model=models["en", "perhaps"]
    )
    resembling = {pair for pair, stage in stages(found).items() if stage == "resemblance"}
    assert resembling == {("xxxxxxq", "animal"), ("zzzzzzq", "rock")}


def test_adapting_lasts_for_one_request(untrained, lettered):
    classifier = untrained()
    weights = {name: weight.clone() for name, weight in classifier.weights().items()}
    seeds, unseen = [p for i, p in enumerate(lettered) if i % 10], lettered[::10]
    request = ClassifyRequest.of(*zip(*unseen, strict=True), seeds=seeds)
    plain, adapted = run(classifier, request, adapt=False), run(classifier, request)

    def errors(taxonomy):
        return len(set(unseen) ^ set(stages(taxonomy)))

    assert adapted.metadata["adaptation"]["used"]
    assert errors(adapted) < errors(plain)
    assert all(torch.equal(weights[name], now) for name, now in classifier.weights().items())
    assert run(classifier, request, adapt=False).to_dict() == plain.to_dict()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.builds(
            Claim,
            st.integers(0, 7),
            st.integers(0, 4),
            st.sampled_from(["rules", "patterns", "classifier"]),
            st.floats(0, 1),
            st.just([]),
        ),
        max_size=30,
    )
)
def test_the_merge_leaves_no_cycle_and_keeps_seeds_and_entities(claims):
    edges = merge([*claims, Claim(0, 1, "seeds", 1.0, [])], "abcdeXYZ", 5)
    graph = nx.DiGraph([(edge.child, edge.parent) for edge in edges])
    assert nx.is_directed_acyclic_graph(graph)
    assert nx.has_path(graph, "a", "b")
    assert all(graph.has_edge("XYZ"[c.child - 5], "abcde"[c.parent]) for c in claims if c.child > 4)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"entities": [" "]}, InputError, "no entities"),
        ({"concepts": "animal"}, InputError, "Give the concepts as a list"),
        ({"entities": ["肺炎"], "language": "en"}, InputError, "language zh"),
        ({"language": "zh"}, InputError, "language en"),
        ({"language": "fr", "method": "pairs"}, InputError, "en and zh"),
        ({"language": "xx"}, InputError, "Choose from: en, zh"),
        ({"seeds": {"goat": "animal"}.keys()}, InputError, "pair of terms"),
        ({"seeds": [("x" * 999, "animal")]}, LimitError, "characters"),
        ({"corpus": ["text"]}, InputError, "raytaxo.mine"),
        ({"concepts": map(str, range(10_001))}, LimitError, "10,000"),
    ],
)
def test_bad_requests_are_explained(arguments, error, message):
    with pytest.raises(error, match=message):
        raytaxo.classify(**{"entities": ["goat"], "concepts": ["animal"]} | arguments)


def test_the_command_takes_files_of_terms_seeds_and_rules(models, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    files = {
        "entities.txt": "goat\nquartzite\nhepatitis\n",
        "concepts.txt": "animal\nrock\ndisease\n",
        "seeds.csv": "child,parent\ngoat,animal\n",
        "rules.yaml": "rules:\n  - {endings: [-ite], gives: rock}\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    command = "classify entities.txt concepts.txt --seeds seeds.csv --rules rules.yaml --model"
    main([*command.split(), str(models["en", "no"]), "-o", "out.json"])
    edges = json.loads((tmp_path / "out.json").read_text())["edges"]
    assert [(e["child"], e["parent"], e["metadata"]["stage"]) for e in edges] == [
        ("goat", "animal", "seeds"),
        ("quartzite", "rock", "rules"),
    ]
    assert "No concept for 1: 'hepatitis'" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="classifier is for 'zh'"):
        main([*command.split(), str(models["zh", "no"])])
