"""The deployment that types entities with a pair classifier."""

from functools import cache
from typing import TYPE_CHECKING

from pydantic_core import to_json

from raytaxo.entities.api import load_classifier
from raytaxo.entities.request import ClassifyRequest
from raytaxo.progress import Progress
from raytaxo.serving.costs import Size
from raytaxo.serving.settings import ServingSettings
from raytaxo.serving.workers.resources import claim_resources
from raytaxo.serving.workers.worker import Worker
from raytaxo.taxonomy import Taxonomy

if TYPE_CHECKING:
    from raytaxo.entities.classifier.model import Classifier
    from raytaxo.policy.policy import Policy


class EntityClassifier(Worker):
    """A language's classifier loads on its first request."""

    def __init__(self, settings: ServingSettings, size: Size) -> None:
        super().__init__()
        claim_resources(all_cores=size == "large")
        self._load = cache(lambda code: load_classifier(settings.classifier_for(code), code))

    async def classify(self, request: ClassifyRequest, adapt: bool) -> bytes:
        return await self.compute(
            lambda progress: to_json(
                typed(self._load(request.language), request, adapt, progress).to_dict()
            )
        )


def typed(
    model: Classifier | Policy, request: ClassifyRequest, adapt: bool, progress: Progress
) -> Taxonomy:
    from raytaxo.entities.pipeline import run  # torch, once the replica has claimed its resources

    return run(model, request, adapt=adapt, progress=lambda _, done, total: progress(done, total))
