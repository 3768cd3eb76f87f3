"""The deployment that speaks HTTP."""

from importlib.metadata import version

from fastapi import FastAPI, Request, Security
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from ray import serve
from ray.serve.handle import DeploymentHandle

from raytaxo.errors import InputError, LimitError, RaytaxoError
from raytaxo.serving import guards, routes
from raytaxo.serving.health import Readiness
from raytaxo.serving.lanes import Lane, Lanes
from raytaxo.serving.page.routes import router as page
from raytaxo.serving.settings import (
    LARGE_TERMS,
    LARGE_TEXT_CHARACTERS,
    RETRY_AFTER_S,
    ServingSettings,
)


@serve.ingress()
class Api:
    def __init__(
        self,
        settings: ServingSettings,
        builder: DeploymentHandle,
        large_builder: DeploymentHandle,
        miner: DeploymentHandle,
        large_miner: DeploymentHandle,
        classifier: DeploymentHandle,
        large_classifier: DeploymentHandle,
    ) -> None:
        readiness = Readiness(serve.get_replica_context().app_name)

        def lanes(small: DeploymentHandle, large: DeploymentHandle, large_above: int) -> Lanes:
            # A large request may be what ended its replica, so it gets no second one.
            return Lanes(
                Lane(small, readiness, settings.timeout_s, attempts=2),
                Lane(large, readiness, settings.large_timeout_s),
                large_above,
            )

        self._backend = routes.Backend(
            builders=lanes(builder, large_builder, LARGE_TERMS),
            miners=lanes(miner, large_miner, LARGE_TEXT_CHARACTERS),
            classifiers=lanes(classifier, large_classifier, LARGE_TERMS),
            readiness=readiness,
        )

    def __serve_build_asgi_app__(self) -> FastAPI:
        app = create_app(guards.configured_api_key())
        app.state.backend = self._backend
        return app


def create_app(api_key: str | None) -> FastAPI:
    app = FastAPI(
        title="raytaxo",
        summary="Turn a list of terms or a pile of text into an is-a taxonomy.",
        version=version("raytaxo"),
        redoc_url=None,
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
    app.add_middleware(guards.LimitBody)
    if api_key:
        app.add_middleware(guards.RequireKey, key=api_key)
    return app


async def _explain(_: Request, error: RaytaxoError) -> JSONResponse:
    if isinstance(error, InputError):
        return JSONResponse({"detail": str(error)}, 413 if isinstance(error, LimitError) else 422)
    return JSONResponse({"detail": str(error)}, 503, {"Retry-After": str(RETRY_AFTER_S)})


async def _explain_schema(_: Request, error: RequestValidationError) -> JSONResponse:
    """One line, where FastAPI would send a list that repeats the caller's input."""
    faults = [
        f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))[:100]}: "
        + fault["msg"].removeprefix("Value error, ")
        for fault in error.errors()[:5]
    ]
    return JSONResponse({"detail": "; ".join(faults)}, 422)


async def _apologise(_: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": "The server failed. Its log has the cause."}, 500)
