"""The Serve application. A config file's `deployments` override any option set here."""

from typing import Any

from ray import serve

from raytaxo.serving.api import Api
from raytaxo.serving.builder import Builder
from raytaxo.serving.catalog import Catalog
from raytaxo.serving.classifier import EntityClassifier
from raytaxo.serving.miner import Miner
from raytaxo.serving.settings import RETRY_AFTER_S, ServingSettings


def build(settings: ServingSettings) -> serve.Application:
    catalog = _deployment(Catalog, max_ongoing_requests=64).bind(settings)
    classifiers = {"en": settings.en_classifier, "zh": settings.zh_classifier}
    on_demand = {"min_replicas": 0, "max_replicas": 1, "upscale_delay_s": 0}
    small = {"max_ongoing_requests": 4, "max_queued_requests": 32}
    large = {
        "max_ongoing_requests": 1,
        "max_queued_requests": 4,
        "graceful_shutdown_timeout_s": settings.large_timeout_s,
        "autoscaling_config": on_demand,
    }
    return _deployment(
        Api,
        # More than the queues below can hold, so that they fill first and /healthz still answers.
        max_ongoing_requests=256,
        max_queued_requests=256,
        backpressure_config={"retry_after_s": RETRY_AFTER_S},
    ).bind(
        settings,
        builder=_deployment(Builder, max_ongoing_requests=16, max_queued_requests=32).bind(
            catalog, settings, preload=["en"]
        ),
        large_builder=_deployment(Builder, name="LargeBuilder", **large).bind(
            catalog, settings, preload=[]
        ),
        miner=_deployment(Miner, **small).bind(),
        large_miner=_deployment(Miner, name="LargeMiner", **large).bind(),
        classifier=_deployment(
            EntityClassifier, name="Classifier", autoscaling_config=on_demand, **small
        ).bind(classifiers),
        large_classifier=_deployment(EntityClassifier, name="LargeClassifier", **large).bind(
            classifiers
        ),
    )


def _deployment(implementation: type, **options: Any) -> serve.Deployment:
    # Reserving no CPU lets all of them, and a training job too, fit on the smallest machine.
    return serve.deployment(ray_actor_options={"num_cpus": 0}, **options)(implementation)
