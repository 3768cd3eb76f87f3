"""Real processes are killed, and the run must still end with the same curves and weights."""

import shutil
import signal
import sys
import threading
from contextlib import ExitStack

import numpy as np
import pytest
import ray
from clusters import Process, wait_until

from raytaxo import ModelError
from raytaxo.tracking import registry
from raytaxo.training import options
from raytaxo.training.loop import train

from .records import assert_same_policy, learning_curves, mlflow_run
from .services import MlflowServer, postgres, s3_bucket

# With files capped at half its size, the kernel kills the driver inside its write of step 4.
DIES_WRITING = """
import resource, signal
from raytaxo.train import main
from raytaxo.training.checkpoints import Checkpoint

to_bytes = Checkpoint.to_bytes

def capped(self):
    data = to_bytes(self)
    if self.step == 4:
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(data) // 2,) * 2)
    return data

Checkpoint.to_bytes = capped
main()
"""


def test_a_driver_killed_while_it_writes_a_checkpoint_resumes(cluster, reference, task, tmp_path):
    expected, folder = reference
    storage = tmp_path / "checkpoints"
    task = task | {"checkpoints.storage": str(storage), "checkpoints.every": 0, "registered": False}
    words = [f"{key}={value}" for key, value in task.items()]
    with Process([sys.executable, "-c", DIES_WRITING, *words], tmp_path / "log") as driver:
        assert driver.popen.wait(300) == -signal.SIGXFSZ, driver.output
    assert len(list(storage.glob("*/*.partial"))) == 1

    steps = []
    config = options.configure(task | {"output": str(tmp_path / "policy")})
    outcome = train(config, on_dev_score=lambda step, _: steps.append(step))
    assert steps == [4, 5, 6, 7, 8, 9]
    assert outcome.run_id in driver.output
    assert_same_policy(folder, tmp_path / "policy", config)
    curves = learning_curves(expected.run_id)
    np.testing.assert_allclose(learning_curves(outcome.run_id), curves, rtol=1e-3)
    assert list(storage.iterdir()) == []


def test_several_nodes_outlive_an_actor_a_node_and_the_mlflow_server(
    cluster, reference, task, tmp_path, monkeypatch
):
    expected, folder = reference
    curves = learning_curves(expected.run_id)
    # Once the driver has read the data it is deleted, so actors can only get it through Ray.
    data = shutil.copytree(task["data.train"].removesuffix("train.ptb"), tmp_path / "data")
    task = task | {"data.train": str(data / "train.ptb"), "data.dev": str(data / "dev.ptb")}
    homes = [tmp_path / "a", tmp_path / "b"]

    with ExitStack() as stack:
        # With the head's CPUs taken, actors go to the workers.
        taken = ray.util.placement_group([{"CPU": 2}])
        stack.callback(ray.util.remove_placement_group, taken)
        assert taken.wait(60)
        nodes = [
            stack.enter_context(cluster.add_node(env={"RAYTAXO_HOME": str(home)})) for home in homes
        ]
        server = stack.enter_context(MlflowServer(stack.enter_context(postgres()), tmp_path))
        monkeypatch.setenv("MLFLOW_TRACKING_URI", server.uri)
        monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")

        def actors(node):
            family = node.popen.children(recursive=True)
            return [p for p in family if p.is_running() and "RolloutActor" in "".join(p.cmdline())]

        def misfortune(step, _):
            if step == 1:
                shutil.rmtree(data)
                wait_until(lambda: [len(actors(node)) for node in nodes] == [1, 1])
                wait_until(lambda: "CPU" not in ray.available_resources())
            elif step == 2:  # it dies with its share of the next update in hand
                [actor] = actors(nodes[0])
                actor.suspend()
                threading.Timer(0.5, actor.kill).start()
            elif step == 4:
                nodes[1].kill()
            elif step == 5:
                server.kill()
            elif step == 9:  # the run has ended before the server is back
                server.start()

        settings = {"checkpoints.storage": stack.enter_context(s3_bucket())}
        config = options.configure(task | settings)
        outcome = train(config, on_dev_score=misfortune)

        assert_same_policy(folder, registry.download(outcome.uri), config)
        np.testing.assert_allclose(learning_curves(outcome.run_id), curves, rtol=1e-3)
        assert mlflow_run(outcome.run_id).info.status == "FINISHED"
        assert outcome.version.version == "1"
        assert not any(home.exists() for home in homes)
    wait_until(lambda: sum(node["Alive"] for node in ray.nodes()) == 1)


def test_an_actor_that_cannot_use_its_gpu_says_so(cluster, task):
    # Ray hands out this GPU without looking for it.
    node = cluster.add_node(gpus=1, env={"CUDA_VISIBLE_DEVICES": "99"})
    with node, pytest.raises(ModelError, match="A GPU was reserved, but torch"):
        train(options.configure(task | {"actors.count": 1, "actors.gpus": 1}))
    wait_until(lambda: sum(node["Alive"] for node in ray.nodes()) == 1)
