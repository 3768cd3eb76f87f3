"""What the classifier learns from: labelled pairs, or seeds with negatives made up for them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from random import Random
from typing import NamedTuple, Protocol

from raytaxo.errors import InputError
from raytaxo.lexicon.graph import NameGraph
from raytaxo.text.chinese import HAN_CHARACTER

DEV_SHARE = 0.15
_DECAY = 0.85  # of an ancestor's chance to be drawn, for each link up


class Labelled(NamedTuple):
    child: str
    parent: str
    is_a: bool


@dataclass
class Batch:
    pairs: list[Labelled]
    # For children of which all is known: their ancestors, and names that are neither yes nor no.
    ancestors: dict[str, set[str]] = field(default_factory=dict)
    synonyms: dict[str, set[str]] = field(default_factory=dict)


class Examples(Protocol):
    dev: list[Labelled]

    def draw(self, rng: Random, size: int) -> Batch: ...


class LabelledExamples:
    """Pairs that people have labelled yes or no, drawn in shuffled passes."""

    def __init__(self, train: Sequence[Labelled], dev: Sequence[Labelled]) -> None:
        self._train = list(train)
        self._waiting: list[Labelled] = []
        self.dev = list(dev)

    def draw(self, rng: Random, size: int) -> Batch:
        if len(self._waiting) < size:
            self._waiting = rng.sample(self._train, len(self._train))
        return Batch([self._waiting.pop() for _ in range(min(size, len(self._waiting)))])


class SeedExamples:
    """Each seed comes with a random negative (1:1, as in the paper) and a hard one.

    In a `complete` lexicon, a pair that is not listed is false. That allows harder negatives, and
    made-up compounds, which teach that a long name belongs where its head does.
    """

    def __init__(
        self, lexicon: NameGraph, *, complete: bool, seed: int = 0, most_dev: int = 1000
    ) -> None:
        self._lexicon = lexicon
        self._complete = complete
        rng = Random(seed)
        nodes = [n for n, names in enumerate(lexicon.names) if names and lexicon.has_ancestor(n)]
        leaves = [node for node in nodes if not lexicon.children[node]]
        held = set(rng.sample(leaves, min(int(DEV_SHARE * len(leaves)), most_dev)))
        if not held:
            raise InputError("There are too few seeds to set some aside as dev data.")
        self._nodes = [node for node in nodes if node not in held]
        self._chances = list(accumulate(self._familiarity(node) for node in self._nodes))
        self.dev = self._batch(rng, sorted(held), compounds=0).pairs
        # In use, wrong pairs far outnumber right ones, and the threshold must allow for that.
        more = self._batch(rng, sorted(held) * 2, compounds=0).pairs
        self.dev += [pair for pair in more if not pair.is_a]

    def __len__(self) -> int:
        return len(self._nodes)

    def draw(self, rng: Random, size: int) -> Batch:
        nodes = rng.choices(self._nodes, cum_weights=self._chances, k=size)
        return self._batch(rng, nodes, compounds=0.2 if self._complete else 0)

    def _batch(self, rng: Random, nodes: Sequence[int], compounds: float) -> Batch:
        lexicon, batch = self._lexicon, Batch([])
        for node in nodes:
            child, above = self._name(rng, node), self._ancestor(rng, node)
            parent = self._name(rng, above)
            ancestors, synonyms = lexicon.ancestors(child), lexicon.synonyms(child)
            hard = self._hard_negative(rng, node, above)
            if rng.random() < compounds:
                other = rng.choice(self._nodes)
                parent = child if rng.random() < 0.15 else parent
                child = _compound(self._name(rng, other), child)
                ancestors, synonyms = ancestors | synonyms, {child}
                hard = self._name(rng, rng.choice([other, self._ancestor(rng, other)]))
            if parent in synonyms:
                continue
            batch.pairs.append(Labelled(child, parent, True))
            random = self._name(rng, self._ancestor(rng, rng.choice(self._nodes)))
            batch.pairs += [
                Labelled(child, negative, False)
                for negative in (random, hard)
                if negative and self._is_false(child, negative, ancestors | synonyms)
            ]
            if not hard and child not in lexicon.ancestors(parent):
                batch.pairs.append(Labelled(parent, child, False))
            if self._complete:
                batch.ancestors[child], batch.synonyms[child] = ancestors, synonyms
        return batch

    def _is_false(self, child: str, parent: str, known: Collection[str]) -> bool:
        return parent not in known and (self._complete or not child.endswith(parent))

    def _hard_negative(self, rng: Random, node: int, ancestor: int) -> str | None:
        """A sibling of the child or of its ancestor. None asks for the reversed pair."""
        start = rng.choice([None, node, *[ancestor] * (3 if self._complete else 0)])
        if start is None or not self._lexicon.parents[start]:
            return None
        family = self._lexicon.children[rng.choice(self._lexicon.parents[start])]
        some = rng.sample(family, min(len(family), 8))
        siblings = [other for other in some if other != start and self._lexicon.names[other]]
        if start == ancestor:
            siblings = [other for other in siblings if self._lexicon.children[other]] or siblings
        return self._name(rng, siblings[0]) if siblings else None

    def _ancestor(self, rng: Random, node: int) -> int:
        above = self._lexicon.above(node)
        decay = _DECAY if self._complete else _DECAY / 4  # mined links go astray when chained
        chances = [decay**links * self._familiarity(other) for other, links in above.items()]
        return rng.choices(list(above), chances)[0]

    def _familiarity(self, node: int) -> int:
        return 2 + max(self._lexicon.names[node].values())

    def _name(self, rng: Random, node: int) -> str:
        names = self._lexicon.names[node]
        return rng.choices(list(names), [1 + rating for rating in names.values()])[0]


def _compound(modifier: str, head: str) -> str:
    return modifier + head if HAN_CHARACTER.match(head) else f"{modifier} {head}"
