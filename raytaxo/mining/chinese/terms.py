"""Runs of tagged words, and the terms in them.

The segmenter and tagger were trained on news and often misread technical words, so a run is taken
whole wherever punctuation or function words bound it, and tags decide only its open ends.
"""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from raytaxo.mining.chinese import words as lexicon

MAX_TERM = 16
_TERM = re.compile(r"\w(?:[\w·/ －-]*\w)?")
_NOT_NOUNS = "一二三四五六这那它他她我你此该本意"
# What the segmenter leaves when it joins a function word to a term, or cuts a term in two.
_FRAGMENT = re.compile(r"^(?:系指|型)|.的|是|(?:性|较|[^症形性现]状)$")
_NUMBERED = re.compile(r"^第?[\d①-⑳]|\d(?:年|月|日|岁|天|例|个)")


class Word(NamedTuple):
    text: str
    tag: str

    @property
    def is_function(self) -> bool:
        trusted = self.tag in lexicon.FUNCTION_TAGS and len(self.text) <= 2
        return trusted or self.text in lexicon.FUNCTION_WORDS or not _is_wordy(self.text)

    @property
    def is_nominal(self) -> bool:
        return not self.is_function and (self.tag in lexicon.NOUN_TAGS or self.tag == "JJ")


Run = Sequence[Word]


def _is_wordy(text: str) -> bool:
    return text in "-－·/" or _TERM.search(text) is not None


def text_of(run: Run) -> str:
    return "".join(word.text for word in run).strip()


def divided(run: Run, marks: Container[str]) -> list[Run]:
    parts: list[list[Word]] = [[]]
    for word in run:
        if word.text in marks:
            parts.append([])
        else:
            parts[-1].append(word)
    return list(parts)


def term_of(run: Run) -> str | None:
    """The run as a term, unless it reads as a clause, a pronoun or an empty noun."""
    if not run or any(word.is_function for word in run) or run[-1].tag in ("LC", "M"):
        return None
    text = text_of(run)
    if not text.endswith(("常见病", "罕见病", "少见病")) or len(text) > 3:
        text = lexicon.VAGUE.sub("", text)
    points = run[0].tag in ("DT", "PN", "AD") or (len(text) == 2 and text[0] in "该本此这")
    if points and lexicon.POINTING.match(text):
        return None
    if len(text) == 1 and text in _NOT_NOUNS:
        return None
    if len(text) > MAX_TERM and not text.isascii():
        return None
    if not _TERM.fullmatch(text) or lexicon.EMPTY.search(text) or _NUMBERED.search(text):
        return None
    return None if _FRAGMENT.search(text) else text


def after_modifiers(run: Run) -> Run:
    """What follows the last 的."""
    return divided(run, ("的", "之"))[-1]


def closing_term(run: Run, *, any_last: bool = False) -> str | None:
    """The term at the end of a run. `any_last`: its place says that the last word is part of it."""
    start = len(run)
    if any_last and run and not run[-1].is_function:
        start -= 1
    while start and run[start - 1].is_nominal:
        start -= 1
    if start == len(run) or (not any_last and run[-1].tag not in lexicon.NOUN_TAGS):
        return None
    before = run[start - 1] if start else None
    # Anything but a plain verb or function word here may be the term's own first half.
    if before and not before.is_function:
        is_plain = before.tag in ("VV", "M") and len(before.text) == 2
        may_bound = before.tag in ("DT", "CD", "M", "VV") and len(text_of(run[start:])) > 1
        if not (is_plain or may_bound):
            return None
    return term_of(run[start:])


def opening_term(run: Run) -> str | None:
    """The term at the start of a run."""
    start = 0
    while start < len(run) and run[start].tag in ("CD", "M", "DT"):
        start += 1
    bound = next((at for at in range(start, len(run)) if run[at].is_function), len(run))
    whole = text_of(run[start:bound])
    following = run[bound].text if bound < len(run) else ""
    if lexicon.EMPTY.search(whole) and len(whole) <= 6:
        return None
    if lexicon.COMMON_CLASSES.search(whole) and len(whole) <= 8:
        return term_of(run[start:bound])
    end = next((at for at in range(start, bound) if not run[at].is_nominal), bound)
    if end == start or run[end - 1].tag not in lexicon.NOUN_TAGS:
        return None
    # In 等消化系统和神经系统症状, the first noun is only a modifier.
    if end == bound and following in lexicon.SEPARATORS:
        return None
    return term_of(run[start:end])


def item_of(run: Run) -> str | None:
    """The run as an item of a list, unless it is long and full of verbs."""
    is_clause = len(text_of(run)) > 7 and sum(word.tag in ("VV", "AD") for word in run) > 1
    return None if is_clause else term_of(run)
