"""The Serve application. A config file's `deployments` override any option set here."""

import os
from functools import partial
from typing import Any

from ray import serve

from raytaxo.serving.api import Api, Converter
from raytaxo.serving.backend import PIECES_AT_ONCE, Backend
from raytaxo.serving.catalog import Catalog
from raytaxo.serving.jobs import Jobs
from raytaxo.serving.settings import RETRY_AFTER_S, ServingSettings
from raytaxo.serving.workers.builder import Builder
from raytaxo.serving.workers.classifier import EntityClassifier
from raytaxo.serving.workers.miner import TextMiner

_MOST_MINERS = 4


def build(settings: ServingSettings) -> serve.Application:
    catalog = _part(Catalog, "Catalog", 64).bind(settings)
    large = {"graceful_shutdown_timeout_s": settings.large_timeout_s, **_scaling(0, 1, 1)}
    gpus = settings.gpu_share
    miners = min(os.process_cpu_count() or 1, _MOST_MINERS)

    def warm(target: int) -> dict[str, Any]:
        # Without autoscaling, a config's `num_replicas` has its say.
        return _scaling(1, settings.max_replicas, target) if settings.max_replicas > 1 else {}

    # Serve puts a handle in the place of each of these applications.
    handles: Any = {
        "builders": {
            size: _part(Builder, name, ongoing, queued, gpus, **options).bind(
                catalog, settings, size
            )
            for size, name, ongoing, queued, options in [
                ("small", "Builder", 16, 32, warm(6)),
                ("medium", "MediumBuilder", 2, 32, warm(2)),
                ("large", "LargeBuilder", 1, 4, large),
            ]
        },
        "miners": {
            "small": _part(TextMiner, "Miner", 4, 32, **warm(3)).bind(),
            "large": _part(
                TextMiner, "LargeMiner", 2, 8 * PIECES_AT_ONCE, **_scaling(0, miners, 2)
            ).bind(),
        },
        "classifiers": {
            size: _part(EntityClassifier, name, ongoing, queued, gpus, **options).bind(
                settings, size
            )
            for size, name, ongoing, queued, options in [
                ("small", "Classifier", 4, 32, _scaling(0, 1, 2)),
                ("large", "LargeClassifier", 1, 4, large),
            ]
        },
    }
    open_backend = partial(Backend, settings, **handles)
    jobs = _part(Jobs, "Jobs", 256).bind(open_backend, settings.job_patience_s)
    shared = (settings, open_backend, jobs)
    converters = {
        "small": _part(Converter, "Converter", 8, 32).bind(*shared),
        "large": _part(Converter, "LargeConverter", 16, 4, **large).bind(*shared),
    }
    # It takes more than the queues above can hold, so that they fill first and /healthz answers.
    api = _part(Api, "Api", 512, 256, backpressure_config={"retry_after_s": RETRY_AFTER_S})
    return api.bind(*shared, converters)


def _part(
    implementation: type,
    name: str,
    ongoing: int,
    queued: int = -1,
    gpus: float = 0,
    **options: Any,
) -> serve.Deployment:
    # Reserving no CPU lets all of them, and a training job too, fit on the smallest machine.
    return serve.deployment(
        name=name,
        max_ongoing_requests=ongoing,
        max_queued_requests=queued,
        ray_actor_options={"num_cpus": 0, "num_gpus": gpus},
        **options,
    )(implementation)


def _scaling(least: int, most: int, target: int) -> dict[str, Any]:
    return {
        "autoscaling_config": {
            "min_replicas": least,
            "max_replicas": most,
            "target_ongoing_requests": target,
            "look_back_period_s": 15,
            "upscale_delay_s": 10 if least else 0,
        }
    }
