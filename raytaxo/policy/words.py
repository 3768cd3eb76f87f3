"""How terms are compared as strings."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

from raytaxo.chinese import HAN, simplified

_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
_PLURAL = re.compile(r"(?<=\w\w)(?:(?<=ss|sh|ch)es|(?<=x)es|(?<![sui])s)$")
_LONGEST_PHRASE = 8

type Words = tuple[str, ...]


def fold(term: str) -> str:
    """The form that the encoder reads: case, width, spacing and Chinese script do not count."""
    return simplified(" ".join(unicodedata.normalize("NFKC", term).lower().split()))


@lru_cache(maxsize=1 << 14)
def _singular(word: str) -> str:
    return word[:-3] + "y" if word.endswith("ies") and len(word) > 4 else _PLURAL.sub("", word)


def words(text: str) -> Words:
    """The words of folded text, without plural endings. Each Chinese character is a word."""
    return tuple(_singular(word) for word in _WORD.findall(text))


class PhraseIndex:
    """Finds which of a set of terms a text names, in time that does not grow with the set."""

    def __init__(self, terms: Sequence[Words]) -> None:
        self._terms: dict[Words, list[int]] = {}
        for index, term in enumerate(terms):
            self._terms.setdefault(term, []).append(index)
        self._openers = {term[0] for term in terms if term}

    def find(self, text: Words) -> Iterator[tuple[int, int, int]]:
        """Yield (term, start, end) for each mention, from left to right."""
        for start, word in enumerate(text):
            if word in self._openers:
                for end in range(min(len(text), start + _LONGEST_PHRASE), start, -1):
                    for index in self._terms.get(text[start:end], ()):
                        yield index, start, end
