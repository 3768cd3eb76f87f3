"""The deployment that reads text."""

from pydantic_core import to_json

from raytaxo.mining import Evidence, select_terms
from raytaxo.mining.extraction import Passage, Recipe, check_language, miner_for
from raytaxo.mining.patterns import pattern_lines
from raytaxo.serving.workers.worker import Worker


class TextMiner(Worker):
    """A language's spaCy pipeline loads on its first request."""

    async def evidence(self, language: str, passages: list[Passage]) -> Evidence:
        check_language(language)
        recipe = Recipe(language, tuple(pattern_lines(language, [])))
        return await self.compute(lambda _: miner_for(recipe).mine(passages))

    async def pairs(self, evidence: Evidence) -> bytes:
        return await self.compute(
            lambda _: to_json({"pairs": [pair.to_dict() for pair in evidence.pairs]})
        )

    async def terms(
        self, evidence: Evidence, size: int, root: str | None
    ) -> tuple[list[str], str | None]:
        return await self.compute(lambda _: select_terms(evidence, size, root))
