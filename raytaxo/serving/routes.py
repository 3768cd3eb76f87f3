"""The endpoints of the JSON API."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from raytaxo.policy.request import BuildRequest
from raytaxo.serving.classifier import ClassifyBody
from raytaxo.serving.guards import StrictJsonRoute
from raytaxo.serving.health import Readiness
from raytaxo.serving.lanes import Lanes, unavailable
from raytaxo.serving.schemas import (
    BuildBody,
    ExtendBody,
    Health,
    MineBody,
    MineReply,
    ModelInfo,
    Problem,
    TaxonomyReply,
    TextBody,
)
from raytaxo.taxonomy import Document
from raytaxo.text.languages import Language

PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": description}
    for status, description in {
        400: "The body is not JSON.",
        401: "The API key is missing or wrong.",
        413: "The request is past a limit.",
        415: "The body is not marked as JSON.",
        422: "The input cannot be used.",
        503: "The server is busy, or its model cannot be loaded. See `Retry-After`.",
        504: "The request took too long.",
    }.items()
}

# An empty document still costs about as much as this many characters.
_DOCUMENT_OVERHEAD = 20


@dataclass(frozen=True)
class Backend:
    builders: Lanes
    miners: Lanes
    classifiers: Lanes
    readiness: Readiness

    async def mine(self, method: str, body: TextBody) -> Any:
        size = sum(len(text) + _DOCUMENT_OVERHEAD for text in body.texts())
        return await self.miners.of_size(size).call(method, body)

    async def evidence(self, body: TextBody) -> Any:
        return await self.mine("evidence", body) if body.text or body.documents else None


async def _backend(request: Request) -> Backend:
    return request.app.state.backend


Deployments = Annotated[Backend, Depends(_backend)]
router = APIRouter(route_class=StrictJsonRoute)


@router.post("/v1/taxonomies", response_model=TaxonomyReply)
async def build(body: BuildBody, backend: Deployments) -> Response:
    """Build a tree over `terms`, or over terms chosen from the text. Text informs either."""
    has_text = bool(body.text or body.documents)
    if body.terms or not has_text:
        # Also with text, so that bad terms are refused before any mining.
        request = BuildRequest.of(body.terms or [], body.root, body.definitions)
    if has_text:
        request = await backend.mine("request", body)
    lane = backend.builders.of_size(len(request.terms))
    return _json(await lane.call("build", body.language, request))


@router.post("/v1/taxonomies/extend", response_model=TaxonomyReply)
async def extend(body: ExtendBody, backend: Deployments) -> Response:
    """Place new terms in a taxonomy. `metadata.review` lists the doubtful ones."""
    BuildRequest.of(body.terms, None, body.definitions)
    corpus = await backend.evidence(body)
    known = max((len(part) for part in body.taxonomy.values() if isinstance(part, list)), default=0)
    lane = backend.builders.of_size(known + len(body.terms))
    return _json(await lane.call("extend", body, corpus))


@router.post("/v1/mine", response_model=MineReply)
async def mine(body: MineBody, backend: Deployments) -> Response:
    """The is-a pairs that the text states, with their sentences."""
    return _json(await backend.mine("pairs", body))


@router.post("/v1/classify", response_model=Document)
async def classify(body: ClassifyBody, backend: Deployments) -> Response:
    """Put each entity under the concepts that it belongs to."""
    corpus = await backend.evidence(body)
    return _json(await backend.classifiers.of_size(body.size()).call("classify", body, corpus))


@router.get("/v1/model")
async def model(backend: Deployments, language: Language = "en") -> ModelInfo:
    """The policy that answers requests in a language."""
    return await backend.builders.small.call("model", language)


@router.get("/healthz")
async def health(backend: Deployments) -> Health:
    """200 once a replica has the policy loaded, however busy it is."""
    if problem := await backend.readiness.problem():
        raise unavailable(problem)
    return Health()


def _json(content: bytes) -> Response:
    return Response(content, media_type="application/json")
