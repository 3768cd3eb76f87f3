"""Checks of the terms and definitions that users bring."""

from collections.abc import Iterable, Mapping, Sequence

from raytaxo.errors import InputError, LimitError
from raytaxo.text.terms import fold

MAX_TERMS = 50_000
MAX_TERM_LENGTH = 300


def checked_terms(terms: Iterable[str], role: str = "terms") -> tuple[str, ...]:
    """Without blanks and repeats, in an order that the input's cannot change."""
    if isinstance(terms, str):
        raise InputError(f"Give the {role} as a list of strings, not as one string.")
    distinct = {checked_term(term) for term in terms} - {""}
    if not distinct:
        raise InputError(f"There are no {role}.")
    if len(distinct) > MAX_TERMS:
        raise LimitError(f"There are {len(distinct):,} {role}; the limit is {MAX_TERMS:,}.")
    return tuple(sorted(distinct, key=lambda term: (fold(term), term)))


def checked_term(term: object) -> str:
    if not isinstance(term, str):
        raise InputError(f"A term must be a string, but {term!r} is not.")
    term = term.strip()
    if len(term) > MAX_TERM_LENGTH:
        raise LimitError(
            f"The term {term[:40]!r}... has {len(term):,} characters; "
            f"the limit is {MAX_TERM_LENGTH}."
        )
    return _valid_unicode(term)


def _valid_unicode(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{text[:40]!a} is not valid Unicode text.") from None
    return text


def definitions_of(terms: Sequence[str], given: Mapping[str, str | None]) -> dict[str, str]:
    """A glossary may hold other terms too, and may spell ours in another letter case."""
    exact = {}
    for term, text in given.items():
        if not isinstance(term, str) or not isinstance(text, str | None):
            raise InputError(f"The definition of {term!r} must be a string.")
        if text and text.strip():
            exact[term.strip()] = _valid_unicode(text.strip())
    folded = {fold(term): exact[term] for term in sorted(exact)}
    return {t: text for t in terms if (text := exact.get(t) or folded.get(fold(t)))}
