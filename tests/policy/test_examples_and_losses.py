import networkx as nx
import pytest
import torch

from raytaxo.metrics import calibration_error, compare, suffix_rule
from raytaxo.policy.network.features import Pair, pair_features
from raytaxo.policy.policy import Policy
from raytaxo.policy.settings import PolicySettings
from raytaxo.policy.term_set import Mention, TermSet
from raytaxo.training.data.dataset import DataSettings, champion_dev, load_dataset
from raytaxo.training.data.example import Example
from raytaxo.training.data.hierarchy import Hierarchy
from raytaxo.training.objective import ObjectiveSettings, backward


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    test = tmp_path_factory.mktemp("data") / "test.ptb"
    test.write_text("(animal (Dog poodle) person)\n")
    return load_dataset(DataSettings(test=[test], max_terms=20), "en")


def test_drawn_sets_are_trees_without_dev_or_test_terms(dataset):
    left_out = {term for tree in champion_dev("en") for term in tree.terms}
    left_out |= {"animal", "dog", "poodle", "person"}
    examples = dataset.sample(0, 0, 400)
    for example in examples:
        assert len(example.terms) <= 20
        graph = nx.DiGraph((p, c) for c, p in enumerate(example.parents))
        assert nx.is_arborescence(graph)
        assert example.parents.count(-1) == 1
    assert left_out.isdisjoint(term for example in examples for term in example.terms)
    assert examples[7] == dataset.example(0, 0, 7)
    for hint in ("root_given", "definitions", "mentions", "known", "recalled"):
        assert 20 < sum(bool(getattr(example, hint)) for example in examples) < 250


def test_the_lexicon_knows_nothing_of_dev_or_test_trees(dataset):
    assert dataset.lexicon.recall(["hammer", "mallet"])
    for terms in [["animal", "dog", "poodle", "dogs"], *(tree.terms for tree in dataset.dev)]:
        assert dataset.lexicon.recall(terms) == {}


def test_a_run_without_wordnet_keeps_its_starting_lexicon_but_for_its_dev_terms(dataset, tmp_path):
    (tmp_path / "train.ptb").write_text("(shape (polygon square) circle)")
    (tmp_path / "dev.ptb").write_text("(hammer mallet)")
    files = {name: [tmp_path / f"{name}.ptb"] for name in ("train", "dev")}
    lexicon = load_dataset(DataSettings(wordnet=False, **files), "en", dataset.lexicon).lexicon
    assert set(lexicon.recall(["hammer", "mallet", "shellfish", "lobster"])) == {3}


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
