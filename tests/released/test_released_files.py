"""Whatever the first release stored still opens whole. make_files.py says how it was made."""

import json
import lzma
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

import raytaxo
from raytaxo.entities.api import load_classifier
from raytaxo.entities.rules import Rules

from .hub import FILES

POLICY = FILES / "model" / "data" / "policy"

pytestmark = pytest.mark.usefixtures("stored_encoder")


def assert_same_edges(edges, recorded):
    def chances(edges):
        return {(edge["child"], edge["parent"]): edge["confidence"] for edge in edges}

    assert chances(edges) == pytest.approx(chances(recorded), abs=0.002)


def test_a_policy_builds_the_same_trees_also_once_saved_again(answers, tmp_path):
    raytaxo.load(POLICY).save(tmp_path / "again")
    for policy in map(raytaxo.load, [POLICY, tmp_path / "again"]):
        assert policy.provenance["scores"]["dev/edge_f1"] > 0
        for tree in answers["trees"]:
            assert_same_edges(policy.build(**tree["request"]).to_dict()["edges"], tree["edges"])


def test_a_lexicon_keeps_its_links_whatever_its_names_look_like(answers):
    lexicon = raytaxo.load(POLICY).network.lexicon
    names = list(answers["lexicon"])
    recalled = lexicon.recall(names)
    for at, (name, above) in enumerate(answers["lexicon"].items()):
        found = {names[link.parent] for link in recalled.get(at, [])}
        if name in ("new", "news"):  # the release stored these as one name, with both senses
            assert {"new": "age", "news": "information"}[name] in found
        else:
            assert found == set(above), name
    plurals = lexicon.recall(["mice", "rodents", "cookies", "cakes"])
    assert {child: links[0].parent for child, links in plurals.items()} == {0: 1, 2: 3}


@pytest.mark.slow
def test_an_mlflow_model_predicts_the_same_trees(answers):
    from raytaxo.tracking.store import set_defaults

    set_defaults()
    import mlflow.pyfunc

    model = mlflow.pyfunc.load_model(str(FILES / "model"))
    trees = model.predict([tree["request"] for tree in answers["trees"]])
    for tree, recorded in zip(trees, answers["trees"], strict=True):
        assert_same_edges(tree["edges"], recorded["edges"])


def test_a_classifier_gives_the_same_probabilities(answers):
    classifier = load_classifier(FILES / "classifier")
    pairs = [(child, parent) for child, parent, _ in answers["classifier"]]
    recorded = [chance for *_, chance in answers["classifier"]]
    assert classifier.probabilities(pairs).tolist() == pytest.approx(recorded, abs=1e-4)
    assert classifier.settings.threshold == 0.4


@pytest.mark.slow
def test_a_run_resumes_from_its_checkpoint(tmp_path):
    (packed,) = FILES.glob("checkpoints/*/*.xz")
    checkpoint = tmp_path / packed.relative_to(FILES).with_suffix("")
    checkpoint.parent.mkdir(parents=True)
    checkpoint.write_bytes(lzma.decompress(packed.read_bytes()))
    words = [f"checkpoints.storage={tmp_path / 'checkpoints'}", f"output={tmp_path / 'policy'}"]
    command = [sys.executable, "-m", "raytaxo.train", "run.yaml", *words]
    run = subprocess.run(command, cwd=FILES, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "Resuming after step 8" in run.stderr
    assert "warm start 9/10" in run.stderr

    # The release made POLICY from this checkpoint. Other trees may be drawn for the last two
    # updates, which moves a weight by a little; a weight in the wrong place is far off.
    released, resumed = (
        load_file(f / "weights.safetensors") for f in (POLICY, tmp_path / "policy")
    )
    trained = [name for name in released if name.startswith(("head.", "actions.", "encoder."))]
    assert len(trained) > 50
    for name in trained:
        torch.testing.assert_close(resumed[name], released[name], atol=0.002, rtol=0, msg=name)


def test_evidence_keeps_its_pairs_sentences_and_definitions(answers):
    evidence = raytaxo.Evidence.load(FILES / "evidence.json")
    for pair, recorded in zip(evidence.pairs, answers["evidence"], strict=True):
        found = pair.to_dict()
        for key in ("hyponym", "hypernym", "count", "patterns"):
            assert found[key] == recorded[key]
        for sentence, before in zip(found["sentences"], recorded["sentences"], strict=True):
            assert before.items() <= sentence.items()
    assert evidence.score("Mice", "rodents", "count") == 2
    assert evidence.score("physics", "science", "count") == 1
    assert evidence.definition("cookies") == "A cookie is a small sweet cake."


def test_a_taxonomy_keeps_all_that_it_says():
    stored = json.loads((FILES / "taxonomy.json").read_text(encoding="utf-8"))
    taxonomy = raytaxo.read_taxonomy(FILES / "taxonomy.json")
    written = taxonomy.to_dict()
    for part in ("concepts", "edges"):
        for now, before in zip(written[part], stored[part], strict=True):
            assert before.items() <= now.items()
    assert stored["metadata"].items() <= taxonomy.metadata.items()
    assert taxonomy.concepts["mouse"].label_in("zh") == "老鼠"
    assert any(edge.evidence for edge in taxonomy.edges)


def test_suffix_rules_still_type_entities():
    assert Rules.read(FILES / "rules.yaml").kinds == [["disease", "illness"], ["drug"]]
    entities = ["arthritis", "Down syndrome", "iron tablet", "old clay tablets"]
    typed = raytaxo.classify(
        entities, ["disease", "drug"], model=FILES / "classifier", rules=FILES / "rules.yaml"
    )
    ruled = {edge.child: edge.parent for edge in typed.edges if edge.metadata["stage"] == "rules"}
    assert ruled == {"arthritis": "disease", "Down syndrome": "disease", "iron tablet": "drug"}
