"""Decides which terms are one concept, and which of them is its label."""

from collections.abc import Mapping, Sequence

from raytaxo.lexicon.lexicon import Lexicon
from raytaxo.policy.inference.decoding import Placement
from raytaxo.policy.organizing.style import Style
from raytaxo.policy.term_set import TermSet
from raytaxo.text.terms import fold, words


def synonyms_among(terms: TermSet, placement: Placement, lexicon: Lexicon) -> dict[int, int]:
    """Each term that repeats another, with the one that stands for them all."""
    return placement.twins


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
