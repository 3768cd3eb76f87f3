"""Finds the policy that a user names."""

from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from raytaxo.advisor.client import Advisor, checked_advisor
from raytaxo.text.languages import MULTILINGUAL, choose_language
from raytaxo.tracking.names import ModelName, model_folder

if TYPE_CHECKING:
    from raytaxo.policy.policy import Policy

_SHIPPED = Path(__file__).parent / "shipped"


def shipped_folder(language: str) -> Path:
    if language != MULTILINGUAL and choose_language((), language) == "en":
        return _SHIPPED / "en"
    return _SHIPPED / MULTILINGUAL


def load(
    model: ModelName = None,
    language: str | None = None,
    lexicon: bool = True,
    advisor: Advisor | None = None,
    *,
    int8: bool = False,
) -> Policy:
    """The shipped policy, or the one in a folder or at an MLflow URI.

    Without a `language` or a `model`, each request goes to the shipped policy for its terms.
    An `advisor` is asked too, and its answers are weighed with the policy's.
    With `int8` it loads more slowly and builds faster, on a CPU that has AVX-512 VNNI.
    """
    checked_advisor(advisor)
    folder = model_folder(model, shipped_folder(language or "en"))
    from raytaxo.lexicon.lexicon import Lexicon
    from raytaxo.policy.policy import Policy

    policy = Policy.open(folder, int8=int8)
    policy.advisor = advisor
    if not lexicon:
        policy.network.lexicon = Lexicon()
    if policy.settings.language == MULTILINGUAL and language != MULTILINGUAL:
        policy.language = language
    elif model is None and language is None:
        policy.multilingual = cache(partial(load, None, MULTILINGUAL, lexicon, int8=int8))
    return policy
