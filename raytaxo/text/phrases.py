"""The parts of a phrase: its heads, and the terms that it names."""

from collections.abc import Iterator, Sequence

from raytaxo.text.chinese import is_chinese
from raytaxo.text.terms import Words

_LONGEST_PHRASE = 8


def head_keys(key: str) -> list[str]:
    """Ever shorter endings of a key: "small marine mammal" gives "marine mammal" and "mammal"."""
    if is_chinese(key):
        return [key[at:] for at in range(1, len(key))]
    phrase, of, _ = key.partition(" of ")
    parts = phrase.split()
    return [" ".join(parts[at:]) for at in range(0 if of else 1, len(parts))]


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
