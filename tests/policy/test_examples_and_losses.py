import networkx as nx
import pytest
import torch

from raytaxo.metrics import calibration_error, compare, suffix_rule
from raytaxo.policy.network.features import Pair, pair_features
from raytaxo.policy.policy import Policy
from raytaxo.policy.settings import PolicySettings
from raytaxo.policy.term_set import Mention, TermSet
from raytaxo.training.data.dataset import champion_dev, load_dataset
from raytaxo.training.data.example import Example
from raytaxo.training.data.hierarchy import Hierarchy
from raytaxo.training.data.settings import DataSettings
from raytaxo.training.objective import ObjectiveSettings, backward


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    test = tmp_path_factory.mktemp("data") / "test.ptb"
    test.write_text("(animal (Dog poodle) person)\n")
    return load_dataset(DataSettings(test=[test], max_terms=20), PolicySettings())


def test_drawn_sets_are_forests_without_dev_or_test_terms(dataset):
    left_out = {term for tree in champion_dev("en") for term in tree.terms}
    left_out |= {"animal", "dog", "poodle", "person"}
    examples = dataset.sample(0, 0, 400)
    for example in examples:
        assert len(example.terms) <= 2 * 20 + 10  # strays and synonyms come on top
        graph = nx.DiGraph((p, c) for c, p in enumerate(example.parents))
        assert nx.is_arborescence(graph)
        assert all(example.parents[a] == example.parents[b] for a, b in example.twins.items())
    assert 60 < sum(len(example.tops) > 1 for example in examples) < 160
    assert left_out.isdisjoint(term for example in examples for term in example.terms)
    assert examples[7] == dataset.example(0, 0, 7)
    for hint in ("root_given", "definitions", "mentions", "known", "recalled", "twins"):
        assert 20 < sum(bool(getattr(example, hint)) for example in examples) < 250


def test_a_policy_without_forests_is_given_single_trees():
    dataset = load_dataset(DataSettings(max_terms=20), PolicySettings(forests=False))
    assert all(len(e.tops) == 1 and not e.twins for e in dataset.sample(0, 0, 100))


def test_the_lexicon_is_whole_but_is_not_used_on_dev_or_test_trees(dataset):
    assert set(dataset.lexicon.recall(["animal", "dog", "poodle"])) == {1, 2}
    for tree in dataset.dev + dataset.test:
        assert (tree.recalled, tree.request().hidden) == ({}, None)


def test_only_files_named_for_the_lexicon_enter_it_and_none_gives_its_own_trees_away(tmp_path):
    for name in ("private", "shop", "other"):
        (tmp_path / f"{name}.ptb").write_text(f"(shape (polygon square) {name})")
    private, shop, other = (tmp_path / f"{name}.ptb" for name in ("private", "shop", "other"))
    common = {"wordnet": False, "train": [private, shop], "held_out": [other]}
    dataset = load_dataset(DataSettings(**common, lexicon=[shop]), PolicySettings())
    assert "shop" in dataset.lexicon.names and "private" not in dataset.lexicon.names
    examples = dataset.sample(0, 0, 60)
    assert {e.hidden for e in examples if e.precedents} == {("private",)}
    kept = load_dataset(DataSettings(**common), PolicySettings(), dataset.lexicon).lexicon
    assert kept is dataset.lexicon


def test_a_left_out_concept_takes_its_synonyms_along_and_is_skipped_over():
    names = [{"animal": 1}, {"dog": 1, "hound": 1}, {"poodle": 1, "cat": 1}]
    tree = Hierarchy(names, [[], [0], [1]]).without({"dog", "cat"})
    assert tree.names == [{"animal": 1}, {}, {"poodle": 1}]
    assert tree.whole(0) == Example(["animal", "poodle"], [-1, 0])


@pytest.mark.parametrize("phase", ["warm_start", "reinforce"])
@pytest.mark.parametrize("architecture", ["list", "pair"])
def test_the_gradient_of_a_batch_is_the_sum_of_its_trees(
    dataset, tiny_encoder, architecture, phase
):
    settings = PolicySettings(encoder=tiny_encoder, architecture=architecture, precision="float32")
    objective = ObjectiveSettings(end_to_end=True, rollouts=3, episode_terms=7)
    examples = dataset.sample(1, 0, 3)

    def gradient(shares):
        policy = Policy.create(settings, seed=0, device="cpu")
        for share in shares:
            backward(policy, share, phase, objective)
        assert any(weight.grad.any() for weight in policy.network.encoder_parameters())
        weights = policy.network.parameters()
        return torch.cat([weight.grad.flatten() for weight in weights if weight.grad is not None])

    whole, apart = gradient([examples]), gradient([[example] for example in examples])
    assert (whole - apart).norm() < 1e-3 * whole.norm()


def test_pair_features():
    terms = ["tea", "green tea", "iced green teas", "drink", "绿茶", "茶"]
    definitions, mentions = {0: "a drink made from tea leaves"}, {1: [Mention(3, 2, True)]}
    features = pair_features(TermSet(terms, None, definitions, mentions, {0: [3]}))

    def pairs(channel):
        return set(zip(*features[..., channel].nonzero(), strict=True))

    assert pairs(Pair.ENDS_WITH) == {(1, 0), (2, 0), (2, 1), (4, 5)}
    assert pairs(Pair.LONGEST_ENDING) == {(1, 0), (2, 1), (4, 5)}
    assert pairs(Pair.FIRST_IN_DEFINITION) == pairs(Pair.KNOWN_PARENT) == {(0, 3)}
    assert pairs(Pair.MINED) == {(1, 3)}


def test_metrics():
    terms = ["drink", "tea", "green tea", "oolong"]
    scores = compare(suffix_rule(terms, "drink"), Example(terms, [-1, 0, 1, 1]).gold())
    assert scores["edge_f1"] == pytest.approx(200 / 3)
    assert scores["ancestor_f1"] == pytest.approx(800 / 9)
    assert scores["root_accuracy"] == 100
    assert calibration_error([(0.9, True), (0.9, False), (0.1, False)]) == pytest.approx(0.3)
