"""The deployment that runs jobs and keeps their results. One replica serves every `Api`."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable
from contextvars import Context
from dataclasses import dataclass, field

from raytaxo.errors import RaytaxoError
from raytaxo.serving.backend import Backend
from raytaxo.serving.refusals import BusyError, NoResultError, ServerError, UnknownJobError
from raytaxo.serving.schemas import Body, JobKind, JobStatus
from raytaxo.serving.workers.worker import Advance, Worker

logger = logging.getLogger("ray.serve")

MOST_UNFINISHED = 32
MOST_KEPT, MOST_KEPT_BYTES = 1000, 512 * 2**20


@dataclass
class Job:
    status: JobStatus
    task: asyncio.Task[None] = field(init=False)
    outcome: bytes | RaytaxoError = field(
        default_factory=lambda: NoResultError("The job has not finished.")
    )
    asked_at: float = field(default_factory=time.monotonic)

    @property
    def unfinished(self) -> bool:
        return self.status.state in ("queued", "running")

    def advance(self, news: Advance) -> None:
        if self.unfinished:
            self.status.state = "running"
            self.status.done, self.status.total = news

    def cancel(self) -> None:
        self.task.cancel()
        self.status.state, self.outcome = "cancelled", NoResultError("The job was cancelled.")


class Jobs(Worker):
    def __init__(self, open_backend: Callable[[], Backend], patience_s: float) -> None:
        super().__init__()
        self._backend = open_backend()
        self._patience_s = patience_s
        self._jobs: dict[str, Job] = {}
        self._sweeping: asyncio.Task[None] | None = None

    async def submit(self, kind: JobKind, body: Body) -> JobStatus:
        self._sweeping = self._sweeping or asyncio.create_task(self._sweep())
        if sum(job.unfinished for job in self._jobs.values()) >= MOST_UNFINISHED:
            raise BusyError
        # Nobody can guess it, so only its client can fetch the result.
        job = Job(JobStatus(id=secrets.token_hex(16), kind=kind))
        # In this call's context, Serve would end the work together with the call.
        job.task = asyncio.create_task(self._work(job, body), context=Context())
        self._jobs[job.status.id] = job
        return job.status

    async def status(self, job_id: str) -> JobStatus:
        return self._find(job_id).status

    async def result(self, job_id: str) -> bytes | RaytaxoError:
        return self._find(job_id).outcome

    async def delete(self, job_id: str) -> JobStatus:
        job = self._find(job_id)
        if job.unfinished:
            job.cancel()
        else:
            del self._jobs[job_id]
        return job.status

    def _find(self, job_id: str) -> Job:
        if (job := self._jobs.get(job_id)) is None:
            raise UnknownJobError("There is no such job. It may have been forgotten.")
        job.asked_at = time.monotonic()
        return job

    async def _work(self, job: Job, body: Body) -> None:
        try:
            job.outcome = await getattr(self._backend, job.status.kind)(body, job.advance)
        except RaytaxoError as error:
            job.outcome = error.with_traceback(None)  # its frames hold the body
        except Exception:
            logger.exception("A job failed.")
            job.outcome = ServerError()
        if isinstance(job.outcome, RaytaxoError):
            job.status.state, job.status.error = "failed", str(job.outcome)
        else:
            job.status.state = "done"
            job.status.done = job.status.total = job.status.total or 1
        self._make_room()

    def _make_room(self) -> None:
        """Forget the finished jobs that were asked about longest ago."""
        size = 0
        ended = [job for job in self._jobs.values() if not job.unfinished]
        for count, job in enumerate(sorted(ended, key=lambda job: -job.asked_at)):
            if count >= MOST_KEPT or size > MOST_KEPT_BYTES:
                del self._jobs[job.status.id]
            size += len(job.outcome) if isinstance(job.outcome, bytes) else 0

    async def _sweep(self) -> None:
        """A job that nobody asks about has lost its client."""
        while True:
            await asyncio.sleep(self._patience_s / 10)
            for job in list(self._jobs.values()):
                if time.monotonic() - job.asked_at > self._patience_s:
                    self._jobs.pop(job.status.id).cancel()
