"""The first stage: pairs that the user's seeds or corpus state."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from raytaxo.entities.claims import Claim
from raytaxo.entities.endings import endings
from raytaxo.lexicon.graph import NameGraph
from raytaxo.text.terms import fold, term_key

if TYPE_CHECKING:
    from raytaxo.mining import Evidence

_MENTION_DOUBT = 0.3  # the chance that one sentence was misread


def training_lexicon(seeds: Sequence[tuple[str, str]], corpus: Evidence | None) -> NameGraph:
    """The given and the mined pairs together, spelled as the encoder reads them."""
    mined = [] if corpus is None else [(pair.hyponym, pair.hypernym) for pair in corpus.pairs]
    return NameGraph.of_pairs((fold(child), fold(parent)) for child, parent in [*seeds, *mined])


def known_concepts(
    seeds: Sequence[tuple[str, str]], concepts: Sequence[str]
) -> dict[str, set[str]]:
    """By key, each seed with the listed concepts above it, however many links up they are."""
    lexicon = NameGraph.of_pairs((term_key(child), term_key(parent)) for child, parent in seeds)
    known: dict[str, set[str]] = {}
    for concept in {term_key(concept) for concept in concepts}:
        for member in lexicon.descendants(concept):
            known.setdefault(member, set()).add(concept)
    return known


def mined_concepts(corpus: Evidence | None, concepts: Sequence[str]) -> dict[str, set[str]]:
    """By key, each mined term with the listed concepts that its hypernyms are or end in."""
    listed = {term_key(concept) for concept in concepts}
    mined: dict[str, set[str]] = {}
    for pair in [] if corpus is None else corpus.pairs:
        if named := listed.intersection(endings(pair.hypernym)):
            mined.setdefault(term_key(pair.hyponym), set()).update(named)
    return mined


def seed_claims(terms: Sequence[str], concepts: int, known: dict[str, set[str]]) -> list[Claim]:
    places = {term_key(term): i for i, term in enumerate(terms[:concepts])}
    return [
        Claim(child, places[concept], "seeds", 1.0, [{"text": "In the seeds."}])
        for child, term in enumerate(terms)
        for concept in sorted(known.get(term_key(term), ()))
    ]


def pattern_claims(terms: Sequence[str], concepts: int, corpus: Evidence) -> list[Claim]:
    return [
        Claim(link.child, link.parent, "patterns", 1 - _MENTION_DOUBT**link.count, link.sentences)
        for link in corpus.links(terms)
        if link.parent < concepts
    ]
