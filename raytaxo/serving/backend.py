"""Each kind of work, from a checked body to the JSON of its reply. Requests and jobs share it."""

import asyncio
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ray import serve

from raytaxo.entities.request import ClassifyRequest
from raytaxo.mining import Evidence
from raytaxo.mining.extraction import Passage
from raytaxo.mining.reading.corpus import in_passages
from raytaxo.mining.selection import DEFAULT_SIZE
from raytaxo.policy.organizing.request import OrganizeRequest
from raytaxo.policy.request import BuildRequest
from raytaxo.serving import costs
from raytaxo.serving.health import Readiness
from raytaxo.serving.lanes import Handles, Lane, Watcher, open_lanes
from raytaxo.serving.schemas import (
    AuditBody,
    Body,
    BuildBody,
    ClassifyBody,
    ExtendBody,
    MineBody,
    ModelStatus,
    OrganizeBody,
    TextBody,
    taxonomy_of,
)
from raytaxo.serving.settings import ServingSettings
from raytaxo.serving.workers.worker import Advance
from raytaxo.taxonomy import Taxonomy, allowing_cycles
from raytaxo.text.languages import choose_language

# A large text goes to the miners in pieces: they share it, and stop soon after its client has gone.
PIECE_CHARACTERS = 100_000
PIECES_AT_ONCE = 8

_SAMPLE_CHARACTERS = 4000


class Backend:
    def __init__(
        self, settings: ServingSettings, builders: Handles, miners: Handles, classifiers: Handles
    ) -> None:
        self._settings = settings
        self.readiness = Readiness(serve.get_replica_context().app_name)
        self._builders = open_lanes(builders, self.readiness, settings)
        self._miners = open_lanes(miners, self.readiness, settings)
        self._classifiers = open_lanes(classifiers, self.readiness, settings)

    async def model(self, language: str) -> ModelStatus:
        return await self._builders["small"].call("model", language)

    async def build(self, body: BuildBody, watcher: Watcher = None) -> bytes:
        terms, root = body.terms or [], body.root
        if terms or not body.texts():
            BuildRequest.of(terms, root, body.definitions)  # refuses bad terms before any mining
        language = self._language(body, terms)
        corpus = await self._evidence(body, language, watcher)
        if not terms:
            wanted = (corpus, body.size or DEFAULT_SIZE, root)
            terms, root = await self._miner(body).call("terms", *wanted, watcher=watcher)
        request = BuildRequest.of(terms, root, body.definitions, corpus, body.one_root, language)
        lane = self._builder(costs.list_cost(request.terms, request.definitions.values(), corpus))
        return await lane.call("build", request, watcher=watcher)

    async def extend(self, body: ExtendBody, watcher: Watcher = None) -> bytes:
        new = BuildRequest.of(body.terms, None, body.definitions)
        tree = await asyncio.to_thread(taxonomy_of, body.taxonomy)
        language = self._language(body, [*_labels(tree), *new.terms])
        corpus = await self._evidence(body, language, watcher)
        new = replace(new, corpus=corpus, language=language)
        cost = costs.list_cost(new.terms, new.definitions.values(), corpus)
        lane = self._builder(cost + costs.taxonomy_cost(tree))
        return await lane.call("extend", tree, new, body.inner, watcher=watcher)

    async def organize(self, body: OrganizeBody, watcher: Watcher = None) -> bytes:
        into = None if body.into is None else await asyncio.to_thread(taxonomy_of, body.into)
        request = OrganizeRequest.of(body.terms, body.depth, body.width, into, body.counts)
        request = replace(request, language=self._language(body, request.terms))
        cost = costs.NAMING * costs.list_cost(request.terms) + costs.taxonomy_cost(into)
        return await self._builder(cost).call("organize", request, watcher=watcher)

    async def audit(self, body: AuditBody, watcher: Watcher = None) -> bytes:
        with allowing_cycles():
            tree = await asyncio.to_thread(taxonomy_of, body.taxonomy)
        language = self._language(body, _labels(tree))
        lane = self._builder(costs.AUDITING * costs.taxonomy_cost(tree))
        return await lane.call("audit", language, tree, body.threshold, watcher=watcher)

    async def mine(self, body: MineBody, watcher: Watcher = None) -> bytes:
        language = self._language(body, [])
        evidence = await self._evidence(body, language, watcher) or Evidence(language)
        return await self._miner(body).call("pairs", evidence, watcher=watcher)

    async def classify(self, body: ClassifyBody, watcher: Watcher = None) -> bytes:
        # Entities may well have Latin names in a Chinese list, so the concepts decide.
        chinese = not body.language and choose_language(body.concepts) == "zh"
        language = self._language(body, body.concepts + ([] if chinese else body.entities))
        request = await asyncio.to_thread(_classify_request, body, language)
        request = replace(request, corpus=await self._evidence(body, language, watcher))
        terms = request.entities + request.concepts
        cost = costs.list_cost(terms, request.definitions.values(), request.corpus)
        usual_pairs = language == "zh" and not self._settings.advisor
        by_pairs = usual_pairs or self._settings.classifier_for(language)
        if (body.method or ("pairs" if by_pairs else "policy")) == "policy":
            lane = self._builder(cost + len(request.seeds) * costs.SEED_TOKENS)
        else:
            cost += costs.ADAPTING_TOKENS * (len(request.seeds) + len(request.corpus or ()))
            lane = self._classifiers["small" if costs.size_of(cost) == "small" else "large"]
        return await lane.call("classify", request, body.adapt, watcher=watcher)

    def _language(self, body: Body, terms: Sequence[str]) -> str:
        if body.language:
            return body.language
        texts = body.texts() if isinstance(body, TextBody) else []
        prose = " ".join(text[:_SAMPLE_CHARACTERS] for text in texts[:100])[:_SAMPLE_CHARACTERS]
        found = choose_language([prose] if prose.strip() else terms)
        # An operator's own English policy keeps the jargon that a detector takes for foreign.
        served = found == "zh" or self._settings.model_for(found) or not self._settings.en_model
        return found if served else "en"

    def _builder(self, tokens: float) -> Lane:
        size = costs.size_of(tokens)
        # Waiting for an advisor makes any request too long for the small ones' batches.
        return self._builders["medium" if size == "small" and self._settings.advisor else size]

    def _miner(self, body: TextBody) -> Lane:
        small = costs.text_cost(body.texts()) <= costs.SMALL_CHARACTERS
        return self._miners["small" if small else "large"]

    async def _evidence(self, body: TextBody, language: str, watcher: Watcher) -> Evidence | None:
        if not (texts := body.texts()):
            return None
        lane, pieces, evidence = self._miner(body), list(_pieces(texts)), Evidence(language)
        # A piece's own progress says nothing, but with a watcher it waits as a job does.
        patient: Watcher = watcher and (lambda _: None)
        sent: deque[asyncio.Task[Evidence]] = deque()
        try:
            async with lane.deadline(watcher):
                for done in range(len(pieces)):
                    for piece in pieces[done + len(sent) : done + PIECES_AT_ONCE]:
                        call = lane.call("evidence", language, piece, watcher=patient)
                        sent.append(asyncio.create_task(call))
                    evidence.update(await sent.popleft())  # in order, as the library does
                    if watcher:
                        watcher(Advance(done + 1, len(pieces)))
        finally:
            for task in sent:
                task.cancel()
        return evidence


def _labels(tree: Taxonomy) -> list[str]:
    return [concept.label_in("en") for concept in tree.concepts.values()]


def _classify_request(body: ClassifyBody, language: str) -> ClassifyRequest:
    return ClassifyRequest.of(
        body.entities,
        body.concepts,
        None,
        None if body.seeds is None else taxonomy_of(body.seeds),
        language,
        body.rules,
        definitions=body.definitions,
        hierarchy=body.hierarchy,
    )


def _pieces(texts: list[str]) -> Iterator[list[Passage]]:
    piece: list[Passage] = []
    room = PIECE_CHARACTERS
    for number, text in enumerate(texts):
        for passage in in_passages(str(number), text):
            if room <= 0:
                yield piece
                piece, room = [], PIECE_CHARACTERS
            piece.append(passage)
            room -= len(passage.text)
    yield piece
