import itertools

import networkx as nx
import pytest
import torch

from raytaxo.metrics import compare
from raytaxo.policy.episode.beliefs import Beliefs, Scores, tree_log_likelihood
from raytaxo.policy.episode.episodes import ABOVE, UNDER, Episodes, ancestor_matrix
from raytaxo.policy.episode.rollout import choose, play
from raytaxo.policy.inference.survey import join
from raytaxo.policy.network.tree_state import visible_matrix
from raytaxo.training.data.example import Example
from raytaxo.training.rewards import Judge, advantages


def start(size, first, **options):
    present = torch.ones(1, size, dtype=torch.bool)
    return Episodes(present, (torch.arange(size) == first)[None], **options)


def act(episodes, kind, term, target):
    size = episodes.present.shape[1]
    assert episodes.legal()[0, kind, term, target]
    episodes.step(torch.tensor([(kind * size + term) * size + target]))


def graph_of(parents):
    graph = nx.DiGraph((p, c) for c, p in enumerate(parents) if p >= 0)
    graph.add_nodes_from(range(len(parents)))
    return graph


def test_terms_go_under_a_term_above_the_root_or_into_an_edge():
    episodes = start(4, 0, fixed_root=False, insert=True)
    act(episodes, UNDER, 1, 0)
    act(episodes, ABOVE, 2, 0)
    act(episodes, ABOVE, 3, 1)
    assert episodes.parents.tolist() == [[2, 3, -1, 0]]
    assert visible_matrix(episodes)[0, 0].tolist() == [True, False, True, True]


@pytest.mark.parametrize(("fixed_root", "insert"), [*itertools.product([False, True], repeat=2)])
def test_going_above_a_term_needs_leave(fixed_root, insert):
    episodes = start(3, 0, fixed_root=fixed_root, insert=insert)
    act(episodes, UNDER, 1, 0)
    assert episodes.legal()[0, ABOVE, 2].tolist() == [not fixed_root, insert, False]


@pytest.mark.parametrize("seed", range(5))
def test_random_play_ends_in_trees_whose_reward_is_their_f1(seed):
    torch.manual_seed(seed)
    sizes = torch.randint(2, 10, (8,))
    present = torch.arange(9) < sizes[:, None]
    gold = (torch.rand(8, 9) * torch.arange(9)).long().where(present & (torch.arange(9) > 0), -1)
    episodes = Episodes(present, present & (torch.arange(9) == 1), fixed_root=False, insert=True)
    for _ in play(episodes, lambda _: torch.zeros(8, 2, 9, 9), torch.rand(8, 9)):
        assert torch.equal(episodes.ancestors, ancestor_matrix(episodes.parents))
    rewards = Judge(gold, 0.5)(episodes)
    for size, ours, theirs, reward in zip(sizes, episodes.parents, gold, rewards, strict=True):
        assert nx.is_arborescence(graph_of(ours[:size].tolist()))
        trees = [
            Example(list("abcdefghi"[:size]), p[:size].tolist()).gold() for p in (ours, theirs)
        ]
        scores = compare(*trees)
        assert reward == pytest.approx((scores["edge_f1"] + scores["ancestor_f1"]) / 200)


def test_joining_keeps_its_starting_tree_and_drops_the_weakest_link_of_a_cycle():
    chances = [{}, {3: 1.0}, {3: 0.9, 1: 0.1}, {2: 0.8, 1: 0.2}, {}, {-1: 0.7, 0: 0.3}]
    assert join(chances, {0: -1, 1: 0}, fallback=0) == [-1, 0, 3, 1, 0, -1]


def test_samples_follow_the_probabilities_and_skip_padding():
    logits = torch.tensor([0.2, 0.0, 0.8, 0.0]).log().clamp(min=-1e4).expand(1000, 4)
    choices, _, _ = choose(logits, (torch.arange(1000) + 0.5) / 1000)
    assert choices.bincount(minlength=4).tolist() == [200, 0, 800, 0]


def test_advantages_are_discounted_returns_less_their_mean():
    rewards = torch.tensor([[[1.0, 2.0], [3.0, 0.0]]])
    assert advantages(rewards, 0.5).tolist() == [[[-0.5, 1.0], [0.5, -1.0]]]


@pytest.mark.parametrize("root", [0, 4], ids=["tree", "forest"])
def test_beliefs_match_a_sum_over_all_trees(root):
    torch.manual_seed(0)
    edges, to_root = torch.randn(2, 1, 5, 5)
    present = torch.tensor([[True] * 4 + [False]])
    scores = Scores(present, torch.tensor([root]), torch.zeros(1, 5), edges, to_root, edges, edges)
    logits = torch.where(torch.arange(5) == root, to_root[0], edges[0])
    below = [term for term in range(4) if term != root]
    picks = itertools.product(*([*below, root] if term in below else [-1] for term in range(5)))
    trees = [tree for tree in picks if nx.is_directed_acyclic_graph(graph_of(tree))]
    chances = torch.tensor([sum(logits[c, t[c]] for c in below) for t in trees]).softmax(0)
    expected = torch.zeros(5, 5)
    for tree, chance in zip(trees, chances, strict=True):
        expected[range(4), tree[:4]] += chance
        likelihood = tree_log_likelihood(scores, torch.tensor([tree])).exp()
        assert likelihood.item() == pytest.approx(chance.item(), rel=1e-4)
    assert torch.allclose(Beliefs.of(scores, torch.ones(2)).parents[0], expected, atol=1e-5)
