"""What a request will cost, judged before any model sees it. The cost chooses its lane."""

from collections.abc import Iterable, Sequence
from typing import Literal

from raytaxo.mining import Evidence
from raytaxo.taxonomy import Taxonomy

type Size = Literal["small", "medium", "large"]

# The costliest small request takes a few times as long as the cheapest, and no more.
SMALL_TOKENS, MEDIUM_TOKENS = 400, 4000
SMALL_CHARACTERS = 5000
SMALL_BODY_BYTES = 512 * 1024

NAMING, AUDITING = 3, 2  # allowed for organizing and auditing, in times the cost of building
SEED_TOKENS, ADAPTING_TOKENS = 8, 50  # for a known pair: read by the policy, or trained on

# The encoder reads no more of a term or definition than this, whatever their length.
_TERM_TOKENS, _DEFINITION_TOKENS = 24, 32
_BYTES_IN_A_TOKEN = 3  # fewer than English has, and as many as Chinese
_MARKS = 4  # around a term
# Looking through evidence is far cheaper than encoding.
_PAIRS_FOR_A_TOKEN = 10


def size_of(tokens: float) -> Size:
    return "small" if tokens <= SMALL_TOKENS else "medium" if tokens <= MEDIUM_TOKENS else "large"


def list_cost(
    terms: Sequence[str], definitions: Iterable[str | None] = (), corpus: Evidence | None = None
) -> float:
    """In tokens. Each term is read twice: alone, and in its list."""
    if len(terms) * _MARKS > MEDIUM_TOKENS:
        return len(terms) * _MARKS  # large already, so a closer look would only cost time
    texts = [*definitions, *(corpus.definition(term) for term in terms if corpus)]
    return (
        sum(2 * _tokens(term, _TERM_TOKENS) + _MARKS for term in terms)
        + sum(_tokens(text, _DEFINITION_TOKENS) for text in texts if text)
        + len(corpus or ()) / _PAIRS_FOR_A_TOKEN
    )


def taxonomy_cost(taxonomy: Taxonomy | None) -> float:
    concepts = taxonomy.concepts.values() if taxonomy else []
    return list_cost([c.label for c in concepts], (c.definition for c in concepts))


def text_cost(texts: Sequence[str]) -> int:
    """In characters. An empty document still costs about 20."""
    return sum(len(text) + 20 for text in texts)


def _tokens(text: str, most: int) -> float:
    return min(len(text.encode()) / _BYTES_IN_A_TOKEN, most)
