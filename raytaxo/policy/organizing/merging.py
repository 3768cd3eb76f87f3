"""Decides which terms are one concept, and which of them is its label.

A wrong merge hides a concept, so whatever suggests one, the terms' wording may forbid it.
"""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, product

from raytaxo.lexicon.lexicon import Lexicon
from raytaxo.policy.organizing.style import LINKING_WORDS, Style
from raytaxo.policy.term_set import TermSet
from raytaxo.text.terms import fold, is_english, words

type Pair = tuple[int, int]

SURELY_SAME, MAYBE_SAME = 0.7, 0.3
"""The policy's probabilities from which its word is enough, and from which it needs support."""

# The cosine that each kind of evidence needs.
_SAME_LETTERS, _SYNONYM, _INITIALS, _SLIP, _REWORDED = 0.7, 0.65, 0.5, 0.45, 0.8
_SUPPORTING = 0.85
_RIVALS = 12  # more terms than this with one key are a pattern, not a concept
_MARK = re.compile(
    r"\d+|[+#]+|\b(?:[a-z]|[ivx]{2,4})\b(?![.&'’])|\b(?:non|not|no|without)\b|[非无]"
)


def synonyms_among(
    terms: TermSet, same: Mapping[Pair, float], lexicon: Lexicon, language: str
) -> dict[int, int]:
    """Each term that repeats another, with the one that stands for them all."""
    assert terms.impressions
    texts, vectors = terms.terms, terms.impressions.vectors
    groups = {term: [term] for term in range(len(texts))}

    def merge(pairs: Iterable[Pair], least: float = -1) -> None:
        cosines = {(a, b): float(vectors[a] @ vectors[b]) for a, b in pairs}
        for a, b in sorted(cosines, key=lambda pair: -cosines[pair]):
            if cosines[a, b] >= least and groups[a] is not groups[b]:
                across = product(groups[a], groups[b])
                if not any(_differ(texts[x], texts[y]) for x, y in across):
                    groups.update(dict.fromkeys(both := groups[a] + groups[b], both))

    def alone(pairs: Iterable[Pair]) -> list[Pair]:
        """A term that might be short or wrong for several is given to the nearest only."""
        by_cosine = sorted(pairs, key=lambda pair: float(vectors[pair[0]] @ vectors[pair[1]]))
        return list(dict(by_cosine).items())

    merge(_sharing([_letters(text)] for text in texts), _SAME_LETTERS)
    merge(alone(_abbreviations(texts)), _INITIALS)
    merge(_known_synonyms(terms, lexicon), _SYNONYM)
    maybe = [
        (a, b) for (a, b), c in same.items() if c >= MAYBE_SAME and not _narrows(texts[a], texts[b])
    ]
    merge(pair for pair in maybe if same[pair] >= SURELY_SAME)
    merge((a, b) for a, b in maybe if _share_a_sense(texts[a], texts[b], lexicon))
    merge((pair for pair in maybe if not _share_a_word(*(texts[t] for t in pair))), _SUPPORTING)
    if language == "en":
        merge(alone(_slips(texts, lexicon)), _SLIP)
    merge(_reworded(texts, groups), _REWORDED)
    return {term: min(group) for term, group in groups.items() if term != min(group)}


def _differ(first: str, second: str) -> bool:
    """By a number, a letter or a denial: "type 1", "vitamin A", "C++", "non-stick"."""
    if _letters(first) == _letters(second):
        return False
    return sorted(_MARK.findall(first)) != sorted(_MARK.findall(second))


def _narrows(first: str, second: str) -> bool:
    """One adds to the other, as "smart TV" and "JavaScript" do."""
    short, long = sorted((first, second), key=len)
    inside = short in long and len(long) - len(short) > 1
    return inside or set(words(short)) < set(words(long))


def _share_a_sense(first: str, second: str, lexicon: Lexicon) -> bool:
    return not lexicon.meanings(first).keys().isdisjoint(lexicon.meanings(second))


def _share_a_word(first: str, second: str) -> bool:
    """Then their vectors are near whatever they mean."""
    return not set(words(first)).isdisjoint(words(second))


def _letters(text: str) -> str:
    """The same for "vue.js" and "VueJS", "café" and "cafe", "R&D" and "R and D"."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.replace("&", "and")))
    return re.sub(r"(?<!\d)[-\s._'’]|[-\s._'’](?!\d)", "", plain)


def _sharing(keys: Iterable[Iterable[Hashable]]) -> Iterator[Pair]:
    """The pairs of terms that have a key in common."""
    holders: dict[Hashable, list[int]] = {}
    for term, own in enumerate(keys):
        for key in dict.fromkeys(own):
            holders.setdefault(key, []).append(term)
    for terms in holders.values():
        yield from combinations(terms, 2) if len(terms) <= _RIVALS else ()


def _abbreviations(texts: Sequence[str]) -> Iterator[Pair]:
    """(short, long), where the short one has the long one's initials."""
    shorts = {"".join(words(text.replace(".", ""))): term for term, text in enumerate(texts)}
    for term, text in enumerate(texts):
        for parts in (words(text), [word for word in words(text) if word not in LINKING_WORDS]):
            initials = "".join(word[0] for word in parts)
            if (
                len(parts) > 1
                and initials.isascii()
                and initials in shorts
                and initials not in parts
            ):
                yield shorts[initials], term


def _known_synonyms(terms: TermSet, lexicon: Lexicon) -> Iterator[Pair]:
    """Names of one WordNet concept, which is the most familiar sense of both."""
    first = int(lexicon.starts[-1])
    senses = (lexicon.meanings(text, first.__le__) for text in terms.terms)
    usual = ([sense for sense, weight in each.items() if weight == 1] for each in senses)
    return _sharing(each if len(each) == 1 and terms.hidden is not None else [] for each in usual)


def _slips(texts: Sequence[str], lexicon: Lexicon) -> Iterator[Pair]:
    """(wrong, right), where a word that nobody knows is one key away from an English one."""

    def known(word: str) -> bool:
        return is_english(word) or bool(lexicon.meanings(word))

    def near_misses(text: str) -> list[str]:
        return [text, *(text[:at] + text[at + 1 :] for at in range(1, len(text)))]

    for pair in dict.fromkeys(_sharing(near_misses(t) if len(t) <= 40 else [] for t in texts)):
        for wrong, right in (pair, pair[::-1]):
            ours, theirs = texts[wrong].split(), texts[right].split()
            changed = [(a, b) for a, b in zip(ours, theirs, strict=False) if a != b]
            if len(ours) == len(theirs) and len(changed) == 1:
                [(slip, word)] = changed
                if len(word) > 5 and slip.isalpha() and is_english(word) and not known(slip):
                    yield wrong, right


def _reworded(texts: Sequence[str], groups: Mapping[int, list[int]]) -> Iterator[Pair]:
    """Once "TV" is "television", "OLED TV" is "OLED television"."""
    phrases = [words(text) for text in texts]
    merged = {phrases[term]: min(group) for term, group in groups.items() if len(group) > 1}
    return _sharing(
        [
            (phrase[:start], merged[phrase[start:end]], phrase[end:])
            for start in range(len(phrase))
            for end in range(start + 1, min(start + 4, len(phrase)) + 1)
            if phrase[start:end] in merged
        ]
        for phrase in phrases
    )


def best_first(
    names: Sequence[str], counts: Mapping[str, float], style: Style, lexicon: Lexicon
) -> list[str]:
    """The most used first; then the one that other taxonomies prefer, written as the list is."""

    def merit(name: str) -> tuple[float, ...]:
        own, senses = words(fold(name)), lexicon.meanings(fold(name))
        as_label = sum(
            words(fold(lexicon.labels[sense])) == own for sense in senses if lexicon.labels
        )
        spelt_out = style.case == "upper" or not name.removesuffix("s").isupper()
        return counts.get(name, 0), spelt_out, as_label, bool(senses), *style.fit(name), len(name)

    return sorted(names, key=merit, reverse=True) if len(names) > 1 else list(names)
