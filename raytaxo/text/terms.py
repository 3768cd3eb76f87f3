"""When two spellings are the same term."""

import re
import unicodedata
from functools import lru_cache

from raytaxo.text.chinese import HAN, simplified

type Words = tuple[str, ...]


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d])[ -](?=[^\W\d])")
# The lemmatiser knows no parts of speech, and would turn "saw" into "see".
_MAY_BE_PLURAL = re.compile(r"(?:s|a|ae|i|men|ren|xen|[ml]ice|eese|feet|teeth)$")
_REGULAR_PLURAL = re.compile(r"(?<=ss|sh|ch)es$|(?<=x)es$|(?<![sui'’])(?<!ic)s$")
# Nouns whose lemma means something else, or is a verb.
_NOT_THEIR_LEMMA = {
    word: word
    for word in word_set("""
    aids goods media mars wales measles shingles checkers darts billiards pliers tweezers tongs
    trousers binoculars sunglasses kubernetes aws ios macos archaea cornea opera sos
    """)
} | {"leaves": "leaf", "lives": "life", "axes": "axis", "diagnoses": "diagnosis", "lenses": "lens"}


def fold(term: str) -> str:
    """The form that the encoder reads: case, width, spacing and Chinese script do not count."""
    return simplified(" ".join(unicodedata.normalize("NFKC", term).lower().split()))


@lru_cache(maxsize=1 << 17)
def singular(word: str) -> str:
    """The singular of an English noun. Singulars, "news" and "virus" among them, stay as given."""
    if word[-1:] == "s" and word[:-1].isupper() and len(word) > 2:
        return word[:-1]  # RNAs
    if "-" in word:
        start, _, last = word.rpartition("-")
        return f"{start}-{singular(last)}"
    lower = word.lower()
    if lower == "people":
        return word[0] + "erson"
    if len(word) < 3 or word.isupper() or not _MAY_BE_PLURAL.search(lower):
        return word
    lemma = _NOT_THEIR_LEMMA.get(lower) or _lemma(lower)
    return word[: len(lemma)] if lower.startswith(lemma) else word[0] + lemma[1:]


def is_english(word: str) -> bool:
    import simplemma

    return simplemma.is_known(word, "en")


def _lemma(word: str) -> str:
    import simplemma

    if word.endswith("sses") and is_english(word[:-2]):
        return word[:-2]  # "masses" is no plural of "masse"
    if is_english(word):
        return simplemma.lemmatize(word, "en").lower()
    if word.endswith("bacteria"):
        return word[:-1] + "um"
    return word[:-3] + "y" if word.endswith("ies") else _REGULAR_PLURAL.sub("", word)


def words(text: str) -> Words:
    """The words of folded text, each in the singular. Each Chinese character is a word."""
    return tuple(singular(word) for word in _WORD.findall(text))


@lru_cache(maxsize=1 << 18)
def term_key(term: str) -> str:
    """The folded term with its head in the singular: "Birds of Prey" gives "bird of prey"."""
    parts = fold(term).replace("_", " ").replace("’", "'").split()
    if parts:
        head = parts.index("of", 1) - 1 if "of" in parts[1:] else -1
        parts[head] = singular(parts[head])
    return " ".join(parts)


def spelling_key(term: str) -> str:
    """The same for "head phones", "Head-phone" and "headphones", but not for "1-2" and "12"."""
    return _BETWEEN_LETTERS.sub("", term_key(term)) or term


def lookalike_plural(key: str) -> str:
    """A plural like "kikis" is its own key, since it cannot be told from an unknown singular."""
    return f"{key}s" if key.endswith(("i", "u")) else key
