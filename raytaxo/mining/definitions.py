"""The hypernyms that dictionary definitions name."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from raytaxo.mining.extraction import Passage, Recipe, miner_for
from raytaxo.mining.patterns import pattern_lines

_BATCH = 5_000
_USAGE_NOTE = re.compile(r"^\([^()]*\)\s*")
_OWN_ARTICLE = re.compile(r"(?:an?|any|one of)\s", re.IGNORECASE)


def hypernyms_in_definitions(pairs: Iterable[tuple[str, str]]) -> Iterator[list[str]]:
    """For each English term and definition, what is mined from "A TERM is a DEFINITION."."""
    miner = miner_for(Recipe("en", tuple(pattern_lines("en"))))
    remaining = iter(pairs)
    while batch := list(islice(remaining, _BATCH)):
        found: list[list[str]] = [[] for _ in batch]
        passages = [Passage(str(at), 0, _sentence(*pair)) for at, pair in enumerate(batch)]
        for finding in miner.find(passages):
            at = int(finding.mention.document)
            if finding.defines and batch[at][0].lower().endswith(finding.hyponym.lower()[-3:]):
                found[at].append(finding.hypernym)
        yield from found


def _sentence(term: str, definition: str) -> str:
    text = _USAGE_NOTE.sub("", definition.partition(";")[0].strip()).removeprefix("the ")
    return f"A {term} is {'' if _OWN_ARTICLE.match(text) else 'a '}{text}."
