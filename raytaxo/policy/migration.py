"""Brings a policy of an earlier format version up to today's, as it is read."""

import re
from dataclasses import replace
from functools import cache
from itertools import product

from raytaxo.lexicon.lexicon import Lexicon
from raytaxo.models.storage import FORMAT_VERSION, Saved
from raytaxo.policy.settings import PolicySettings
from raytaxo.text.terms import is_english, singular

_VERSION_1_PLURAL = re.compile(r"(?<=\w\w)(?:(?<=ss|sh|ch)es|(?<=x)es|(?<![sui])s)$")


def upgraded(saved: Saved[PolicySettings]) -> Saved[PolicySettings]:
    if saved.version == FORMAT_VERSION:
        return saved
    today = cache(_keys_today)
    lexicon = Lexicon.unpack(saved.tensors).renamed(
        lambda name: map(" ".join, product(*map(today, name.split())))
    )
    return replace(
        saved,
        settings=saved.settings.model_copy(update={"forests": False}),
        tensors=saved.tensors | lexicon.pack(),
        version=FORMAT_VERSION,
    )


def _keys_today(stem: str) -> list[str]:
    """Version 1 cut endings blindly, so "cooky" was "cookies" and "new" may have been "news"."""
    spellings = (stem, f"{stem}s", f"{stem}es", f"{stem[:-1]}ies")
    meant = [word for word in spellings if _version_1_stem(word) == stem and is_english(word)]
    # An unknown word may have lost an "s" that is kept today, as "genomics" did.
    return sorted({singular(word) for word in meant or spellings[: 1 + stem.endswith("ic")]})


def _version_1_stem(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return _VERSION_1_PLURAL.sub("", word)
