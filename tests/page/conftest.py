"""The server's own application and jobs in one process, with rules in the policy's place."""

import asyncio
import socket
import threading
from functools import partial

import pytest
import uvicorn
from browsers import fresh_tab
from pydantic_core import to_json

from raytaxo.serving.api import create_app
from raytaxo.serving.jobs import Jobs
from raytaxo.serving.routes import Services
from raytaxo.serving.schemas import ModelStatus
from raytaxo.serving.workers.worker import Advance
from raytaxo.taxonomy import Concept, Edge, Taxonomy


class Backend:
    """Puts a term under the concept that it ends with. A test can hold the work up halfway."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.bodies, self.held, self.stopped = [], False, False
        self.advisor, self.organized, self.findings = None, None, []

    async def _work(self, body, watcher, reply):
        self.bodies.append(body)
        watcher(Advance(1, 2))
        try:
            while self.held:
                await asyncio.sleep(0.02)
        except asyncio.CancelledError:
            self.stopped = True
            raise
        return to_json(reply)

    async def model(self, language):
        return ModelStatus(name="rules", version="1", source="folder", advisor=self.advisor)

    async def build(self, body, watcher):
        tree = _placed(Taxonomy(), body.terms or ["found"], body.definitions)
        for edge in tree.edges if body.documents else []:
            edge.evidence = [{"sentence": body.documents[0], "document": "0"}]
        return await self._work(body, watcher, tree.to_dict())

    async def extend(self, body, watcher):
        tree = Taxonomy.from_dict(body.taxonomy)
        ids = {concept.label: concept.id for concept in tree.concepts.values()}
        present = {t: ids[t.rstrip("s")] for t in body.terms if t.rstrip("s") in ids}
        new = [term for term in body.terms if term not in present]
        tree = _placed(tree, new, body.definitions)
        tree.metadata |= {"present_as": present, "unplaced": [t for t in new if t in tree.roots]}
        return await self._work(body, watcher, tree.to_dict())

    async def organize(self, body, watcher):
        return await self._work(body, watcher, self.organized.to_dict())

    async def audit(self, body, watcher):
        return await self._work(body, watcher, {"findings": self.findings})


def _placed(tree, terms, definitions):
    new = [Concept(term, term, (definitions or {}).get(term)) for term in terms]
    concepts = [*tree.concepts.values(), *new]
    edges = [
        Edge(term, concept.id, 0.4 + n / 100)
        for n, term in enumerate(terms)
        for concept in concepts
        if term.endswith(f" {concept.label}")
    ]
    return Taxonomy(concepts, tree.edges + edges, tree.metadata)


class Lane:
    def __init__(self, worker):
        self.worker = worker

    async def call(self, method, *arguments):
        reply = await self.worker.answer(method, *arguments)
        if isinstance(reply, Exception):
            raise reply
        return reply


@pytest.fixture(scope="session")
def serve():
    """Starts a server with or without a key, and gives its address."""
    backend, running = Backend(), []

    def serve(key):
        app = create_app(key)
        app.state.services = Services(backend, Lane(Jobs(lambda: backend, 600)))
        server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
        listener = socket.create_server(("127.0.0.1", 0))
        thread = threading.Thread(target=partial(server.run, [listener]))
        thread.start()
        running.append((server, thread))
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    serve.backend = backend
    yield serve
    for server, thread in running:
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="session")
def url(serve):
    return serve(None)


@pytest.fixture
def backend(serve):
    yield serve.backend
    serve.backend.reset()


@pytest.fixture
def browser(url, backend):
    with fresh_tab(url) as browser:
        browser.open(url)
        browser.wait_for("#start")
        yield browser
