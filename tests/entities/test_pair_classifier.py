from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raytaxo.entities.classifier.examples import Labelled, SeedExamples
from raytaxo.entities.classifier.fitting import best_threshold, set_threshold, updates
from raytaxo.entities.classifier.model import Classifier
from raytaxo.entities.classifier.settings import FitSettings
from raytaxo.entities.judging import SHORTLIST, judge
from raytaxo.errors import ModelError
from raytaxo.lexicon.graph import NameGraph

PAIRS = [("oolong", "tea"), ("a very long name of a drink", "drink"), ("tea", "oolong"), ("x", "y")]


@pytest.mark.parametrize("bilstm", [True, False])
@pytest.mark.parametrize("attention", [True, False])
def test_each_head_learns(untrained, lettered, bilstm, attention):
    classifier = untrained(bilstm=bilstm, attention=attention)
    parts = {name.split(".")[1] for name in classifier.weights() if name.startswith("head.")}
    assert ("bilstm" in parts, "attention" in parts) == (bilstm, attention)
    examples = SeedExamples(NameGraph.of_pairs(lettered), complete=False)
    list(updates(classifier, examples, FitSettings(steps=40, batch_size=12, learning_rate=0.01)))
    assert set_threshold(classifier, examples.dev)["f1"] > 85


def test_a_pair_scores_the_same_in_any_company_and_after_saving(untrained, tmp_path):
    classifier = untrained()
    together = classifier.probabilities(PAIRS)
    alone = [classifier.probabilities([pair])[0] for pair in PAIRS]
    assert together == pytest.approx(alone, abs=1e-5)
    assert together[0] != together[2]
    classifier.save(tmp_path)
    assert Classifier.open(tmp_path).probabilities(PAIRS) == pytest.approx(together, abs=5e-3)


def test_damaged_and_newer_classifiers_are_refused(untrained, tmp_path):
    untrained().save(tmp_path)
    (tmp_path / "weights.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelError, match="damaged"):
        Classifier.open(tmp_path)
    (tmp_path / "classifier.json").write_text('{"format_version": 99}')
    with pytest.raises(ModelError, match="Upgrade raytaxo"):
        Classifier.open(tmp_path)


def test_only_shortlisted_and_asked_pairs_are_classified(untrained):
    classifier, terms = untrained(), [f"t{n}" for n in range(600)]
    found, _ = judge(classifier, terms, 40, {599: set(range(40))}, lambda *_: None)
    assert len(found) <= 599 * SHORTLIST + 40
    assert {child for child, _ in found} == set(range(600))
    assert all(parent < 40 and parent != child for child, parent in found)
    expected = classifier.probabilities([("t599", term) for term in terms[:40]])
    assert [found[599, parent] for parent in range(40)] == pytest.approx(expected, abs=1e-5)


def test_the_threshold_has_the_best_f1():
    dev = [Labelled("a", "b", is_a) for is_a in (False, False, True, True)]
    assert best_threshold(np.array([0.1, 0.72, 0.78, 0.9]), dev) == 0.75


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.sampled_from("abcdefgh")] * 2), max_size=12), st.booleans())
def test_negatives_avoid_known_ancestors_even_in_cycles(links, complete):
    leaves = [(f"leaf{n}", "abcdefgh"[n % 8]) for n in range(24)]
    lexicon = NameGraph.of_pairs(links + leaves)
    examples = SeedExamples(lexicon, complete=complete)
    drawn = examples.draw(Random(0), 50).pairs
    for child, parent, is_a in drawn + examples.dev:
        if child in lexicon.senses:
            assert (parent in lexicon.ancestors(child)) == is_a
    dev_children = {pair.child for pair in examples.dev if pair.is_a}
    assert dev_children.isdisjoint(pair.child for pair in drawn if pair.is_a)


def test_seeds_get_random_sibling_and_reversed_negatives(lettered):
    concepts = {parent for _, parent in lettered}
    pairs = SeedExamples(NameGraph.of_pairs(lettered), complete=False).draw(Random(0), 60).pairs
    shapes = {(p.child in concepts, p.parent in concepts) for p in pairs if not p.is_a}
    assert shapes == {(False, True), (False, False), (True, False)}
