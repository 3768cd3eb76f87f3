"""One small task, one two-CPU cluster and one finished run, shared by the training tests."""

import pytest
from clusters import ray_cluster

from raytaxo.training import options

# A term ends in its parent, which even a random encoder can learn from the string features.
TRAIN = """\
(tea (green_tea iced_green_tea hot_green_tea) black_tea)
(dog (toy_dog old_toy_dog) guard_dog (sled_dog big_sled_dog))
(saw (band_saw new_band_saw) hand_saw)
(boat tug_boat fire_boat sail_boat)
"""
DEV = """\
(pie (fruit_pie hot_fruit_pie cold_fruit_pie) meat_pie)
(shoe gym_shoe (snow_shoe old_snow_shoe) tap_shoe)
(game card_game (ball_game new_ball_game) (word_game easy_word_game))
"""

# A dead node is noticed in seconds and not in half a minute.
QUICK_HEALTH_CHECKS = {
    "RAY_health_check_initial_delay_ms": "0",
    "RAY_health_check_period_ms": "500",
    "RAY_health_check_failure_threshold": "3",
}


@pytest.fixture(scope="package")
def task(tiny_encoder, tmp_path_factory):
    """The options of a run of a few seconds."""
    folder = tmp_path_factory.mktemp("task")
    (folder / "train.ptb").write_text(TRAIN)
    (folder / "dev.ptb").write_text(DEV)
    return {
        "policy.encoder": tiny_encoder,
        "policy.precision": "float32",
        "policy.state_dim": 16,
        "data.wordnet": False,
        "data.train": str(folder / "train.ptb"),
        "data.dev": str(folder / "dev.ptb"),
        "warm_start.steps": 6,
        "warm_start.trees": 4,
        "warm_start.evaluate_every": 1,
        "reinforce.steps": 3,
        "reinforce.trees": 4,
        "reinforce.evaluate_every": 1,
        "actors.count": 2,
        "tracking.pictures": 0,
    }


@pytest.fixture(scope="package")
def cluster():
    with ray_cluster(dashboard=False, env=QUICK_HEALTH_CHECKS) as running, running.connected():
        yield running


@pytest.fixture(scope="package")
def reference(cluster, task, tmp_path_factory):
    """The outcome and output folder of the task on two actors, with nothing going wrong."""
    from raytaxo.training.loop import train

    output = tmp_path_factory.mktemp("reference")
    settings = {
        "output": str(output),
        "tracking.pictures": 2,
        "checkpoints.storage": str(output.parent / "reference-checkpoints"),
        "checkpoints.keep": True,
    }
    return train(options.configure(task | settings)), output
