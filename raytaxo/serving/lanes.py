"""How the HTTP side calls the deployments that do the work."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from fastapi import HTTPException
from ray.exceptions import RayActorError
from ray.serve.exceptions import BackPressureError, DeploymentUnavailableError
from ray.serve.handle import DeploymentHandle

from raytaxo.errors import RaytaxoError
from raytaxo.serving.health import Readiness
from raytaxo.serving.settings import RETRY_AFTER_S

_HOPE_S = 10


def unavailable(message: str) -> HTTPException:
    return HTTPException(503, message, headers={"Retry-After": str(RETRY_AFTER_S)})


def returns_errors(method: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
    """Return a `RaytaxoError` for `Lane.call` to raise: Ray would add a traceback and log it."""

    @wraps(method)
    async def returning(*args: Any) -> Any:
        try:
            return await method(*args)
        except RaytaxoError as error:
            return error

    return returning


@dataclass(frozen=True)
class Lane:
    """A deployment, with its own replicas and queue."""

    handle: DeploymentHandle
    readiness: Readiness
    timeout_s: float
    attempts: int = 1

    async def call(self, method: str, *args: Any) -> Any:
        name = self.handle.deployment_name
        work = asyncio.create_task(self._outlast_replicas(method, args))
        never = unavailable(f"{name} could not start. GET /healthz names the cause.")
        try:
            async with asyncio.timeout(self.timeout_s):
                # Serve does not always tell a waiting request that no replica will come.
                while (await asyncio.wait([work], timeout=_HOPE_S))[1]:
                    if await self.readiness.is_hopeless(name):
                        raise never
                result = work.result()
        except TimeoutError:
            raise HTTPException(504, f"The request took over {self.timeout_s:g} s.") from None
        except BackPressureError:
            raise unavailable("The server is busy. Try again shortly.") from None
        except DeploymentUnavailableError:
            raise never from None
        finally:
            work.cancel()
        if isinstance(result, RaytaxoError):
            raise result
        return result

    async def _outlast_replicas(self, method: str, args: tuple[Any, ...]) -> Any:
        for _ in range(self.attempts):
            response = getattr(self.handle, method).remote(*args)
            try:
                return await response
            except RayActorError:
                continue
            except asyncio.CancelledError:
                response.cancel()  # frees its place in the queue
                raise
        raise unavailable("The replica that had this request ended. Try again.")


@dataclass(frozen=True)
class Lanes:
    """Two deployments of one class: small requests never queue behind large ones."""

    small: Lane
    large: Lane
    large_above: int

    def of_size(self, size: int) -> Lane:
        return self.large if size > self.large_above else self.small
