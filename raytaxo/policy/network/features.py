"""Features of terms and of (child, parent) pairs that need no encoder."""

import math
from enum import IntEnum, auto

import numpy as np

from raytaxo.policy.term_set import TermSet
from raytaxo.text.phrases import PhraseIndex
from raytaxo.text.terms import Words, words

TERM_FEATURES = 8
_AFFIX_LETTERS = 10


class Pair(IntEnum):
    """The channels of `pair_features`, each about the child in a row and the parent in a column."""

    ENDS_WITH = 0
    LONGEST_ENDING = auto()
    STARTS_WITH = auto()
    CONTAINS = auto()
    SAME_LAST_WORD = auto()
    SAME_FIRST_WORD = auto()
    WORD_OVERLAP = auto()
    COMMON_PREFIX = auto()
    COMMON_SUFFIX = auto()
    LETTERS_START_WITH = auto()
    LETTERS_END_WITH = auto()
    IN_DEFINITION = auto()
    FIRST_IN_DEFINITION = auto()
    EARLY_IN_DEFINITION = auto()
    WORDS_IN_DEFINITION = auto()
    MINED = auto()
    MINED_COUNT = auto()
    MINED_PROBABILITY = auto()
    MINED_PPMI = auto()
    MINED_BY_HEAD_WORD = auto()
    KNOWN_PARENT = auto()
    SAME_TERM = auto()
    RECALLED = auto()
    RECALLED_BY_ENDING = auto()
    RECALLED_AS_SYNONYM = auto()
    RECALLED_AS_USUAL = auto()
    RECALLED_NEARNESS = auto()
    RECALLED_AS_NEAREST = auto()


def term_features(terms: TermSet) -> np.ndarray:
    parents = {parent for known in terms.known.values() for parent in known}
    rows = [
        (
            i == terms.root,
            terms.root is not None,
            i in terms.definitions,
            i in terms.known,
            i in parents,
            bool(terms.mentions),
            math.log(1 + term.count(" ")),
            math.log(len(terms)) - 3,
        )
        for i, term in enumerate(terms.terms)
    ]
    return np.array(rows, dtype=np.float32)


def pair_features(terms: TermSet) -> np.ndarray:
    """An array of shape (terms, terms, len(Pair))."""
    features = np.zeros((len(Pair), len(terms), len(terms)), dtype=np.float32)
    split = [words(term) or (term,) for term in terms.terms]
    _add_spelling(features, terms.terms)
    _add_words(features, split, {i: words(text) for i, text in terms.definitions.items()})
    _add_mentions(features, terms)
    _add_recollections(features, terms)
    for child, parents in terms.known.items():
        features[Pair.KNOWN_PARENT, child, parents] = 1
    diagonal = np.arange(len(terms))
    features[:, diagonal, diagonal] = 0
    features[Pair.SAME_TERM, diagonal, diagonal] = 1
    return features.transpose(1, 2, 0)


def _add_spelling(features: np.ndarray, terms: list[str]) -> None:
    lengths = np.array([min(len(term), _AFFIX_LETTERS) for term in terms])
    for step, common, whole in (
        (1, Pair.COMMON_PREFIX, Pair.LETTERS_START_WITH),
        (-1, Pair.COMMON_SUFFIX, Pair.LETTERS_END_WITH),
    ):
        text = np.array([term[::step] for term in terms], dtype=f"U{_AFFIX_LETTERS}")
        letters = text.view(np.uint32).reshape(len(terms), -1).T
        same = (letters[:, :, None] == letters[:, None]) & (letters[:, None] > 0)
        shared = np.logical_and.accumulate(same).sum(0)
        features[common] = shared / 5
        features[whole] = shared == lengths


def _add_words(features: np.ndarray, terms: list[Words], definitions: dict[int, Words]) -> None:
    vocabulary = {word: i for i, word in enumerate({word for term in terms for word in term})}
    for channel, position in ((Pair.SAME_FIRST_WORD, 0), (Pair.SAME_LAST_WORD, -1)):
        ids = np.array([vocabulary[term[position]] for term in terms])
        features[channel] = ids[:, None] == ids
    in_term, in_definition = np.zeros((2, len(terms), len(vocabulary)), dtype=np.float32)
    index = PhraseIndex(terms)
    for child, term in enumerate(terms):
        in_term[child, [vocabulary[word] for word in term]] = 1
        endings = []
        for parent, start, end in index.find(term):
            features[Pair.CONTAINS, child, parent] = 1
            features[Pair.STARTS_WITH, child, parent] = start == 0
            if start and end == len(term):
                endings.append(parent)
        if endings:
            features[Pair.ENDS_WITH, child, endings] = 1
            features[Pair.LONGEST_ENDING, child, endings[0]] = 1
    for child, text in definitions.items():
        in_definition[child, [vocabulary[word] for word in text if word in vocabulary]] = 1
        named = [(parent, start) for parent, start, _ in index.find(text) if parent != child]
        for rank, (parent, start) in reversed(list(enumerate(named))):
            features[Pair.IN_DEFINITION, child, parent] = 1
            features[Pair.FIRST_IN_DEFINITION, child, parent] = rank == 0
            features[Pair.EARLY_IN_DEFINITION, child, parent] = math.exp(-start / 5)
    features[Pair.WORD_OVERLAP] = in_term @ in_term.T / in_term.sum(1)
    features[Pair.WORDS_IN_DEFINITION] = in_definition @ in_term.T / in_term.sum(1)


def _add_mentions(features: np.ndarray, terms: TermSet) -> None:
    counts = np.zeros_like(features[0])
    for child, mentions in terms.mentions.items():
        for parent, times, exact in mentions:
            counts[child, parent] += times
            features[Pair.MINED if exact else Pair.MINED_BY_HEAD_WORD, child, parent] = 1
    if counts.any():
        probability = counts / counts.sum(1, keepdims=True).clip(1)
        lift = probability * counts.sum() / counts.sum(0).clip(1)
        features[Pair.MINED_COUNT] = np.log1p(counts.clip(max=30))
        features[Pair.MINED_PROBABILITY] = probability
        features[Pair.MINED_PPMI] = np.log(lift.clip(1)) / 2


def _add_recollections(features: np.ndarray, terms: TermSet) -> None:
    for child, links in terms.recalled.items():
        for parent, steps, usual, exact, _ in links:
            if exact and not steps:
                features[Pair.RECALLED_AS_SYNONYM, child, parent] = usual
            else:
                features[Pair.RECALLED if exact else Pair.RECALLED_BY_ENDING, child, parent] = 1
                features[Pair.RECALLED_AS_USUAL, child, parent] = usual
                features[Pair.RECALLED_NEARNESS, child, parent] = 1 / (steps + (not exact))
    above = features[Pair.RECALLED] + features[Pair.RECALLED_BY_ENDING]
    features[Pair.RECALLED_AS_NEAREST] = above * (above @ above == 0)
