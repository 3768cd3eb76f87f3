"""The body of POST /v1/classify, and the deployment that answers it."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from pydantic import ConfigDict, Field, StrictBool
from pydantic_core import to_json

from raytaxo.entities.api import load_classifier
from raytaxo.entities.request import MAX_CONCEPTS, ClassifyRequest
from raytaxo.entities.rules import Rules
from raytaxo.mining import Evidence
from raytaxo.serving.lanes import returns_errors
from raytaxo.serving.memory import limit_kernel_caches
from raytaxo.serving.schemas import Strings, TextBody
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.checks import MAX_TERMS


class ClassifyBody(TextBody):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"entities": ["aspirin", "hepatitis"], "concepts": ["drug", "disease"]}]
        }
    )

    entities: Strings = Field(description=f"At most {MAX_TERMS:,}.")
    concepts: Strings = Field(description=f"At most {MAX_CONCEPTS:,}.")
    seeds: dict[str, Any] | None = Field(None, description="Known pairs, as a JSON taxonomy.")
    rules: Rules | None = Field(None, description="Suffix rules, in place of the shipped ones.")
    adapt: StrictBool = Field(True, description="Fit the classifier to the text and the seeds.")

    def size(self) -> int:
        """In terms. Adapting counts as much as classifying thousands of them."""
        edges = (self.seeds or {}).get("edges")
        seeds = len(edges) if isinstance(edges, list) else 0
        sentences = sum(map(len, self.texts())) // 20
        return len(self.entities) + len(self.concepts) + 5 * (seeds + sentences)

    def request(self, corpus: Evidence | None) -> ClassifyRequest:
        seeds = None if self.seeds is None else Taxonomy.from_dict(self.seeds)
        return ClassifyRequest.of(
            self.entities, self.concepts, corpus, seeds, self.language, self.rules
        )


class EntityClassifier:
    """`models` names a folder or MLflow URI by language. Each loads on its first request."""

    def __init__(self, models: dict[str, str | None]) -> None:
        limit_kernel_caches()
        self._worker = ThreadPoolExecutor(1)
        self._load = cache(lambda language: load_classifier(models.get(language), language))

    @returns_errors
    async def classify(self, body: ClassifyBody, corpus: Evidence | None) -> bytes:
        return await asyncio.wrap_future(self._worker.submit(self._classify, body, corpus))

    def _classify(self, body: ClassifyBody, corpus: Evidence | None) -> bytes:
        request = body.request(corpus)
        from raytaxo.entities.pipeline import run

        return to_json(run(self._load(body.language), request, adapt=body.adapt).to_dict())
