"""Noun phrases, and the terms that they name."""

import re
from dataclasses import dataclass, replace

from raytaxo.mining.english import words as lexicon
from raytaxo.mining.english.tagging import Tagged
from raytaxo.text.terms import singular

# Determiners and listed or graded adjectives lead up to the term. Every repeat is bounded.
_PHRASE = re.compile(
    r"(?:[DC]|R{0,2}[JGB]{1,2}(?:,&?|&)(?=[RJGB])|[JGB]{0,2}R{1,2}[JGB]){0,5}"
    r"(?P<term>[JGB]{0,4}(?:N[JC]?|[NS]PJ{0,2}){0,5}"
    r"(?:S|N(?:[GC](?=[,&.V]|$))?))"
)
_LATIN_SINGULARS = ("as", "des")  # Pseudomonas, Coccidioides


@dataclass(frozen=True)
class Phrase:
    side: Tagged
    start: int
    first: int  # of the term itself, after determiners and the like
    end: int
    complement: Phrase | None = None  # "mind" in "theory of mind"
    shared_head: str = ""  # "tree" for "pear" in "pear and quince trees"

    @property
    def stop(self) -> int:
        return self.complement.end if self.complement else self.end

    @property
    def head(self) -> str:
        return singular(self.side.lower[self.end - 1])

    @property
    def is_plural(self) -> bool:
        return self.side.letters[self.end - 1] == "S" or self.head in lexicon.COLLECTIVE

    @property
    def is_bare(self) -> bool:
        return self.side.letters[self.start] not in "DC"

    @property
    def modifiers(self) -> set[str]:
        return set(self.side.lower[self.start : self.end - 1])

    def of(self, complement: Phrase) -> Phrase:
        return replace(self, complement=complement)

    def term(self, *, is_class: bool = False) -> str:
        """The words in the singular. A name stays as it is ("Andes"), unless it names a class."""
        owned = self.side.letters.rfind("P", self.first, self.end) if is_class else -1
        words = self.side.words[max(self.first, owned + 1) : self.end]
        if self.shared_head:
            return " ".join([*words, self.shared_head])
        is_name = words[-1][0].isupper() and (
            self.side.names[self.end - 1] or words[-1].endswith(_LATIN_SINGULARS)
        )
        is_plural = self.side.letters[self.end - 1] == "S"
        if is_plural and (is_class or not is_name or words[-1][:-1].isupper()):
            words[-1] = singular(words[-1])
        if self.complement:
            words += ["of", *self.side.words[self.complement.first : self.complement.end]]
        return re.sub(r" (?=['’])", "", " ".join(words))


class Phrases:
    """The noun phrases on one side of a cue, found by where they start or end."""

    def __init__(self, side: Tagged) -> None:
        self.side = side
        found = [_trimmed(side, match) for match in _PHRASE.finditer(side.letters)]
        self.starting = {phrase.start: phrase for phrase in found}
        self.ending = {phrase.end: phrase for phrase in found}

    def letter(self, at: int) -> str:
        """The part of speech at a place; beyond either end, that of a full stop."""
        return self.side.letters[at] if 0 <= at < len(self.side.letters) else "."

    def word(self, at: int) -> str:
        return self.side.lower[at] if 0 <= at < len(self.side.lower) else ""

    def owner(self, phrase: Phrase) -> Phrase | None:
        """The X of "X of PHRASE"."""
        return self.ending.get(phrase.start - 1) if self.letter(phrase.start - 1) == "o" else None

    def complement(self, phrase: Phrase) -> Phrase | None:
        """The X of "PHRASE of X"."""
        return self.starting.get(phrase.end + 1) if self.letter(phrase.end) == "o" else None


def _trimmed(side: Tagged, match: re.Match[str]) -> Phrase:
    start, (first, end) = match.start(), match.span("term")
    if start == first and _acts_as_verb(side, first):
        start = first = first + 1
    is_idiom = start == first and side.letters[first : first + 3] == "NPN"  # athlete's foot
    for at in range(first, end - 1):
        owns = side.letters[at] == "P" and side.words[at - 1].islower() and not is_idiom
        vague = side.lower[at] in lexicon.VAGUE and not (at and side.words[at].istitle())
        superlative = side.letters[at] == "J" and side.lower[at].endswith("est")
        mentioned = side.lower[at - 1 : at + 1] in (["the", "term"], ["the", "word"])
        verbal = side.letters[at] in "GB" and side.lower[at] in lexicon.VERBAL
        if owns or mentioned or verbal or superlative or (vague and side.letters[at] not in "NS"):
            first = at + 1
    return Phrase(side, start, first, end)


def _acts_as_verb(side: Tagged, at: int) -> bool:
    if side.letters[at] not in "GB":
        return False
    if side.lower[at] in lexicon.VERBAL:
        return True
    if at == 0:
        return False
    takes_verb = "NSR" if side.letters[at] == "B" else "NSRI"
    return side.letters[at - 1] in takes_verb or side.lower[at - 1] in lexicon.AUXILIARIES
