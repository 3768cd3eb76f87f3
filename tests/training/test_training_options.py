from pathlib import Path

import pytest
import yaml

from raytaxo import InputError, train
from raytaxo.training import options
from raytaxo.training.config import TrainConfig
from raytaxo.training.sweep.settings import read_sweep

SWEEPS = Path(__file__).parents[2] / "tune_configs"


def configure(*words):
    return options.configure(options.parse([str(word) for word in words]))


def test_overrides_beat_a_file_which_beats_a_preset(tmp_path):
    file = tmp_path / "mine.YML"
    file.write_text("warm_start: {steps: 7}\nreinforce.trees: 3\nseed: 1", encoding="utf-8-sig")
    config = configure("seed=2", "smoke", file, "warm_start.head_rate=5e-5", "name=2024")
    assert (config.seed, config.warm_start.steps, config.reinforce.trees) == (2, 7, 3)
    assert (config.warm_start.head_rate, config.name) == (5e-5, "2024")
    assert config.registered_name == "raytaxo-smoke"


def test_one_reinforce_setting_leaves_the_others_at_reinforces_own_defaults():
    expected = TrainConfig().reinforce.model_copy(update={"trees": 3})
    assert configure("reinforce.trees=3").reinforce == expected


def test_the_config_that_a_run_records_can_be_run_again(tmp_path):
    config = configure("smoke", "data.train=a.ptb", "actors.gpus=0.5")
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config.model_dump(mode="json")))
    assert configure(tmp_path / "config.yaml").model_dump() == config.model_dump()


def test_a_taxonomy_file_means_fine_tuning(tmp_path):
    (tmp_path / "a=b.ttl").touch()
    config = configure(tmp_path / "a=b.ttl", "seed=1")
    assert str(config.data.taxonomy) == str(tmp_path / "a=b.ttl")
    assert (config.start_from, config.data.wordnet) == ("shipped", False)


@pytest.mark.parametrize("name", options.preset_names())
def test_presets_have_steps_to_run(name):
    assert configure(name).steps > 0


def test_every_setting_has_help():
    assert [k for k, (field, _) in options.fields(TrainConfig()) if not field.description] == []


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("warm_start.step=3", "Did you mean warm_start.steps"),
        ("state_dim=3", "Did you mean policy.state_dim"),
        ("actors=2", "Did you mean actors.count"),
        ("warm_start.steps=many", "warm_start.steps: Input should be a valid integer"),
        ("reinforce.head_rate=.nan", "reinforce.head_rate: Input should be a finite number"),
        ("registered_name=a/b", "registered_name: String should match"),
        ("seed=[", "not valid YAML"),
        ("smoek", "not a file, a KEY=VALUE or a preset"),
        ("output=/dev/null/policy", "not a writable folder"),
    ],
)
def test_a_bad_word_is_named_before_anything_starts(word, message):
    with pytest.raises(SystemExit, match=message):
        train.main([word])


@pytest.mark.parametrize("path", sorted(SWEEPS.glob("*.yaml")), ids=lambda path: path.stem)
def test_shipped_sweeps_take_overrides(path):
    sweep = read_sweep(path, ["seed=3", "sweep.concurrent=1", "sweep.grid.objective.rollouts=[2]"])
    assert options.configure(sweep.shared()).seed == 3
    assert (sweep.name, sweep.concurrent, sweep.grid["objective.rollouts"]) == (path.stem, 1, [2])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("samples: 2", "searches nothing"),
        ("gird: {seed: [1]}", "gird: Extra inputs"),
        ("grid: [seed]", "should hold 'key: value'"),
        ("grid: {sead: [1]}", "Did you mean seed"),
        ("grid: {policy.state_dim: [50, -1]}", "policy.state_dim: Input should be greater"),
        ("grid: {actors.count: [1, 2]}", "cannot vary between trials"),
        ("{grid: {warm_start.trees: [1]}, share_warm_start: true}", "with share_warm_start"),
        ("log_uniform: {warm_start.head_rate: [0.1, 0.01]}", "lowest, highest"),
    ],
)
def test_a_bad_sweep_is_refused_before_its_first_trial(tmp_path, text, message):
    (tmp_path / "sweep.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_sweep(tmp_path / "sweep.yaml")


def test_a_value_never_draws_on_the_environment():
    assert configure("name=${oc.env:HOME}").name == "${oc.env:HOME}"


def test_the_documented_name_of_the_store_works(tmp_path, monkeypatch):
    from raytaxo.training.store import tracking_uri

    monkeypatch.setenv("RAYTAXO_HOME", str(tmp_path))
    assert tracking_uri() == f"sqlite:///{tmp_path}/mlflow/mlflow.db"
