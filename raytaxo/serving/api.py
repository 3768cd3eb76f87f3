"""The deployments that speak HTTP."""

import sys
from collections.abc import Callable
from importlib.metadata import version

from fastapi import FastAPI, Request, Security
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from ray import serve
from ray.serve.handle import DeploymentHandle
from starlette.types import Message

from raytaxo.errors import RaytaxoError
from raytaxo.serving import guards, routes
from raytaxo.serving.backend import Backend
from raytaxo.serving.forwarding import Exchange, Forward
from raytaxo.serving.lanes import Handles, Lane, Lanes, open_lanes
from raytaxo.serving.page.routes import router as page
from raytaxo.serving.refusals import ServerError, refusal
from raytaxo.serving.settings import ServingSettings
from raytaxo.serving.workers.worker import Worker


@serve.ingress()
class Api:
    def __init__(
        self,
        settings: ServingSettings,
        open_backend: Callable[[], Backend],
        jobs: DeploymentHandle,
        converters: Handles,
    ) -> None:
        self._services = _services(settings, open_backend(), jobs)
        self._converters = open_lanes(converters, self._services.backend.readiness, settings)

    def __serve_build_asgi_app__(self) -> FastAPI:
        app = create_app(guards.configured_api_key(), self._converters)
        app.state.services = self._services
        return app


class Converter(Worker):
    """The same application in another process, for the requests that `Forward` sends on."""

    def __init__(
        self, settings: ServingSettings, open_backend: Callable[[], Backend], jobs: DeploymentHandle
    ) -> None:
        super().__init__()
        # Conversions share the interpreter as threads, so a quick one needs frequent turns.
        sys.setswitchinterval(0.0005)
        self._app = create_app(api_key=None)  # `Api` has checked it
        self._app.state.services = _services(settings, open_backend(), jobs)

    async def respond(self, exchange: Exchange) -> list[Message]:
        return await exchange.reply_of(self._app)


def _services(
    settings: ServingSettings, backend: Backend, jobs: DeploymentHandle
) -> routes.Services:
    return routes.Services(backend, Lane(jobs, backend.readiness, settings.timeout_s))


def create_app(api_key: str | None, converters: Lanes | None = None) -> FastAPI:
    app = FastAPIOffline(
        title="raytaxo",
        summary="Turn a list of terms or a pile of text into an is-a taxonomy.",
        version=version("raytaxo"),
        redoc_url=None,
        static_url=guards.DOCS_FILES,
        responses=routes.PROBLEMS,
        # RequireKey does the checking. This gives /docs a field for the key.
        dependencies=[Security(HTTPBearer(auto_error=False))] if api_key else [],
        exception_handlers={
            RaytaxoError: _explain,
            RequestValidationError: _explain_schema,
            Exception: _apologise,
        },
    )
    app.include_router(routes.router)
    app.include_router(page)
    # The last to be added is the first to see a request.
    if converters:
        app.add_middleware(Forward, converters=converters)
    app.add_middleware(guards.LimitBody)
    if api_key:
        app.add_middleware(guards.RequireKey, key=api_key)
    return app


async def _explain(_: Request, error: RaytaxoError) -> JSONResponse:
    return refusal(error)


async def _explain_schema(_: Request, error: RequestValidationError) -> JSONResponse:
    """One line, where FastAPI would send a list that repeats the caller's input."""
    faults = [
        f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))[:100]}: "
        + fault["msg"].removeprefix("Value error, ")[:200]
        for fault in error.errors()[:5]
    ]
    return JSONResponse({"detail": "; ".join(faults)}, 422)


async def _apologise(_: Request, error: Exception) -> JSONResponse:
    return refusal(ServerError())
