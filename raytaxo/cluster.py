"""Join a Ray cluster, or start one that nothing outside this machine can see."""

import logging
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from raytaxo.errors import ModelError


def private_environment(home: Path) -> dict[str, str]:
    """Variables under which Ray stays on loopback and calls nobody. Ray's HOME becomes `home`."""
    # Without this file, Ray's dashboard asks cloud metadata addresses where it runs.
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    return {
        "HOME": str(home),
        # Otherwise Ray replaces 127.0.0.1 with the machine's own address, on Linux too.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        # Under `uv run`, Ray would upload the working directory and install it all again.
        "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        # `ray start` would still send one report, to say that reports are off.
        "RAY_USAGE_STATS_REPORT_URL": "",
        "MLFLOW_DISABLE_TELEMETRY": "true",
    }


@contextmanager
def environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Set variables for the length of the block. Ray and Tune have no other way to take some."""
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)


@contextmanager
def connect(*, private: bool = False) -> Iterator[None]:
    """Use the cluster in RAY_ADDRESS, which a Ray job has, or else a private one for the block."""
    import ray

    if ray.is_initialized():
        yield
    elif os.environ.get("RAY_ADDRESS") and not private:
        with ray.init(logging_level=logging.WARNING):
            yield
    else:
        with TemporaryDirectory(prefix="raytaxo-") as home, _private_cluster(Path(home)):
            yield


def claim_device() -> str:
    """In an actor or task: "cuda" if Ray reserved it a GPU, or else "cpu", with GPUs hidden."""
    import ray

    if not ray.get_runtime_context().get_accelerator_ids().get("GPU"):
        os.environ["CUDA_VISIBLE_DEVICES"] = ""  # Ray would leave others' GPUs in reach
        return "cpu"
    import torch

    if not torch.cuda.is_available():
        raise ModelError(
            f"A GPU was reserved, but torch {torch.__version__} cannot use it. It needs a CUDA "
            "build, and NVIDIA's driver on the library path. Or else reserve no GPU."
        )
    return "cuda"


@contextmanager
def _private_cluster(home: Path) -> Iterator[None]:
    import ray
    from ray._private import ray_constants

    # Ray keeps its first token for the life of the process, so the variable stays too.
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    # Workers need the user's caches and credentials; only Ray's own processes get the other HOME.
    for_workers = {"env_vars": {"HOME": str(Path.home())}}
    # Ray read two of the variables when it was imported, which may have been long ago.
    before = ray_constants.ENABLE_RAY_CLUSTER, ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV
    ray_constants.ENABLE_RAY_CLUSTER = ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV = False
    try:
        with environment(private_environment(home)):
            ray.init(
                address="local",
                include_dashboard=False,
                runtime_env=for_workers,
                logging_level=logging.WARNING,
            )
        yield
    finally:
        ray.shutdown()
        ray_constants.ENABLE_RAY_CLUSTER, ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV = before
