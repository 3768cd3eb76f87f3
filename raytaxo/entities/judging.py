"""The second stage: shortlists concepts for each term, and classifies only those pairs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from raytaxo.entities.classifier.model import Classifier
from raytaxo.entities.classifier.network import Reading
from raytaxo.progress import Progress
from raytaxo.text.terms import fold

SHORTLIST = 6
_ALWAYS = 2
_LEAST_ODDS = -4.0
_TERMS_AT_ONCE = 512


class Judgement(NamedTuple):
    probabilities: dict[tuple[int, int], float]
    vectors: Tensor  # one for each term


@torch.no_grad()
def judge(
    classifier: Classifier,
    terms: Sequence[str],
    concepts: int,
    asked: Mapping[int, set[int]],
    progress: Progress,
) -> Judgement:
    """The probability of each shortlisted pair, and of each (child, parent) that is `asked`."""
    network, vectors = classifier.network, []
    found: dict[tuple[int, int], float] = {}
    for children, reading, rows in _readings(classifier, terms, concepts):
        vectors.append(reading.vectors[rows].cpu())
        rough = network.glance(reading.vectors[rows], reading.vectors[:concepts])
        pairs = [
            (row, child, parent)
            for row, child, parents in zip(
                rows, children, _shortlists(rough, children), strict=True
            )
            for parent in sorted({*parents, *asked.get(child, ())})
        ]
        if pairs:
            places, _, parents = np.array(pairs).T
            probabilities = network(reading, places, parents).sigmoid().tolist()
            found |= {pair[1:]: p for pair, p in zip(pairs, probabilities, strict=True)}
        progress(children.stop, len(terms))
    return Judgement(found, torch.cat(vectors))


def _readings(
    classifier: Classifier, terms: Sequence[str], concepts: int
) -> Iterator[tuple[range, Reading, range]]:
    """Some of the terms, a reading that holds the concepts and them, and their rows in it."""
    folded = [fold(term) for term in terms]
    listed = classifier.network.read(folded[:concepts])
    for start in range(0, concepts, _TERMS_AT_ONCE):
        some = range(start, min(start + _TERMS_AT_ONCE, concepts))
        yield some, listed, some
    for start in range(concepts, len(terms), _TERMS_AT_ONCE):
        some = range(start, min(start + _TERMS_AT_ONCE, len(terms)))
        reading = listed + classifier.network.read(folded[some.start : some.stop])
        yield some, reading, range(concepts, concepts + len(some))


def _shortlists(rough: Tensor, children: range) -> list[list[int]]:
    """The best few concepts of each row, and more of them where more are likely."""
    odds, best = rough.topk(min(SHORTLIST + 1, rough.shape[1]))
    shortlists = []
    for child, row_odds, row in zip(children, odds.tolist(), best.tolist(), strict=True):
        others = [(p, value) for p, value in zip(row, row_odds, strict=True) if p != child]
        likely = [p for p, value in others[_ALWAYS:SHORTLIST] if value > _LEAST_ODDS]
        shortlists.append([p for p, _ in others[:_ALWAYS]] + likely)
    return shortlists
