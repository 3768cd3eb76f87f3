"""Gives a training tree a random mix of optional inputs, so that one policy takes any of them."""

import re
from collections.abc import Container, Mapping

from numpy.random import Generator
from pydantic import BaseModel, ConfigDict, Field

from raytaxo.lexicon.lexicon import Lexicon
from raytaxo.policy.term_set import TOP, Mention
from raytaxo.training.data.example import Example

_ONSETS = [*"bdfgklmnprstvwz", "bl", "kr", "sn", "fl"]
_SYLLABLES = [onset + vowel for onset in _ONSETS for vowel in "aeiou"]


class HintShares(BaseModel):
    model_config = ConfigDict(extra="forbid")

    root: float = Field(0.3, ge=0, le=1, description="Share of trees whose root is given.")
    definitions: float = Field(0.25, ge=0, le=1, description="Share that come with definitions.")
    corpus: float = Field(0.18, ge=0, le=1, description="Share that come with corpus evidence.")
    starting_tree: float = Field(0.12, ge=0, le=1, description="Share that extend a given tree.")
    lexicon: float = Field(
        0.2, ge=0, le=1, description="Share of WordNet's that get the lexicon; 0 for no lexicon."
    )
    plurals: float = Field(0.08, ge=0, le=1, description="Share whose terms are made plural.")
    forests: float = Field(0.3, ge=0, le=1, description="Share that have no single root.")
    short: float = Field(0.08, ge=0, le=1, description="Share that are cut to a few terms.")
    synonyms: float = Field(0.2, ge=0, le=1, description="Share that list a thing twice.")
    classes: float = Field(0.06, ge=0, le=1, description="Share that sort items into classes.")


def with_hints(
    tree: Example,
    rng: Generator,
    shares: HintShares,
    language: str,
    mined: Mapping[str, list[str]],
    left_out: Container[str],
) -> Example:
    """A shuffled copy. `mined` holds the hypernyms that were mined from each definition."""
    example = tree.subset(rng.permutation(len(tree.terms)).tolist())
    spellings = list(example.terms)
    example.seed = int(rng.integers(2**31))
    example.root_given = bool(rng.random() < shares.root) and not example.is_forest
    if rng.random() < shares.definitions:
        example.definitions = _some(
            example.glossary, rng, 1 if rng.random() < 0.75 else rng.random()
        )
    if rng.random() < shares.corpus:
        _add_corpus(example, rng, language, mined)
    if rng.random() < shares.starting_tree and not example.known:
        _add_starting_tree(example, rng)
    if language == "en" and rng.random() < shares.plurals:
        example.terms = [_plural(term) for term in example.terms]
    # A plural or an invented word can happen to be a dev or test term.
    respelled = zip(example.terms, spellings, strict=True)
    example.terms = [old if new in left_out else new for new, old in respelled]
    return example


def _some(texts: dict[int, str], rng: Generator, share: float) -> dict[int, str]:
    return {term: text for term, text in texts.items() if rng.random() < share}


def _add_corpus(
    example: Example, rng: Generator, language: str, mined: Mapping[str, list[str]]
) -> None:
    defined = _some(example.glossary, rng, rng.random()) if rng.random() < 0.6 else {}
    _mention_mined(example, {term: mined.get(text, []) for term, text in defined.items()})
    # A mined definition is a whole sentence.
    example.definitions |= {t: f"{example.terms[t]} is {text}" for t, text in defined.items()}
    if defined and rng.random() < 0.4:
        return
    invented = rng.choice([0, 0, 0, rng.random(), 1])
    coverage = rng.uniform(0.2, 1) if invented < 1 else 1
    noise = rng.uniform(0, 0.35) if not invented else rng.uniform(0, 0.05)
    repeats = rng.choice([1, 0.7, 0.4])
    explained = set()
    for term in range(len(example.terms)):
        found = example.mentions.setdefault(term, [])
        ancestors = example.ancestors(term)
        if ancestors and rng.random() < coverage:
            for rank, ancestor in enumerate(ancestors):
                if rng.random() < (0.15 if rank else 0.95 if invented else 0.75):
                    found.append(Mention(ancestor, rng.geometric(repeats), rng.random() < 0.85))
                    explained |= {term, ancestor}
        if rng.random() < noise:
            children = [c for c, parent in enumerate(example.parents) if parent == term]
            reversed_pair = children and rng.random() < 0.3
            other = rng.choice(children) if reversed_pair else rng.integers(len(example.terms))
            found.append(Mention(int(other), rng.geometric(max(repeats, 0.8)), rng.random() < 0.7))
    for term in sorted(explained):
        if rng.random() < invented:
            example.terms[term] = _invented_word(rng, language)
    for term in explained if invented else ():
        example.definitions.pop(term, None)


def _mention_mined(example: Example, hypernyms: dict[int, list[str]]) -> None:
    for term, phrases in hypernyms.items():
        for phrase in phrases:
            heads = [i for i, t in enumerate(example.terms) if f" {phrase}".endswith(f" {t}")]
            if heads:
                parent = max(heads, key=lambda i: len(example.terms[i]))
                mention = Mention(parent, 1, example.terms[parent] == phrase)
                example.mentions.setdefault(term, []).append(mention)


def add_recollections(
    example: Example, lexicon: Lexicon, hidden: tuple[str, ...], rng: Generator | None = None
) -> None:
    """With `rng`, for a tree of WordNet's, it knows only some of the terms, as of a user's."""
    terms = example.terms
    if rng:
        coverage = rng.uniform(0.4, 1.5)
        # With its first word spoiled, a term can be found only by its ending.
        terms = [term if rng.random() < coverage else f"qq{term}" for term in terms]
    example.recalled = lexicon.recall(terms)
    example.precedents = lexicon.precedents(example.terms, hidden)
    example.hidden = hidden


def _add_starting_tree(example: Example, rng: Generator) -> None:
    """A top term without children is a new one that fits nowhere."""
    inner = set(example.parents)
    leaves_out, inner_out = rng.uniform(0.05, 0.5), rng.choice([0, 0, 0.25])

    def is_known(term: int) -> bool:
        if example.parents[term] == TOP:
            return term in inner
        return rng.random() >= (inner_out if term in inner else leaves_out)

    known = set(filter(is_known, range(len(example.terms))))
    example.known = {t: [a for a in example.ancestors(t) if a in known][:1] for t in sorted(known)}


def _invented_word(rng: Generator, language: str) -> str:
    if language == "zh":
        return "".join(map(chr, rng.integers(0x4E00, 0x7000, size=rng.integers(2, 4))))
    return "".join(rng.choice(_SYLLABLES, size=rng.integers(1, 4))) + rng.choice([*"gxtnpk", ""])


def _plural(term: str) -> str:
    if re.search(r"[^aeiou]y$", term):
        return term[:-1] + "ies"
    if re.search(r"(ss|x|sh|ch)$", term):
        return term + "es"
    return term if re.search(r"(s|ing|ism)$| of ", term) else term + "s"
