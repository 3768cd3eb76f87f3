"""From a cue in a Chinese sentence to its pairs. Cues are matched character by character."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, product
from typing import TYPE_CHECKING

from raytaxo.mining.chinese import words as lexicon
from raytaxo.mining.chinese.terms import (
    Run,
    Word,
    after_modifiers,
    closing_term,
    divided,
    first_item,
    item_of,
    opening_term,
    term_of,
    text_of,
)
from raytaxo.mining.patterns import Match

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_MARK_OR_WORD = re.compile(r"[,;:，；：、。]|[^,;:，；：、。]+")
_UNIT = re.compile(r"[A-Za-z0-9]+(?: (?=[A-Za-z0-9]))?|\S")
_MAX_MODIFIER_CLAUSES = 6


def split(text: str) -> list[str]:
    return _UNIT.findall(text)


def is_promising(words: Sequence[str], match: Match) -> bool:
    before = "".join(words[match.left][-3:])
    if not before or words[-1] in "？?" or "是" in words[match.cue.stop : match.right.start][1:]:
        return False
    if words[match.cue.start] == "为" and "以" in words[match.left]:  # 以……为特征
        return False
    return not ("subject" in match.pattern.flags and lexicon.DOUBT.search(before))


def read(
    nlp: Language, clauses: Sequence[tuple[list[str], list[Match]]]
) -> Iterator[list[tuple[str, str, Match]]]:
    """For each clause, given as characters and cues, its hyponyms with their hypernyms."""
    docs = nlp.pipe(["".join(units) for units, _ in clauses])
    for doc, (units, matches) in zip(docs, clauses, strict=True):
        places = [0, *accumulate(map(len, units))]
        # The segmenter leaves ASCII punctuation stuck to words.
        tokens = [
            (token.idx + piece.start(), Word(piece[0], token.tag_))
            for token in doc
            for piece in _MARK_OR_WORD.finditer(token.text_with_ws)
        ]
        found = []
        for match in matches:
            left, cue, right = (
                _words(tokens, places[span.start], places[span.stop])
                for span in (match.left, match.cue, match.right)
            )
            if _is_own_word(doc, places[match.cue.start], cue):
                hyponyms, hypernyms = _sides(left, right, match)
                pairs = product(filter(None, hyponyms), filter(None, hypernyms))
                found += [(x, y, match) for x, y in pairs if _fits(x, y)]
        yield found


def _fits(hyponym: str, hypernym: str) -> bool:
    """A Chinese term ends in its head, so 消化道 is no hypernym of 消化道出血."""
    return hypernym not in hyponym[:-1] or hyponym[-1] == hypernym[-1]


def _words(tokens: list[tuple[int, Word]], start: int, end: int) -> list[Word]:
    """The tagged words between two offsets, cut where the segmenter ran over one of them."""
    words = []
    for at, word in tokens:
        if at < end and at + len(word.text) > start:
            text = word.text[max(start - at, 0) : end - at]
            words.append(word if text == word.text else Word(text, "NN"))
    return words


def _is_own_word(doc: Doc, start: int, cue: Run) -> bool:
    """A cue of one character may be part of another word, as 指 is of 手指."""
    text = text_of(cue)
    if text == "指":
        return not lexicon.NOT_A_CUE.search(doc.text[start - 1 : start + 2])
    return len(text) > 1 or text == "是" or doc.char_span(start, start + 1) is not None


def _sides(left: Run, right: Run, match: Match) -> tuple[list[str | None], list[str | None]]:
    pattern = match.pattern
    if not pattern.hyponym_first:
        clause = _subject_run(left)
        if "subject" in pattern.flags:
            hypernym = term_of(after_modifiers(clause))
        else:
            hypernym = closing_term(clause)
        items = _list_after(right, alone=match.cue.stop - match.cue.start > 1)
        if "qualified" in pattern.flags and hypernym:
            items = [item for item in items if item and item[-1] == hypernym[-1]]
        return items, [hypernym]
    if "subject" not in pattern.flags:
        lone = match.cue.stop - match.cue.start > 1
        return _list_before(left, alone=lone), [opening_term(right)]
    subjects = [term_of(part) for part in divided(_subject_run(left), lexicon.SEPARATORS)]
    if not all(subject and not lexicon.POINTERS.search(subject) for subject in subjects):
        return [], []
    return subjects, [_predicate(right, subjects[-1] or "", match)]


def _subject_run(left: Run) -> Run:
    """The words before a verb. In "X，又称Y，是……" they are X."""
    clauses = divided(_without_adverbs(left), lexicon.CLAUSE_MARKS)
    if clauses[-1]:
        return _before_alias(clauses[-1])
    clauses = [clause for clause in clauses if clause]
    while len(clauses) > 1 and lexicon.ALIAS.match(text_of(clauses[-1])):
        clauses.pop()
    # An alias clause may list several names between commas.
    if clauses and lexicon.ALIAS.search(text_of([word for c in clauses[:2] for word in c])):
        return _before_alias(clauses[0])
    return clauses[0] if len(clauses) == 1 else []


def _without_adverbs(run: Run) -> Run:
    while run and lexicon.ADVERBS.fullmatch(run[-1].text):
        run = run[:-1]
    return run


def _before_alias(run: Run) -> Run:
    alias = lexicon.ALIAS.search(text_of(run))
    if not alias:
        return run
    ends = accumulate(len(word.text) for word in run)
    return [
        word._replace(text=word.text[: len(word.text) - max(end - alias.start(), 0)])
        for word, end in zip(run, ends, strict=True)
        if end - len(word.text) < alias.start()
    ]


def _predicate(right: Run, subject: str, match: Match) -> str | None:
    """The class after 是, which follows its modifiers: 由病毒引起的传染病."""
    clauses = divided(right, lexicon.CLAUSE_MARKS)
    clause = clauses[0]
    if match.pattern.after and len(clauses) > 1:
        return None
    if lexicon.LONG_MODIFIER.match(text_of(clause)):
        modified = (run for run in clauses[:_MAX_MODIFIER_CLAUSES] if "的" in text_of(run))
        clause = next(modified, [])
    if lexicon.BECAUSE.match(text_of(right)) and not lexicon.BRINGS_ABOUT.search(text_of(clause)):
        return None
    head = after_modifiers(clause)
    term = term_of(head)
    if not term:
        return None
    if term[-1] == subject[-1]:
        return term
    if "qualified" in match.pattern.flags:
        # With no 一种 to vouch for it, the predicate may be a whole clause.
        plain = all(word.is_nominal for word in head)
        return term if plain and head[-1].tag == "NN" else None
    return term if head[-1].tag not in ("VA", "AD") else None


def _list_before(left: Run, *, alone: bool) -> list[str | None]:
    """The items before 等. `alone`: one item is enough of a list."""
    parts = divided(divided(left, lexicon.CLAUSE_MARKS)[-1], lexicon.SEPARATORS)
    if len(parts) < 2 and not alone:
        return []
    items = []
    for at in reversed(range(len(parts))):
        if at == 0 or any(word.is_function for word in parts[at]):
            items.append(first_item(parts[at]))
            break
        if text_of(parts[at]).startswith(("其他", "其它")):  # the class is for this item alone
            break
        items.append(item_of(parts[at]))
    return items[::-1]


def _list_after(right: Run, *, alone: bool) -> list[str | None]:
    clause = divided(right, lexicon.CLAUSE_MARKS)[0]
    listed, *rest = divided(clause, ("等", "等等", "在内"))
    parts = divided(listed, lexicon.SEPARATORS)
    if len(parts) < 2 and not (alone or rest):
        return []
    if rest and lexicon.CAUSING.match(text_of(rest[0])):
        return []
    items = []
    for part in parts:
        if any(word.is_function for word in part):
            break
        while len(part) > 1 and part[-1].tag in ("CD", "M"):  # 甲和乙两种
            part = part[:-1]
        items.append(item_of(part))
    return items
