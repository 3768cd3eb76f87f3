"""The errors that only a server has, and the HTTP reply for any error."""

from fastapi.responses import JSONResponse

from raytaxo.errors import AdvisorError, InputError, LimitError, RaytaxoError
from raytaxo.serving.settings import RETRY_AFTER_S


class BusyError(RaytaxoError):
    def __init__(self, message: str = "The server is busy. Try again shortly.") -> None:
        super().__init__(message)


class LateError(RaytaxoError):
    """A request passed its timeout."""


class UnknownJobError(RaytaxoError):
    """No job has the id, or it has been forgotten."""


class NoResultError(RaytaxoError):
    """The job has not finished, or was cancelled."""


class ServerError(RaytaxoError):
    def __init__(self, message: str = "The server failed. Its log has the cause.") -> None:
        super().__init__(message)


_STATUSES = {
    UnknownJobError: 404,
    NoResultError: 409,
    LimitError: 413,
    InputError: 422,
    ServerError: 500,
    AdvisorError: 502,
    LateError: 504,
}


def refusal(error: RaytaxoError) -> JSONResponse:
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return JSONResponse({"detail": str(error)}, status)
    return JSONResponse({"detail": str(error)}, 503, {"Retry-After": str(RETRY_AFTER_S)})
