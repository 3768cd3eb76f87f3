"""Which language a list is in, and whether a model can read it."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

from raytaxo.errors import InputError
from raytaxo.text.chinese import HAN_CHARACTER
from raytaxo.text.terms import fold, is_english, word_set

type Language = Literal["en", "zh"]
"""Those with patterns to mine text by, and with a pair classifier."""

MULTILINGUAL = "multi"
MEASURED = ("en", "zh", "de", "fr", "es")
# The rest of those that the multilingual encoder was trained on.
UNMEASURED = tuple(
    sorted(
        word_set("""
    ar bg ca cs da el et fa fi gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nb nl pl
    pt ro ru sk sl sq sr sv th tr uk ur vi
""")
    )
)
# The detector learned from sentences, and takes a short list of loanwords for anything.
_PRIOR = dict.fromkeys(MEASURED, 25) | {"en": 150}
_SAMPLE = 200
_WORD = re.compile(r"[^\W\d_]{2,}")


def choose_language(terms: Sequence[str], language: str | None = None) -> str:
    """The code that was given, or else the terms' own."""
    if language is None:
        return _detected(fold(", ".join(terms[:: 1 + len(terms) // _SAMPLE])))
    if language not in MEASURED + UNMEASURED:
        raise InputError(
            f"No policy ships for {language!r}. Choose from: {', '.join(MEASURED)}; "
            f"or, unmeasured: {', '.join(UNMEASURED)}."
        )
    return language


def _detected(text: str) -> str:
    # Nearly all lists end here, which saves the second that the detector takes to load.
    found = _WORD.findall(text)
    if sum(map(is_english, found)) >= 0.8 * (len(found) + len(HAN_CHARACTER.findall(text))):
        return "en"
    return max(_detector().rank(text), key=lambda each: each[1] * _PRIOR.get(each[0], 1))[0]


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    detector = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    detector.set_languages([code for code in MEASURED + UNMEASURED if code in detector.labels])
    return detector


def check_language(terms: Sequence[str], language: str) -> None:
    """Refuse terms that a model for `language` would turn into nonsense."""
    chinese = sum(bool(HAN_CHARACTER.search(term)) for term in terms) / len(terms)
    if language == "en" and chinese > 0.3:
        raise InputError("These terms are Chinese, but the model is English: use language zh.")
    if language == "zh" and chinese < 0.1:
        raise InputError("These terms are not Chinese, but the model is: use language en.")
