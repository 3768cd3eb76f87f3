"""The languages that raytaxo reads."""

from collections.abc import Sequence
from typing import Literal

from raytaxo.errors import InputError
from raytaxo.text.chinese import HAN_CHARACTER

type Language = Literal["en", "zh"]


def check_language(terms: Sequence[str], language: str) -> None:
    """Refuse terms that a model for `language` would turn into nonsense."""
    chinese = sum(bool(HAN_CHARACTER.search(term)) for term in terms) / len(terms)
    if language == "en" and chinese > 0.3:
        raise InputError("These terms are Chinese, but the model is English: use language zh.")
    if language == "zh" and chinese < 0.1:
        raise InputError("These terms are not Chinese, but the model is: use language en.")
