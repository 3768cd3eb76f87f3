import random

import networkx as nx
import pytest
import torch

import raytaxo
from raytaxo.lexicon.lexicon import WORDNET, Lexicon, Source
from raytaxo.policy.network.features import Pair, pair_features
from raytaxo.policy.policy import Policy
from raytaxo.policy.term_set import TermSet


def source(name, names, parents):
    return Source(name, "en", [next(iter(own), "") for own in names], names, parents)


@pytest.fixture
def lexicon():
    names = [
        {"animal": 5},
        {"fish": 5},
        {"tuna": 1, "tunny": 0},
        {"cactus": 2},
        {"tuna": 0},
        {},
        {"eel": 1},
    ]
    shop = source("shop.en", [{"tins": 1}, {"tuna": 1}, {"sardine": 1}], [[], [0], [0]])
    return Lexicon.of([source(WORDNET, names, [[], [0], [1], [], [3], [1], [5]]), shop])


def recalled(lexicon, terms):
    found = lexicon.recall(terms).items()
    return {(terms[c], terms[link.parent]): link[1:4] for c, links in found for link in links}


def test_every_sense_is_recalled_and_the_familiar_one_weighs_most(lexicon):
    assert recalled(lexicon, ["animals", "cactus", "tuna", "eel", "zorp"]) == {
        ("tuna", "animals"): (2, 1, True),
        ("tuna", "cactus"): (1, 0.5, True),
        ("eel", "animals"): (3, 1, True),
    }


def test_an_unknown_phrase_goes_by_its_head(lexicon):
    terms = ["fish", "cactus", "smoked eels", "eel of the cactus", "eel pie"]
    assert recalled(lexicon, terms) == {
        ("smoked eels", "fish"): (2, 1, False),
        ("eel of the cactus", "fish"): (2, 1, False),
    }


def test_other_taxonomies_are_kept_apart_from_wordnet_and_can_be_hidden(lexicon):
    terms = ["tin", "fish", "tuna"]
    assert [link.parent for link in lexicon.precedents(terms)[2]] == [0]
    assert [link.parent for link in lexicon.recall(terms)[2]] == [1]
    assert lexicon.precedents(terms, hidden=["shop.fr"]) == {}


def test_the_atlas_finds_look_alikes_and_what_is_above_them(lexicon):
    atlas = lexicon.mapped(lambda labels: torch.eye(8)[: len(labels)]).atlas
    query = atlas.project(torch.tensor([[0, 0.1, 1, 0, 0, 0, 0, 0]]))
    cosines, nearest = atlas.nearest(query, 1)
    assert lexicon.labels[nearest.item()] == "sardine" and cosines.item() > 0.9
    assert lexicon.labels[atlas.lines_above(nearest)[0].item()] == "tins"
    assert atlas.nearest(query, 1, lexicon.concepts_from(["shop"]))[0].item() <= 0


def test_features_mark_the_nearest_listed_ancestor_and_synonyms(lexicon):
    terms = ["animal", "fish", "tuna", "tunny"]
    features = pair_features(TermSet(terms, recalled=lexicon.recall(terms)))

    def pairs(channel):
        return set(zip(*features[..., channel].nonzero(), strict=True))

    assert pairs(Pair.RECALLED_AS_NEAREST) == {(1, 0), (2, 1), (3, 1)}
    assert pairs(Pair.RECALLED_AS_SYNONYM) == {(2, 3), (3, 2)}


@pytest.mark.parametrize("seed", range(10))
def test_it_recalls_exactly_the_listed_ancestors_at_their_distance(seed):
    rng = random.Random(seed)
    parents = [rng.sample(range(node), min(node, rng.randint(1, 2))) for node in range(30)]
    graph = nx.DiGraph((child, parent) for child, above in enumerate(parents) for parent in above)
    listed = rng.sample(range(30), 12)
    lexicon = Lexicon.of([source(WORDNET, [{f"t{node}": 0} for node in range(30)], parents)])
    assert recalled(lexicon, [f"t{node}" for node in listed]) == {
        (f"t{child}", f"t{above}"): (steps, 1, True)
        for child in listed
        for above, steps in nx.shortest_path_length(graph, child).items()
        if steps and above in listed
    }


def test_a_repeated_label_gives_few_links(lexicon):
    links = lexicon.recall(["fish"] * 500 + ["eel"] * 500)
    assert max(map(len, links.values())) <= 12


def test_it_is_saved_with_its_policy(lexicon, tiny_policy, tmp_path):
    policy, terms = Policy.open(tiny_policy), ["animal", "tuna", "cactus"]
    assert policy.network.lexicon.recall(terms) == {}
    policy.network.lexicon = lexicon.mapped(policy.network.encoder.embed)
    policy.save(tmp_path)
    opened = Policy.open(tmp_path)
    assert opened.network.lexicon.recall(terms) == lexicon.recall(terms) != {}
    assert torch.equal(opened.network.lexicon.atlas.units, policy.network.lexicon.atlas.units)
    assert set(opened.build(terms).concepts) == set(terms)
    assert raytaxo.load(tmp_path, lexicon=False).network.lexicon.recall(terms) == {}
