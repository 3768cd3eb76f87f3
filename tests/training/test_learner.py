"""The learner and an actor in one process."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from raytaxo import RaytaxoError
from raytaxo.training import objective, options, origin
from raytaxo.training.config import Phase
from raytaxo.training.data.dataset import load_dataset
from raytaxo.training.distributed.actor import RolloutActor
from raytaxo.training.distributed.flat import flatten, trainable
from raytaxo.training.distributed.learner import MOST_SKIPS_IN_A_ROW, Learner, rate_scale
from raytaxo.training.distributed.rollouts import deal

seeded = settings(derandomize=True, deadline=None, max_examples=50)


@pytest.fixture
def config(task):
    return options.configure(task)


@pytest.fixture
def examples(config):
    return load_dataset(config.data, config.policy).sample(0, 1, config.warm_start.trees)


@pytest.fixture
def learner(config):
    learner = Learner(origin.first_policy(config))
    learner.begin(config.warm_start, {})
    return learner


@pytest.fixture
def gradient(config, learner):
    actor = RolloutActor()
    actor.start(config.policy, seed=99, threads=1, use_gpu=False)
    return lambda trees, phase="warm_start": actor.gradient(
        learner.weights(), trees, phase, config.objective
    )


def test_an_update_is_plain_adamw_on_the_clipped_mean_gradient(config, learner, gradient, examples):
    learner.update([gradient(examples)], done=0)

    phase, policy = config.warm_start, origin.first_policy(config)
    groups = [
        {"params": policy.network.encoder_parameters(), "lr": phase.encoder_rate},
        {"params": policy.network.head_parameters(), "lr": phase.head_rate},
    ]
    objective.backward(policy, examples, "warm_start", config.objective)
    for parameter in trainable(policy.network):
        parameter.grad = None if parameter.grad is None else parameter.grad / len(examples)
    torch.nn.utils.clip_grad_norm_(trainable(policy.network), phase.clip)
    torch.optim.AdamW(groups, weight_decay=phase.weight_decay).step()
    np.testing.assert_allclose(
        learner.weights().flat, flatten(policy.weights().values()), atol=2e-6
    )


@pytest.mark.parametrize("phase", ["warm_start", "reinforce"])
def test_any_split_of_the_trees_gives_the_same_gradient(gradient, examples, phase):
    whole = gradient(examples, phase).flat
    parts = gradient(examples[::2], phase).flat + gradient(examples[1::2], phase).flat
    assert np.linalg.norm(whole - parts) < 1e-3 * np.linalg.norm(whole)


def test_a_parameter_that_the_loss_does_not_reach_does_not_even_decay(learner, gradient, examples):
    parameters = trainable(learner.policy.network)
    before = [parameter.clone() for parameter in parameters]
    found = gradient(examples)
    found.reached[0] = False
    learner.update([found], done=0)
    moved = np.array([not torch.equal(*pair) for pair in zip(parameters, before, strict=True)])
    assert moved.any()
    assert not moved[~found.reached].any()


@pytest.mark.parametrize("poison", [np.nan, np.inf, -np.inf])
def test_a_non_finite_gradient_never_reaches_the_weights(learner, gradient, examples, poison):
    good, bad = gradient(examples[:2]), gradient(examples[2:])
    bad.flat[5] = poison
    before = learner.weights().flat
    for _ in range(MOST_SKIPS_IN_A_ROW - 1):
        assert learner.update([good, bad], done=0) == {"skipped": 1}
    with pytest.raises(RaytaxoError, match="not finite"):
        learner.update([good, bad], done=0)
    assert np.array_equal(learner.weights().flat, before)
    assert learner.moments() == {}


@seeded
@given(st.integers(1, 300), st.floats(0, 1))
def test_every_step_has_a_rate_and_one_has_the_peak(steps, warm_up):
    scales = [rate_scale(Phase(steps=steps, warm_up=warm_up), done) for done in range(steps)]
    assert min(scales) > 0
    assert max(scales) == 1


@seeded
@given(st.lists(st.integers(1, 200), min_size=1), st.integers(1, 8))
def test_shares_hold_every_tree_and_differ_by_one_tree_at_most(sizes, actors):
    shares = deal(sizes, actors, float)
    assert sorted(size for share in shares for size in share) == sorted(sizes)
    assert len(shares) == min(actors, len(sizes))
    assert max(map(sum, shares)) - min(map(sum, shares)) <= max(sizes)
