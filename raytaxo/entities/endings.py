"""The endings of a term, by which rules and concepts are looked up."""

import re
from collections.abc import Iterator

from raytaxo.text.chinese import HAN_CHARACTER
from raytaxo.text.terms import term_key

# What may follow the head of a name: a note in brackets, a strain, a code, a full stop.
_NOTE = re.compile(r"(?<=[^\s(])\s*\([^()]*\)?$")
_STRAIN = re.compile(r"(?:(?<=菌)|(?<=病毒)).{0,16}(?:[株型系]|亚种|变种)\d*$")
_CODE = re.compile(r"(?<=[\u3400-\u9fff])[^\u3400-\u9fff]++[株型]?$|\.$")
_COMPLEMENT = re.compile(r" (?:of|in|for|with|on|to|from|by) ")


def endings(term: str) -> Iterator[str]:
    """Longest first, from the whole term on. A part of a Latin word starts with a hyphen."""
    whole = term_key(term)
    stem = _CODE.sub("", _STRAIN.sub("", _NOTE.sub("", whole)))
    stem = term_key(_COMPLEMENT.split(stem)[0])
    if stem != whole:
        yield whole
    for start, letter in enumerate(stem):
        before = stem[start - 1 : start]
        inside = before.isalnum() and not HAN_CHARACTER.search(before + letter)
        if letter.isalnum():
            yield "-" * inside + stem[start:]
