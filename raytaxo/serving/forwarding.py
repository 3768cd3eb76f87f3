"""Keeps files and large bodies off the event loop that every request must pass."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from raytaxo.errors import RaytaxoError
from raytaxo.serving.costs import SMALL_BODY_BYTES
from raytaxo.serving.guards import route_path
from raytaxo.serving.lanes import Lanes
from raytaxo.serving.refusals import refusal

_FORWARDED = ("type", "method", "scheme", "path", "root_path", "query_string", "headers")


@dataclass
class Exchange:
    """A whole request, which any process that has the application can answer."""

    scope: dict[str, Any]
    body: bytes
    _read: bool = field(default=False, init=False)

    async def receive(self) -> Message:
        if self._read:
            await asyncio.Future()  # Serve cancels a request whose client has gone
        self._read = True
        return {"type": "http.request", "body": self.body}

    async def reply_of(self, app: ASGIApp) -> list[Message]:
        reply = []

        async def send(message: Message) -> None:
            reply.append(message)

        await app(self.scope, self.receive, send)
        return reply


class Forward:
    def __init__(self, app: ASGIApp, converters: Lanes) -> None:
        self.app = app
        self.converters = converters

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            return await self.app(scope, receive, send)
        try:
            body = await Request(scope, receive).body()
        except HTTPException as error:
            return await JSONResponse({"detail": error.detail}, error.status_code)(
                scope, receive, send
            )
        except ClientDisconnect:
            return None
        exchange = Exchange({key: scope[key] for key in _FORWARDED}, body)
        large = len(body) > SMALL_BODY_BYTES
        if not (large or route_path(scope).startswith("/v1/files/")):
            return await self.app(scope, exchange.receive, send)
        try:
            reply = await self.converters["large" if large else "small"].call("respond", exchange)
        except RaytaxoError as error:
            return await refusal(error)(scope, receive, send)
        for message in reply:
            await send(message)
