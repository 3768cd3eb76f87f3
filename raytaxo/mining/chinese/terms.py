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
# What the segmenter leaves when it joins a function word to a term, or cuts a term in two.
_FRAGMENT = re.compile(
    r"^(?:系指|型|其(?![他它])|以(?!太))|.的|是|(?:性|较|体内|(?<!小)时|[^症形性现]状)$"
)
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
    if text in lexicon.EMPTY_ALONE:
        return None
    if len(text) > MAX_TERM and not text.isascii():
        return None
    if not _TERM.fullmatch(text) or lexicon.EMPTY.search(text) or _NUMBERED.search(text):
        return None
    return None if _FRAGMENT.search(text) else text


def after_modifiers(run: Run) -> Run:
    """What follows the last 的."""
    return divided(run, ("的", "之"))[-1]


def closing_term(run: Run) -> str | None:
    """The nouns at the end of a run, as a term."""
    start = _nouns_start(run, len(run))
    if start == len(run) or run[-1].tag not in lexicon.NOUN_TAGS:
        return None
    before = run[start - 1] if start else None
    if before and not (before.is_function or before.tag in ("VV", "DT", "CD", "M")):
        return None
    return term_of(run[start:])


def first_item(run: Run) -> str | None:
    """The item at the end of a run, where no punctuation says how far back it reaches."""
    if not run or run[-1].is_function:
        return None
    start = _nouns_start(run, len(run) - 1)
    if start == 0:
        return term_of(run)
    before = run[start - 1]
    if before.text in ("没有", "无", "不", "未"):
        return None
    if before.is_function or before.text in lexicon.NOUN_LIKE_VERBS:
        return term_of(run[start:])
    # Any other verb may be the item's own first half, as in 呼吸衰竭, unless it follows a subject.
    has_subject = start == 2 and run[0].tag in ("NN", "NR", "PN")
    is_object = before.tag == "VV" and has_subject and run[-1].tag in lexicon.NOUN_TAGS
    return term_of(run[start:]) if is_object else None


def _nouns_start(run: Run, end: int) -> int:
    while end and run[end - 1].is_nominal and run[end - 1].text not in lexicon.NOUN_LIKE_VERBS:
        end -= 1
    return end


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
    # The nouns are only a modifier in 等消化系统和神经系统症状 and in 等肝功能异常。
    ends_phrase = following in lexicon.CLAUSE_MARKS or following in ("", "的", "等")
    if following in lexicon.SEPARATORS or (end == bound - 1 and ends_phrase):
        return None
    return term_of(run[start:end])


def item_of(run: Run) -> str | None:
    """The run as an item of a list, unless it is long and full of verbs."""
    is_clause = len(text_of(run)) > 7 and sum(word.tag in ("VV", "AD") for word in run) > 1
    return None if is_clause else term_of(run)
