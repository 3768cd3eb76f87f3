"""Words, and one letter for the part of speech of each.

N noun, S plural noun, J adjective, G -ing form, B past participle, R adverb, D determiner,
C number, P possessive, V finite verb, I preposition, o "of", W relative word, & "and" or "or",
"," itself, "." any other punctuation, X anything else.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from raytaxo.mining.commonness import commonness
from raytaxo.mining.english.words import (
    ARTICLES,
    AUXILIARIES,
    LATIN_PLURALS,
    NEGATIONS,
    PLURAL_MODIFIERS,
    PRONOUNS,
    VAGUE,
)
from raytaxo.text.terms import singular, word_set

if TYPE_CHECKING:
    from spacy.language import Language

# Emoji are left out: they would part a noun from its verb.
_WORD = re.compile(
    r"[A-Z]\.\s(?!(?:and|the|are|was|has|for|but)\b)[a-z]{3,}\b|"  # E. coli
    r"[eE]\.g\.?|i\.e\.|(?:[A-Z]\.){2,4}|['’]s\b|"
    r"\w+(?:(?:[-/.&]|['’](?!s\b))\w+)*(?:\+\+?|#)?|[^\s\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]"
)
_LETTERS = {
    tag: letter
    for letter, tags in {
        "N": "NN NNP FW",
        "S": "NNS NNPS",
        "J": "JJ JJR JJS AFX",
        "G": "VBG",
        "B": "VBN",
        "R": "RB RBR RBS",
        "D": "DT PDT PRP$",
        "C": "CD",
        "P": "POS",
        "V": "VB VBP VBZ VBD MD",
        "I": "IN TO",
        "W": "WDT WP WP$ WRB",
    }.items()
    for tag in tags.split()
}
_FIXED = {"of": "o", "and": "&", "or": "&", "and/or": "&", "&": "&", ",": ",", "etc": "X"}
_FIXED |= dict.fromkeys(NEGATIONS, "X") | {"no": "D", "neither": "D", "one": "C"}
_FIXED |= dict.fromkeys(["well", "worldwide", "today", "here", "alike", "daily", "overnight"], "R")
_FIXED |= dict.fromkeys(["such", "long-term", "short-term"], "J")
_LIKE_ADJECTIVES = word_set("mammal animal marsupial mineral metal chemical cereal vegetable")
_NOT_MENDED = AUXILIARIES | VAGUE | word_set("present long-term short-term")
_BEFORE_VERB = word_set("we they he she will would can could may might must should")
_SHORT_SPECIES = re.compile(r"[A-Z]\.\s?[a-z]{3,}")
_GENUS = re.compile(r"[A-Z][a-z]{2,}(?:a|[aeiuo]s|um|o|on|er|x)")
_EPITHET = re.compile(r"[a-z]{2,}(?:ae|i|[ea]ns|[eiu]s|a|um)")
_RARE_FOR_ENGLISH = 2.8
_AFTER_ARTICLE = re.compile(
    r"D(?:[RJGBNC]|(?<=[JB]),){0,8}?(?:[JG](?=[oIWB.]|,(?![RJGB&])|$)|(?<=[DJ])V(?=[JN]))"
)


class Tagged(NamedTuple):
    """A sentence, or the part of one on one side of a cue."""

    words: list[str]
    lower: list[str]
    letters: str
    names: list[bool]
    verb_odds: list[float]
    noun_odds: list[float]

    def part(self, span: slice) -> Tagged:
        return Tagged(*(column[span] for column in self))  # type: ignore[arg-type]


def split(text: str) -> list[str]:
    return _WORD.findall(text)


def tag(nlp: Language, sentences: Sequence[list[str]]) -> Iterator[Tagged]:
    """Tag the sentences, keeping the odds of the runners-up so that slips can be mended."""
    from scipy.special import softmax
    from spacy.tokens import Doc

    tagger = nlp.get_pipe("tagger")
    labels = tagger.labels  # type: ignore[attr-defined]
    letters = [_LETTERS.get(label, "X") for label in labels]
    classes = np.array(
        [
            [letter == "V", letter in "NS", label.startswith("NNP")]
            for letter, label in zip(letters, labels, strict=True)
        ],
        dtype=np.float32,
    )
    docs = [Doc(nlp.vocab, words, _spaces(words)) for words in sentences]
    docs = list(nlp.pipe(docs, disable=["tagger"], batch_size=len(docs)))
    for words, scores in zip(sentences, tagger.model.predict(docs), strict=True):  # type: ignore[attr-defined]
        best = scores.argmax(axis=1).tolist()
        verb_odds, noun_odds, name_odds = (softmax(scores, axis=1) @ classes).T.tolist()
        lower = [word.lower() for word in words]
        found = "".join(map(_letter, lower, (letters[label] for label in best), strict=False))
        for plural in re.finditer("S(?=[NS])", found):  # "sports car", "United States Navy"
            at = plural.start()
            if lower[at] in PLURAL_MODIFIERS or (words[at].istitle() and words[at + 1].istitle()):
                found = f"{found[:at]}N{found[at + 1 :]}"
        if found[0] == "S" and lower[1:2] in (["is"], ["was"]):  # "Achilles is"
            found = f"N{found[1:]}"
        found = _with_nouns(_with_expected_verbs(found, lower), lower, noun_odds)
        names = [odds > 0.5 for odds in name_odds]
        # The first word has a capital anyway, so alone it takes more to make it a name.
        names[0] = name_odds[0] > (0.5 if names[1:2] == [True] else 0.9) and found[0] != "S"
        if found[1:3] in (",N", ",S", "&N", "&S") and words[2].islower():  # "Nickel, tin and"
            names[0] = False
        for at in _latin_names(words):
            found, names[at] = f"{found[:at]}N{found[at + 1 :]}", True
        words = [" ".join(word.split()) for word in words]
        spelled = [
            word.lower() if _has_idle_capital(word, at, found, names) else word
            for at, word in enumerate(words)
        ]
        yield Tagged(spelled, lower, _with_verb(found, verb_odds), names, verb_odds, noun_odds)


def _latin_names(words: list[str]) -> Iterator[int]:
    """The places of the words in names of species, which look like plurals or verbs."""
    for at, word in enumerate(words):
        if _SHORT_SPECIES.fullmatch(word):
            yield at
        elif at and _EPITHET.fullmatch(word) and _GENUS.fullmatch(words[at - 1]):
            latin = word.endswith("ae") or commonness(word) < _RARE_FOR_ENGLISH
            yield from (at - 1, at) if latin and word not in LATIN_PLURALS else ()


def _with_expected_verbs(letters: str, lower: list[str]) -> str:
    """After "we" or "will" comes a verb, though it looks like a noun: "we also stock birds"."""
    for found in re.finditer("(?<=[XV])R*(N)(?=[DJNS])", letters):
        before, at = found.start() - 1, found.start(1)
        if lower[before] in _BEFORE_VERB or (before == 0 and lower[0] in ("i", "you")):
            letters = f"{letters[:at]}V{letters[at + 1 :]}"
    return letters


def _has_idle_capital(word: str, at: int, letters: str, names: list[bool]) -> bool:
    """Whether a word owes its capital to opening the sentence, or to a writer's emphasis."""
    if not word[1:].islower() or names[at] or letters[at + 1 : at + 2] == "P":
        return False
    return at == 0 or letters[at] == "N"


def _with_nouns(letters: str, lower: list[str], noun_odds: list[float]) -> str:
    """Give its noun to a phrase that was tagged as having none: "a small mammal" as D J J."""
    mended = list(letters)
    for found in _AFTER_ARTICLE.finditer(letters):
        start, at = found.start(), found.end() - 1
        if lower[start] in ARTICLES and lower[at] not in _NOT_MENDED and lower[at][-3:] != "est":
            has_noun = "N" in found[0] or letters[at] == "V"
            if noun_odds[at] > (0.05 if has_noun else 0.0005) or lower[at] in _LIKE_ADJECTIVES:
                mended[at] = "N"
    return "".join(mended)


def _with_verb(letters: str, verb_odds: list[float]) -> str:
    """Find the verb of a sentence that was tagged as having none: "owners plant trees"."""
    for found in re.finditer("(?<=S)N", letters):
        if verb_odds[found.start()] > 0.1:
            letters = f"{letters[: found.start()]}V{letters[found.end() :]}"
    places = [found.start() for found in re.finditer("(?<=[NS])[NSJ]", letters)]
    if "V" in letters or not places:
        return letters
    at = max(places, key=lambda at: verb_odds[at] * (100 if letters[at - 1] == "S" else 1))
    likely = verb_odds[at] > 0.001 or letters[at - 1 : at + 1] == "SN"
    return f"{letters[:at]}V{letters[at + 1 :]}" if likely else letters


def _spaces(words: list[str]) -> list[bool]:
    return [following[0] not in ",.;:!?'’" for following in words[1:]] + [False]


def _letter(word: str, tagged: str) -> str:
    if word in _FIXED:
        return _FIXED[word]
    if tagged != "P" and not word[0].isalnum():
        return "."
    if tagged in "NS" and word in PRONOUNS:
        return "X"
    if tagged in "CX" and word[0].isalpha() and any(map(str.isdigit, word)):
        return "N"  # AK-47
    if tagged == "N" and singular(word) != word:
        return "S"
    return tagged
