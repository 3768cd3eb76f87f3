"""The endpoints of the JSON API."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from raytaxo.errors import RaytaxoError
from raytaxo.serving.backend import Backend
from raytaxo.serving.guards import StrictJsonRoute
from raytaxo.serving.lanes import Lane
from raytaxo.serving.schemas import (
    AuditBody,
    AuditReply,
    BuildBody,
    ClassifyBody,
    ExtendBody,
    Health,
    JobBody,
    JobStatus,
    LanguageCode,
    MineBody,
    MineReply,
    ModelStatus,
    OrganizeBody,
    Problem,
    TaxonomyReply,
)
from raytaxo.taxonomy import Document

PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": description}
    for status, description in {
        400: "The body is not JSON.",
        401: "The API key is missing or wrong.",
        404: "There is no such job.",
        409: "The job has no result.",
        413: "The request is past a limit.",
        415: "The body is not marked as JSON.",
        422: "The input cannot be used.",
        502: "The advisor is down, or refuses its key.",
        503: "The server is busy, or its model cannot be loaded. See `Retry-After`.",
        504: "The request took too long.",
    }.items()
}


@dataclass(frozen=True)
class Services:
    backend: Backend
    jobs: Lane


async def _backend(request: Request) -> Backend:
    return request.app.state.services.backend


async def _jobs(request: Request) -> Lane:
    return request.app.state.services.jobs


Deployments = Annotated[Backend, Depends(_backend)]
JobsLane = Annotated[Lane, Depends(_jobs)]
router = APIRouter(route_class=StrictJsonRoute)


@router.post("/v1/taxonomies", response_model=TaxonomyReply)
async def build(body: BuildBody, backend: Deployments) -> Response:
    """Build a taxonomy over `terms`, or over terms chosen from the text. Text informs either."""
    return _json(await backend.build(body))


@router.post("/v1/taxonomies/extend", response_model=TaxonomyReply)
async def extend(body: ExtendBody, backend: Deployments) -> Response:
    """Place new terms in a taxonomy. `metadata.review` lists the doubtful ones."""
    return _json(await backend.extend(body))


@router.post("/v1/taxonomies/organize", response_model=TaxonomyReply)
async def organize(body: OrganizeBody, backend: Deployments) -> Response:
    """Merge a flat list's synonyms, link its terms, and propose the parents that it lacks."""
    return _json(await backend.organize(body))


@router.post("/v1/taxonomies/audit", response_model=AuditReply)
async def audit(body: AuditBody, backend: Deployments) -> Response:
    """What is probably wrong with a taxonomy, and how to fix it."""
    return _json(await backend.audit(body))


@router.post("/v1/mine", response_model=MineReply)
async def mine(body: MineBody, backend: Deployments) -> Response:
    """The is-a pairs that the text states, with their sentences."""
    return _json(await backend.mine(body))


@router.post("/v1/classify", response_model=Document)
async def classify(body: ClassifyBody, backend: Deployments) -> Response:
    """Put each entity under the concepts that it belongs to."""
    return _json(await backend.classify(body))


@router.post("/v1/jobs", status_code=202, tags=["jobs"])
async def submit_job(job: JobBody, jobs: JobsLane, request: Request, reply: Response) -> JobStatus:
    """Start any of the work above, and answer at once. Ask about it now and then, or it stops."""
    status = await jobs.call("submit", job.kind, job.body)
    reply.headers["Location"] = f"{request.scope['root_path']}/v1/jobs/{status.id}"
    return status


@router.get("/v1/jobs/{job_id}", tags=["jobs"])
async def job_status(job_id: str, jobs: JobsLane) -> JobStatus:
    """A job's state and progress."""
    return await jobs.call("status", job_id)


@router.get("/v1/jobs/{job_id}/result", response_model=dict[str, Any], tags=["jobs"])
async def job_result(job_id: str, jobs: JobsLane) -> Response:
    """What the endpoint of the job's kind would have answered, be it an error."""
    return _json(await jobs.call("result", job_id))


@router.delete("/v1/jobs/{job_id}", tags=["jobs"])
async def delete_job(job_id: str, jobs: JobsLane) -> JobStatus:
    """Cancel an unfinished job, or forget a finished one."""
    return await jobs.call("delete", job_id)


@router.get("/v1/model")
async def model(backend: Deployments, language: LanguageCode = "en") -> ModelStatus:
    """The policy that answers requests in a language."""
    return await backend.model(language)


@router.get("/healthz")
async def health(backend: Deployments) -> Health:
    """200 once a replica has the policy loaded, however busy it is."""
    if problem := await backend.readiness.problem():
        raise RaytaxoError(problem)
    return Health()


def _json(content: bytes) -> Response:
    return Response(content, media_type="application/json")
