"""How common a term is in the language at large, to set against a corpus."""

from functools import cache
from math import log10

from raytaxo.text.terms import words

# On the Zipf scale, where 3 is once in a million words and each step is ten times as often.
UNHEARD = 1.0


def commonness(term: str, language: str = "en") -> float:
    """That of the term's rarest word. Chinese has no spaces, so its terms are looked up whole."""
    frequencies = _frequencies(language)
    parts = [term] if language == "zh" else words(term)
    rarest = min((frequencies.get(part, 0.0) for part in parts), default=0.0)
    return max(log10(rarest) + 9, UNHEARD) if rarest else UNHEARD


@cache
def _frequencies(language: str) -> dict[str, float]:
    from wordfreq import get_frequency_dict

    return get_frequency_dict(language)
