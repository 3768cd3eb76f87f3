"""From a cue in an English sentence to its pairs."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from raytaxo.mining.english import slots, tagging
from raytaxo.mining.english import words as lexicon
from raytaxo.mining.english.lists import (
    ends_in_verb,
    is_opener,
    list_after,
    list_before,
    sharing_head,
)
from raytaxo.mining.english.mending import mend_class, mend_items
from raytaxo.mining.english.phrases import Phrase, Phrases
from raytaxo.mining.english.tagging import Tagged
from raytaxo.mining.patterns import Match
from raytaxo.text.terms import singular

if TYPE_CHECKING:
    from spacy.language import Language

split = tagging.split

_CLASS_REACH = 14


def is_promising(words: Sequence[str], match: Match) -> bool:
    """A look at the bare words, which spares the tagger most sentences with "is" or "are"."""
    flags, before = match.pattern.flags, words[match.left][-1:]
    if not before or before[0] in lexicon.NEGATIONS:
        return False
    if "subject" in flags and (before[0] in lexicon.PRONOUNS or words[-1] == "?"):
        return False
    if "defines" in flags and not lexicon.POINTING.isdisjoint(words[match.left][-2:]):
        return False
    if "naming" in flags:
        return before[0] not in lexicon.AUXILIARIES and before[0] not in ("also", "often")
    if "plural" in flags and match.pattern.hyponym_first:
        for word in words[match.right][:6]:
            if word in lexicon.NEVER_NOUNS or word in ("more", "fewer", "less"):
                break
            if singular(word) != word or word in lexicon.COLLECTIVE or word == "species":
                return True
        return False
    return True


def read(
    nlp: Language, clauses: Sequence[tuple[list[str], list[Match]]]
) -> Iterator[list[tuple[str, str, Match]]]:
    """For each clause, given as words and cues, its hyponyms with their hypernyms."""
    tagged = tagging.tag(nlp, [_unshouted(words[: _needed(matches)]) for words, matches in clauses])
    for sentence, (_, matches) in zip(tagged, clauses, strict=True):
        yield [
            (hyponym, hypernym, match)
            for match in matches
            for hyponym, hypernym in _pairs(sentence, match)
        ]


def _unshouted(words: list[str]) -> list[str]:
    return [word.lower() for word in words] if "".join(words).isupper() else words


def _needed(matches: list[Match]) -> int:
    """How much of the sentence to tag: a list may run to its end, but one class is short."""
    return max(
        match.right.start + _CLASS_REACH if match.pattern.hyponym_first else match.right.stop
        for match in matches
    )


def _pairs(sentence: Tagged, match: Match) -> list[tuple[str, str]]:
    flags = match.pattern.flags
    left, right = sentence.part(match.left), sentence.part(match.right)
    if match.pattern.hyponym_first:
        hyponyms, hypernyms = _hyponyms_first(Phrases(mend_items(left)), Phrases(right), match)
    else:
        left = mend_class(left)
        awaits_verb = "V" not in left.letters and "subject" not in flags
        right = mend_items(right, awaits_verb=awaits_verb)
        hyponyms, hypernyms = _hypernym_first(Phrases(left), Phrases(right), match)
    if "plural" in flags:
        hypernyms = [phrase for phrase in hypernyms if phrase.is_plural]
    classes = [phrase.term(is_class=True) for phrase in hypernyms if _names_class(phrase)]
    return [
        (phrase.term(), name) for phrase in hyponyms if _names_member(phrase) for name in classes
    ]


def _hyponyms_first(
    left: Phrases, right: Phrases, match: Match
) -> tuple[list[Phrase], list[Phrase]]:
    flags = match.pattern.flags
    if "subject" not in flags:
        hyponyms = list_before(left, len(left.side.letters))
        if match.pattern.between[-1][0] == "," and "other" not in match.pattern.between[-1]:
            # An aside describes only the phrase that it follows.
            hyponyms = [phrase for phrase in hyponyms[-1:] if not is_opener(left, phrase)]
        if len(hyponyms) > 1 and left.word(hyponyms[0].start - 2) == "such":
            return [], []  # the last of several examples, not a class for the others
        hypernyms = slots.predicates(right, member=True)[:1]
        return sharing_head(hyponyms, hypernyms), hypernyms
    hyponyms = slots.subjects(left, whole_class=True)
    if not hyponyms:
        return [], []
    subject = hyponyms[-1]
    is_name = left.side.names[subject.end - 1] and not subject.modifiers & {"a", "an"}
    hypernyms = slots.predicates(right, member=subject.is_plural or is_name)
    if "plural" in flags and not (subject.is_plural or len(hyponyms) > 1):
        return [], []
    # "The largest organ is the liver" names a member; "X is the organ that ..." names a class.
    if "qualified" in flags and hypernyms and right.letter(hypernyms[-1].end) in ".,":
        return [], []
    return hyponyms, hypernyms


def _hypernym_first(
    left: Phrases, right: Phrases, match: Match
) -> tuple[list[Phrase], list[Phrase]]:
    flags, letters = match.pattern.flags, left.side.letters
    awaits_verb = "V" not in letters and "subject" not in flags and not match.pattern.before
    in_opener = awaits_verb and letters[:1] == "I" and "," not in letters[:-1]
    hyponyms = list_after(right, awaits_verb=awaits_verb, in_opener=in_opener)
    if awaits_verb and letters.endswith(",") and ends_in_verb(right, hyponyms):
        hyponyms.pop()
    if not hyponyms or ("aside" in flags and right.letter(hyponyms[-1].stop) not in ".,"):
        return [], []
    if "subject" in flags:
        hypernyms = slots.subjects(left, whole_class=False)[-1:]
        return sharing_head(hyponyms, hypernyms), hypernyms
    if "naming" in flags:
        named = slots.class_named(left)
        if named is None or named.is_plural != hyponyms[0].is_plural:
            return [], []
        return hyponyms[: None if named.is_plural else 1], [named]
    hypernym = slots.class_before(left, hyponyms)
    hypernyms = [hypernym] if hypernym else []
    return sharing_head(hyponyms, hypernyms), hypernyms


def _names_class(phrase: Phrase) -> bool:
    if phrase.complement:
        return True
    is_compound = phrase.end - phrase.first > 1 and (
        phrase.side.letters[phrase.end - 2] == "N" or phrase.head in lexicon.NAMED_BY_ADJECTIVE
    )
    return len(phrase.head) > 1 and (phrase.head not in lexicon.EMPTY or is_compound)


def _names_member(phrase: Phrase) -> bool:
    if phrase.modifiers & {"last", "next", "other", "no", "neither", "this", "these", "those"}:
        return False
    if phrase.end - phrase.first > 1 and not phrase.complement:
        return phrase.head not in lexicon.KINDS | {"thing", "way", "result", "reason"}
    pointing = phrase.head in lexicon.POINTERS and "the" in phrase.modifiers
    return phrase.head not in lexicon.EMPTY and not pointing
