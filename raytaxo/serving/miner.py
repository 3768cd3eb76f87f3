"""The deployment that reads text."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from pydantic_core import to_json

from raytaxo.mining import Evidence, mine, select_terms
from raytaxo.mining.selection import DEFAULT_SIZE
from raytaxo.policy.request import BuildRequest
from raytaxo.serving.lanes import returns_errors
from raytaxo.serving.schemas import BuildBody, TextBody


class Miner:
    """A language's spaCy pipeline loads on its first request."""

    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1)  # a pipeline cannot be shared between threads

    @returns_errors
    async def evidence(self, body: TextBody) -> Evidence:
        return await asyncio.wrap_future(self._worker.submit(mine, body.texts(), body.language))

    @returns_errors
    async def pairs(self, body: TextBody) -> bytes:
        return await asyncio.wrap_future(self._worker.submit(_pairs, body))

    @returns_errors
    async def request(self, body: BuildBody) -> BuildRequest:
        return await asyncio.wrap_future(self._worker.submit(_request, body))


def _pairs(body: TextBody) -> bytes:
    evidence = mine(body.texts(), body.language)
    return to_json({"pairs": [pair.to_dict() for pair in evidence.pairs]})


def _request(body: BuildBody) -> BuildRequest:
    evidence = mine(body.texts(), body.language)
    terms, root = body.terms, body.root
    if not terms:
        terms, root = select_terms(evidence, body.size or DEFAULT_SIZE, root)
    return BuildRequest.of(terms, root, body.definitions, evidence)
