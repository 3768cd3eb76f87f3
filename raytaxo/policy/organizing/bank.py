"""The lexicon seen as a bank of category names."""

import re
from collections import Counter
from collections.abc import Collection
from weakref import WeakKeyDictionary

import torch
from torch import Tensor

from raytaxo.lexicon.lexicon import Lexicon

_LONGEST_NAME = 5
_NO_NAME = re.compile(
    r"[():;/\[\]]|,.*,|,(?!.*(?:&| and | et | y | und ))"
    r"|\b(?:others?|misc|miscellaneous|general|nec|n\.e\.c|etc|unspecified"
    r"|autres?|divers|otr[oa]s|sonstiges?|andere)\b|其他|其它",
    re.IGNORECASE,
)
_QUERIES_AT_ONCE = 256


def is_name(label: str) -> bool:
    """Short, and neither a description nor a heading for leftovers."""
    return 0 < len(label.split()) <= _LONGEST_NAME and not _NO_NAME.search(label)


class Bank:
    """The labels in one language that some taxonomy uses as a parent, and how words are written."""

    def __init__(self, lexicon: Lexicon, language: str) -> None:
        ends = [*lexicon.starts[1:].tolist(), len(lexicon.labels)]
        own = [
            concept
            for start, end, tag in zip(
                lexicon.starts.tolist(), ends, lexicon.languages, strict=True
            )
            if tag == language
            for concept in range(start, end)
        ]
        inner = set(lexicon.edges[1].tolist())
        self.named = {c for c in own if c in inner and is_name(lexicon.labels[c])}
        self.endings = Counter(lexicon.labels[c].rpartition(" ")[2].lower() for c in own)
        mapped = len(lexicon.atlas.vectors) if lexicon.atlas else 0
        self._concepts = torch.tensor(sorted(c for c in self.named if c < mapped), dtype=torch.long)
        self._units = lexicon.atlas.units[self._concepts] if lexicon.atlas else None

    def nearest(self, queries: Tensor, count: int, hidden: Collection[range]) -> list[list[int]]:
        """For each vector of the atlas, the concepts with the nearest names."""
        if self._units is None or not count:
            return [[] for _ in queries]
        penalty = torch.zeros(len(self._concepts))
        for span in hidden:
            penalty[(self._concepts >= span.start) & (self._concepts < span.stop)] = 2
        count = min(count, int((penalty == 0).sum()))
        return [
            row
            for some in queries.split(_QUERIES_AT_ONCE)
            for row in self._concepts[(some @ self._units.T - penalty).topk(count).indices].tolist()
        ]


_banks: WeakKeyDictionary[Lexicon, dict[str, Bank]] = WeakKeyDictionary()


def bank_of(lexicon: Lexicon, language: str) -> Bank:
    banks = _banks.setdefault(lexicon, {})
    if language not in banks:
        banks[language] = Bank(lexicon, language)
    return banks[language]
