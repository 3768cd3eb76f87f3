from contextlib import nullcontext
from pathlib import Path

import pytest
import torch

from raytaxo import InputError, ModelError
from raytaxo.training import checkpoints
from raytaxo.training.checkpoints import Checkpoint, Checkpoints
from raytaxo.training.store import Point

from .services import s3_bucket


def at(step):
    moments = {"0.exp_avg": torch.ones(2, 2)}
    unsent = [Point("loss", 0.5, 1, step)]
    return Checkpoint(step, "run", torch.full((3,), float(step)), moments, 1.0, {}, unsent)


@pytest.mark.parametrize("kind", ["folder", pytest.param("s3", marks=pytest.mark.slow)])
def test_the_newest_checkpoint_comes_back_whole(kind, tmp_path):
    with s3_bucket() if kind == "s3" else nullcontext(str(tmp_path)) as storage:
        store = Checkpoints(storage, "key")
        assert store.latest() is None
        for step in (8, 9, 10):
            store.save(at(step))
        found = Checkpoints(storage, "key").latest()
        assert (found.step, found.weights.tolist(), found.unsent) == (10, [10] * 3, at(10).unsent)
        assert found.moments["0.exp_avg"].shape == (2, 2)
        assert Checkpoints(storage, "other").latest() is None
        store.remove()
        assert Checkpoints(storage, "key").latest() is None


@pytest.mark.parametrize("share", [0, 0.1, 0.99])
def test_a_cut_checkpoint_gives_way_to_the_one_before(tmp_path, share):
    store = Checkpoints(str(tmp_path), "key")
    for step in (1, 2, 3):
        store.save(at(step))
    _, newest = sorted(Path(store.folder).iterdir())
    newest.write_bytes(newest.read_bytes()[: int(share * newest.stat().st_size)])
    assert store.latest().step == 2


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    store = Checkpoints(str(tmp_path), "key")
    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "FORMAT_VERSION", 2)
        store.save(at(1))
    with pytest.raises(ModelError, match="newer raytaxo"):
        store.latest()


def test_an_unknown_kind_of_storage_is_named():
    with pytest.raises(InputError, match="Cannot use tape://"):
        Checkpoints("tape://drive/path", "key")
