"""Checks on a request that come before its schema: the API key, its size and its JSON."""

import codecs
import os
import secrets
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from pydantic_core import from_json
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from raytaxo.errors import InputError
from raytaxo.serving.settings import MAX_BODY_BYTES

API_KEY_VARIABLE = "RAYTAXO_API_KEY"
# Probes and browsers cannot send a key, and these paths show nobody's data.
OPEN_PATHS = frozenset({"/", "/healthz", "/docs", "/openapi.json"})
DOCS_FILES = "/docs/files"


def route_path(scope: Scope) -> str:
    """Without the prefix under which Serve runs the application."""
    return scope.get("path", "").removeprefix(scope.get("root_path", ""))


def configured_api_key() -> str | None:
    key = os.environ.get(API_KEY_VARIABLE)
    if key is not None and not key.strip():
        raise InputError(f"{API_KEY_VARIABLE} is empty. Give it a key, or unset it to need none.")
    return key and key.strip()


class RequireKey:
    """Refuses a request without the key before reading any of its body."""

    def __init__(self, app: ASGIApp, key: str) -> None:
        self.app = app
        self.key = key.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = route_path(scope)
        if scope["type"] == "http" and not (path in OPEN_PATHS or path.startswith(DOCS_FILES)):
            scheme, _, key = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not secrets.compare_digest(key.encode(), self.key):
                refusal = JSONResponse(
                    {"detail": "Send this server's API key as `Authorization: Bearer KEY`."},
                    status_code=401,
                    headers={"WWW-Authenticate": "Bearer"},
                )
                return await refusal(scope, receive, send)
        await self.app(scope, receive, send)


class LimitBody:
    """Like Starlette's own limit, but the refusal is JSON and states the limit."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        declared = int(Headers(scope=scope).get("content-length", 0))
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if max(declared, received) > MAX_BODY_BYTES:
                raise HTTPException(413, f"A request may hold at most {MAX_BODY_BYTES >> 20} MiB.")
            return message

        await self.app(scope, receive_within_limit, send)


class StrictJsonRequest(Request):
    async def json(self) -> Any:
        """Unlike `json.loads`, refuses NaN, half a surrogate pair, and nesting past 200 levels."""
        body = await self.body()
        try:
            return from_json(body.removeprefix(codecs.BOM_UTF8), allow_inf_nan=False)
        except ValueError as error:
            if "recursion" in str(error):
                raise HTTPException(413, "JSON may be nested at most 200 levels deep.") from None
            raise HTTPException(400, f"The body is not JSON in UTF-8: {error}.") from None


class StrictJsonRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_strictly(request: Request) -> Response:
            if self.body_field and "json" not in request.headers.get("content-type", "").lower():
                raise HTTPException(415, "Send JSON, with `Content-Type: application/json`.")
            return await handle(StrictJsonRequest(request.scope, request.receive))

        return handle_strictly
