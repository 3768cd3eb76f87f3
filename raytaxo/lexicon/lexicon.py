"""What a policy remembers of WordNet and of other taxonomies: names, and the concepts above them.

The network weighs these links as it does a corpus's. It can overrule them, and does without them.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from raytaxo.lexicon.atlas import Atlas
from raytaxo.text.phrases import head_keys
from raytaxo.text.terms import words

PREFIX = "lexicon."
WORDNET = "wordnet"
_LINKS_FOR_EACH = 12
_TEXTS = ("names", "labels", "sources", "languages")
_ARRAYS = ("senses", "edges", "starts")


class Recollection(NamedTuple):
    """The lexicon has `parent` some `steps` above a term, or if inexact above the term's ending.

    `usual` is 1 when both are meant in their most familiar sense. `senses` of the term agree.
    """

    parent: int
    steps: int
    usual: float
    exact: bool
    senses: int = 1


class Source(NamedTuple):
    """One taxonomy: each concept's label, its names with their familiarity, and its parents."""

    name: str
    language: str
    labels: Sequence[str]
    names: Sequence[Mapping[str, int]]
    parents: Sequence[Sequence[int]]


def _key(term: str) -> str:
    return " ".join(words(term))


@dataclass(frozen=True, eq=False)
class Lexicon:
    """`names` is sorted, with a row of `senses` for each: its concept and how familiar it is.

    `edges` is a row of children, sorted, over a row of their parents. Concepts are numbered through
    the `sources`, each of which begins at its number in `starts`; WordNet comes last.
    """

    names: list[str] = field(default_factory=list)
    senses: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), np.int32))
    edges: np.ndarray = field(default_factory=lambda: np.zeros((2, 0), np.int32))
    labels: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=lambda: [WORDNET])
    languages: list[str] = field(default_factory=lambda: ["en"])
    starts: np.ndarray = field(default_factory=lambda: np.zeros(1, np.int32))
    atlas: Atlas | None = None

    @classmethod
    def of(cls, sources: Iterable[Source]) -> Self:
        ordered = sorted(sources, key=lambda source: (source.name == WORDNET, source.name))
        if not ordered or ordered[-1].name != WORDNET:
            ordered.append(Source(WORDNET, "en", [], [], []))
        starts = np.cumsum([0, *(len(source.labels) for source in ordered[:-1])], dtype=np.int32)
        rows, edges = [], []
        for source, start in zip(ordered, starts.tolist(), strict=True):
            for at, (own, above) in enumerate(
                zip(source.names, source.parents, strict=True), start
            ):
                rows += [(key, at, rating) for name, rating in own.items() if (key := _key(name))]
                edges += [(at, start + parent) for parent in above]
        rows.sort()
        return cls(
            [row[0] for row in rows],
            np.array([row[1:] for row in rows], np.int32).reshape(-1, 2),
            np.array(edges, np.int32).reshape(-1, 2).T.copy(),
            [" ".join(label.split()) for source in ordered for label in source.labels],
            [source.name for source in ordered],
            [source.language for source in ordered],
            starts,
        )

    @classmethod
    def unpack(cls, tensors: Mapping[str, Tensor]) -> Self:
        own = {
            name.removeprefix(PREFIX): t for name, t in tensors.items() if name.startswith(PREFIX)
        }
        parts: dict = {n: own[n].numpy().tobytes().decode().split("\n") for n in _TEXTS if n in own}
        parts |= {name: own[name].numpy() for name in _ARRAYS if name in own}
        if "vectors" in own:
            parts["atlas"] = Atlas(own["vectors"], own["projection"].float(), parts["edges"])
        return cls(**parts)

    def pack(self) -> dict[str, Tensor]:
        if not self.names:
            return {}
        texts = {name: "\n".join(lines) for name in _TEXTS if (lines := getattr(self, name))}
        arrays = {name: np.frombuffer(text.encode(), np.uint8) for name, text in texts.items()}
        arrays |= {name: getattr(self, name) for name in _ARRAYS}
        own = {name: torch.tensor(array) for name, array in arrays.items()}
        if self.atlas:
            own |= {"vectors": self.atlas.vectors, "projection": self.atlas.projection}
        return {PREFIX + name: tensor for name, tensor in own.items()}

    def renamed(self, keys_for: Callable[[str], Iterable[str]]) -> Self:
        rows = sorted((key, row) for row, name in enumerate(self.names) for key in keys_for(name))
        senses = self.senses[[row for _, row in rows]]
        return replace(self, names=[key for key, _ in rows], senses=senses)

    def mapped(self, embed: Callable[[Sequence[str]], Tensor]) -> Self:
        """With an atlas of the concepts that are not WordNet's. `embed` gives labels' vectors."""
        labels = self.labels[: self.starts[-1]]
        return replace(self, atlas=Atlas.of(labels, embed, self.edges) if any(labels) else None)

    def concepts_from(self, sources: Collection[str]) -> list[range]:
        """Translations, named as "shop.fr" is beside "shop", count as the same source."""
        families = {source.partition(".")[0] for source in sources}
        spans = zip(self.sources, self.starts.tolist(), self.starts[1:].tolist(), strict=False)
        return [
            range(start, end) for name, start, end in spans if name.partition(".")[0] in families
        ]

    def language_of(self, concept: int) -> str:
        return self.languages[int(self.starts.searchsorted(concept, "right")) - 1]

    def recall(self, terms: Sequence[str]) -> dict[int, list[Recollection]]:
        """For each term, the others that WordNet has above some sense of it, nearest first.

        A term that it does not know is looked up by its longest known ending.
        """
        first = int(self.starts[-1])
        return self._links(terms, lambda concept: concept >= first)

    def precedents(
        self, terms: Sequence[str], hidden: Collection[str] = ()
    ) -> dict[int, list[Recollection]]:
        """The same, by the other taxonomies less the `hidden` ones."""
        end, spans = int(self.starts[-1]), self.concepts_from(hidden)
        return self._links(terms, lambda c: c < end and not any(c in span for span in spans))

    def meanings(
        self, term: str, usable: Callable[[int], bool] = lambda _: True
    ) -> dict[int, float]:
        """A folded term's concepts, each weighed against its most familiar one."""
        key = _key(term)
        rows = self.senses[bisect_left(self.names, key) : bisect_right(self.names, key)].tolist()
        senses = [(concept, rating) for concept, rating in rows if usable(concept)]
        most = max((rating for _, rating in senses), default=0)
        return {concept: (1 + rating) / (1 + most) for concept, rating in senses}

    def above(self, concept: int) -> dict[int, int]:
        """The concept and its ancestors, each with the number of steps up to it."""
        children, parents = self.edges
        steps, line = {concept: 0}, [concept]
        for each in line:
            first, last = children.searchsorted(np.array([each, each + 1], children.dtype))
            for parent in parents[first:last].tolist():
                if parent not in steps:
                    steps[parent] = steps[each] + 1
                    line.append(parent)
        return steps

    def _links(
        self, terms: Sequence[str], usable: Callable[[int], bool]
    ) -> dict[int, list[Recollection]]:
        meanings = [self.meanings(term, usable) for term in terms]
        listed: dict[int, dict[int, float]] = {}
        for term, concepts in enumerate(meanings):
            for concept, weight in concepts.items():
                # A taxonomy may use one label a thousand times.
                if len(named := listed.setdefault(concept, {})) < _LINKS_FOR_EACH:
                    named[term] = weight
        recalled = {}
        for term, concepts in enumerate(meanings):
            endings = (self.meanings(head, usable) for head in head_keys(terms[term])[-4:])
            found: dict[int, list[Recollection]] = {}
            for concept, weight in (concepts or next(filter(None, endings), {})).items():
                for above, steps in self.above(concept).items():
                    for parent, also in listed.get(above, {}).items():
                        link = Recollection(parent, steps, weight * also, bool(concepts))
                        found.setdefault(parent, []).append(link)
            found.pop(term, None)
            best = [
                max(links, key=lambda link: (link.usual, -link.steps))._replace(senses=len(links))
                for links in found.values()
            ]
            if best:
                best.sort(key=lambda link: (link.steps, -link.usual))
                recalled[term] = best[:_LINKS_FOR_EACH]
        return recalled
