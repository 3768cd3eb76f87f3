"""The third stage: what the ending of a term says that it is, and that it is not."""

from collections.abc import Iterator, Sequence

from raytaxo.entities.claims import SURE, Claim
from raytaxo.entities.endings import endings
from raytaxo.entities.rules import Rule, RuleIndex, Rules
from raytaxo.text.terms import term_key

_HEAD_PRECISION = 0.85  # not sure: a sea horse is no horse


class Suffixes:
    def __init__(
        self, terms: Sequence[str], concepts: int, rules: Rules, learned: Sequence[Rule]
    ) -> None:
        self._places = {term_key(term): i for i, term in enumerate(terms[:concepts])}
        self._indexes = {"Rule": RuleIndex(rules.rules), "Learned rule": RuleIndex(learned)}
        self._kinds = {
            term_key(name): kind for kind, names in enumerate(rules.kinds) for name in names
        }
        self._concept_kinds = [self._kind(concept) for concept in terms[:concepts]]
        # A concept's own kind, and those that sure rules give, listed as concepts or not.
        self._term_kinds = {
            i: {kind} for i, kind in enumerate(self._concept_kinds) if kind is not None
        }
        self.claims = [claim for i, term in enumerate(terms) for claim in self._apply(i, term)]

    def contradict(self, child: int, parent: int, upheld: Sequence[Claim]) -> bool:
        """Whether the parent is of another kind than the sure and the `upheld` rules give."""
        given = {self._concept_kinds[claim.parent] for claim in upheld}
        kinds = (given | self._term_kinds.get(child, set())) - {None}
        return bool(kinds) and self._concept_kinds[parent] not in {None, *kinds}

    def _apply(self, child: int, term: str) -> Iterator[Claim]:
        own = list(endings(term))
        for ending in own[1:]:
            if ending in self._places:
                why = [{"text": f"The term ends in the concept {ending}."}]
                yield Claim(child, self._places[ending], "rules", _HEAD_PRECISION, why)
        for source, index in self._indexes.items():
            ending, rules = index.match(own)
            for rule in rules:
                for name in map(term_key, rule.gives):
                    if rule.precision >= SURE and name in self._kinds:
                        self._term_kinds.setdefault(child, set()).add(self._kinds[name])
                    if name in self._places and name != own[0]:
                        why = [{"text": f"{source}: the ending {ending} gives {name}."}]
                        yield Claim(child, self._places[name], "rules", rule.precision, why)

    def _kind(self, concept: str) -> int | None:
        return next((self._kinds[each] for each in endings(concept) if each in self._kinds), None)
