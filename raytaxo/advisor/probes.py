"""Two questions whose answers are known, by which an advisor is weighed."""

from collections.abc import Sequence

from raytaxo.advisor.forest import NONE, Forest
from raytaxo.advisor.questions import LinkQuestion, Opinions, arranging, placing

FULL_WEIGHT = 0.7
_LEAST_WEIGHT = 0.3  # enough to settle only what the policy is torn about
_PASS, _FULL_MARKS = 0.7, 0.9

# Few terms share a word with their parent, and some share one with another term.
FAMILIES = {
    "workshop equipment": ["hand tools", "fasteners", "measuring instruments"],
    "hand tools": ["saws", "wrenches", "chisel"],
    "saws": ["coping saw"],
    "wrenches": ["Allen key", "ring spanner"],
    "fasteners": ["nuts", "rivet", "screws"],
    "nuts": ["wing nut"],
    "screws": ["grub screw"],
    "measuring instruments": ["screw gauge", "calipers", "protractor"],
    "animals": ["mammals", "fish", "birds", "arthropods"],
    "mammals": ["rodents", "cetaceans", "flying fox", "sea lion"],
    "rodents": ["prairie dog", "capybara"],
    "cetaceans": ["narwhal"],
    "fish": ["sharks", "seahorse"],
    "sharks": ["spiny dogfish"],
    "birds": ["kingfisher", "titmouse"],
    "arthropods": ["insects", "horseshoe crab"],
    "insects": ["silverfish", "ladybird"],
}
_TERMS = sorted({*FAMILIES, *(term for terms in FAMILIES.values() for term in terms)})
_TRUTH = Forest(
    dict.fromkeys(range(len(_TERMS)), NONE)
    | {_TERMS.index(c): _TERMS.index(p) for p, children in FAMILIES.items() for c in children}
)


def probes() -> list[LinkQuestion]:
    first, second = (
        sorted([top, *_TRUTH.below([top])])
        for top in map(_TERMS.index, ["workshop equipment", "animals"])
    )
    leaves = [term for term in second if not _TRUTH.children[term]]
    outline = _TRUTH.outline(set(second) - set(leaves))
    return [arranging(_TERMS, first), placing(_TERMS, outline, leaves)]


def share_right(questions: Sequence[LinkQuestion], answers: Sequence[Opinions | None]) -> float:
    right = sum(
        opinion.parent == _TRUTH.parents[term]
        for answer in answers
        for term, opinion in (answer or {}).items()
    )
    return right / sum(len(question.asked) for question in questions)


def weight_for(share: float) -> float:
    """The advisor's part in a blend with the policy."""
    if share < _PASS:
        return 0.0
    above = min(1, (share - _PASS) / (_FULL_MARKS - _PASS))
    return round(_LEAST_WEIGHT + above * (FULL_WEIGHT - _LEAST_WEIGHT), 2)
