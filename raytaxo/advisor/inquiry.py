"""Chooses the questions about a set of terms, so that tokens grow in step with the terms."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import batched, chain, islice

from raytaxo.advisor.consultation import Consultation
from raytaxo.advisor.forest import NONE, Forest
from raytaxo.advisor.questions import LinkQuestion, Opinion, Opinions, arranging, checking, placing

_TOP_DOWN_COST = 2.6  # as a multiple of one question about everything
_DESCENTS = 3
_CONCEPTS_FOR_EACH = 8
_LEAST_AGREEMENT = 0.25
_ENOUGH_TO_TELL = 3.0


class Inquiry:
    """`entries` are the terms as they are shown, and `chances` the policy's, of their parents."""

    def __init__(
        self,
        consultation: Consultation,
        entries: Sequence[str],
        chances: Sequence[Mapping[int, float]],
    ) -> None:
        self._consultation, self._entries, self._chances = consultation, entries, chances
        self._window = consultation.advisor.window

    def arrange(self, own: Forest, single: bool) -> Opinions:
        """A parent for every term. `own` is the policy's forest."""
        terms, consultation = range(len(self._entries)), self._consultation
        whole = arranging(self._entries, terms, single=single)
        if len(terms) <= self._window and consultation.affords(whole.tokens):
            return self._ask([whole])
        if len(terms) > self._window and consultation.affords(_TOP_DOWN_COST * whole.tokens):
            return self._top_down(own, single)
        ranks, general = own.ranks(), self._general(own)

        def questions_on(some: Sequence[int]) -> list[LinkQuestion]:
            tops = general[: min(len(some), self._window) // 4]
            units = ([term] for term in sorted(some, key=ranks.__getitem__))
            packs = self._packs(units, lambda unit: chain(tops, self._candidates(unit, 2)))
            return [arranging(self._entries, *pack, single) for pack in packs]

        return self._ask(consultation.affordable(self._by_doubt(terms), questions_on))

    def place(self, taxonomy: Forest, terms: Sequence[int], inner: bool = False) -> Opinions:
        """Parents in a taxonomy. One too large to show is descended a few levels at a time."""
        opinions: Opinions = {}
        reached = dict.fromkeys(terms, NONE)
        for _ in range(_DESCENTS):
            questions = self._placing(taxonomy, reached, inner)
            found = self._ask(questions)
            opinions |= found
            reached = {
                term: found[term].parent
                for question in questions
                for term in question.asked
                if term in found
                and found[term].parent not in (NONE, reached[term])
                and any(c not in question.parents for c in taxonomy.children[found[term].parent])
            }
        return opinions

    def check(self, taxonomy: Forest) -> Opinions:
        """For each concept that was looked at, a better parent or else the one that it has."""
        ranks, parents = taxonomy.ranks(), taxonomy.parents

        def questions_on(some: Sequence[int]) -> list[LinkQuestion]:
            if len(some) == len(parents) <= self._window:
                return [checking(self._entries, taxonomy.outline(), some)]
            questions = []
            ordered = sorted(some, key=ranks.__getitem__)
            for asked in batched(ordered, self._window * 3 // 5, strict=False):
                inner = (each for each in taxonomy.below([NONE]) if taxonomy.children[each])
                wanted = chain(asked, self._candidates(asked, 1), inner)
                shown = taxonomy.part(wanted, min(self._window, 3 * len(asked)))
                questions.append(checking(self._entries, taxonomy.outline(shown), shown & {*asked}))
            return questions

        by_doubt = sorted(
            parents, key=lambda c: self._chances[c].get(parents[c], not self._chances[c])
        )
        questions = self._consultation.affordable(by_doubt, questions_on)
        opinions: Opinions = {}
        for question, moves in self._consultation.ask(questions, self._credible):
            opinions |= {c: Opinion(parents[c], True) for c in question.asked} | moves
        return opinions

    def _top_down(self, own: Forest, single: bool) -> Opinions:
        """Arranges the most general terms, sorts the rest under them, then arranges each branch."""
        heads = set(self._general(own)[: self._window // 3])
        rest = [term for term in own.parents if term not in heads]

        def head_above(term: int) -> int:
            return next((each for each in own.line(own.parents[term]) if each in heads), NONE)

        opinions = self._ask([arranging(self._entries, sorted(heads), single=single)])
        frame = {head: NONE if opinions else head_above(head) for head in heads}
        frame |= {head: opinion.parent for head, opinion in opinions.items()}
        opinions |= self.place(Forest(frame), rest)
        draft = Forest(
            frame | {t: opinions[t].parent if t in opinions else head_above(t) for t in rest}
        )
        return opinions | self._ask(self._branches(draft, own, single))

    def _branches(self, draft: Forest, own: Forest, single: bool) -> list[LinkQuestion]:
        """A family too large for a question is cut along the policy's branches."""
        ranks, size = own.ranks(), self._window * 3 // 5
        general = {term: rank for rank, term in enumerate(self._general(own))}
        parts, shared = [], {}
        for head in draft.ranks():
            family = sorted(draft.children[head], key=ranks.__getitem__)
            parts += [family[start : start + size] for start in range(0, len(family), size)]
            shared[head] = [
                *draft.line(head),
                *sorted(family, key=general.__getitem__)[: size // 2],
            ]
        packs = self._packs(
            parts, lambda part: chain(shared[draft.parents[part[0]]], self._candidates(part, 1))
        )
        return [arranging(self._entries, *pack, single) for pack in packs]

    def _placing(
        self, taxonomy: Forest, reached: dict[int, int], inner: bool
    ) -> list[LinkQuestion]:
        ranks, full = taxonomy.ranks(), self._window * 3 // 4
        size = self._window - min(full, max(len(taxonomy.parents), self._window // 2))

        def questions_on(some: Sequence[int]) -> list[LinkQuestion]:
            def branch(term: int) -> tuple[int, int, int]:
                return (
                    ranks[reached[term]],
                    ranks.get(next(self._candidates([term], 1), NONE), 0),
                    term,
                )

            questions = []
            for asked in batched(sorted(some, key=branch), size, strict=False):
                thrifty = len(some) < len(reached)
                room = min(full, _CONCEPTS_FOR_EACH * len(asked)) if thrifty else full
                likely = taxonomy.part(self._candidates(asked, 4), room // 2)
                starts = dict.fromkeys(reached[term] for term in asked)
                shown = taxonomy.part(chain(starts, likely, taxonomy.below(starts)), room)
                questions.append(
                    placing(self._entries, taxonomy.outline(shown), sorted(asked), inner)
                )
            return questions

        return self._consultation.affordable(self._by_doubt(reached), questions_on)

    def _packs(
        self, units: Iterable[list[int]], context: Callable[[list[int]], Iterable[int]]
    ) -> Iterator[tuple[list[int], list[int]]]:
        """(terms to ask about, others to show), with as many whole units as fit in the window."""
        asked: set[int] = set()
        shown: set[int] = set()
        for unit in units:
            needed = set(islice(dict.fromkeys(chain(unit, context(unit))), self._window))
            if len(shown) + len(needed - shown) > self._window:
                yield sorted(asked), sorted(shown - asked)
                asked, shown = set(), set()
            asked.update(unit)
            shown |= needed
        if asked:
            yield sorted(asked), sorted(shown - asked)

    def _general(self, own: Forest) -> list[int]:
        """The terms, those first that the policy expects the most children of."""
        children = dict.fromkeys(own.parents, 0.0)
        for row in self._chances:
            for parent in row.keys() - {NONE}:
                children[parent] += row[parent]
        return sorted(children, key=lambda term: -children[term])

    def _candidates(self, terms: Sequence[int], each: int) -> Iterator[int]:
        """The policy's first choices of parent for the terms, then its second, and so on."""
        rows = [self._chances[term] for term in terms]
        best = [sorted(row.keys() - {NONE}, key=row.__getitem__, reverse=True) for row in rows]
        return (parents[rank] for rank in range(each) for parents in best if rank < len(parents))

    def _by_doubt(self, terms: Iterable[int]) -> list[int]:
        return sorted(terms, key=lambda term: max(self._chances[term].values(), default=0))

    def _ask(self, questions: Sequence[LinkQuestion]) -> Opinions:
        answers = self._consultation.ask(questions, self._credible)
        return {term: opinion for _, answer in answers for term, opinion in answer.items()}

    def _credible(self, question: LinkQuestion, opinions: Opinions) -> bool:
        """Whether they agree with the policy nearly as much as it expects the truth to.

        Saying that a term has no parent is left out: the policy often sees a tree in a flat list.
        """
        rows = [(self._chances[t], o.parent) for t, o in opinions.items() if o.parent != NONE]
        expected = sum(c**2 for row, _ in rows for p, c in row.items() if p in question.parents)
        found = sum(row.get(parent, 0) for row, parent in rows)
        return expected < _ENOUGH_TO_TELL or found >= _LEAST_AGREEMENT * expected
