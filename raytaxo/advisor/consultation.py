"""The questions for one call of a verb: asked several at once, through the cache, on a budget."""

import logging
import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from multiprocessing.pool import ThreadPool
from typing import Any

from raytaxo.advisor.cache import ReplyCache
from raytaxo.advisor.client import Advisor
from raytaxo.advisor.connection import Completion, Connection
from raytaxo.advisor.probes import FULL_WEIGHT, probes, share_right, weight_for
from raytaxo.advisor.questions import Question
from raytaxo.progress import Progress

log = logging.getLogger(__name__)


class Consultation:
    """A cached answer counts against the budget too, so that a rerun asks the same questions."""

    def __init__(self, advisor: Advisor, progress: Progress | None = None) -> None:
        self.advisor = advisor
        self._progress = progress or (lambda *_: None)
        self._connection, self._cache = Connection(advisor), ReplyCache(advisor)
        self._left = advisor.budget or math.inf
        self._done = self._total = 0
        self._warned: set[str] = set()

    @cached_property
    def weight(self) -> float:
        """The advisor's say beside the policy's, by how it does on the probes; 0 sets it aside."""
        questions = probes()
        if (cost := _cost(questions)) > self._left:
            self.warn(f"is not asked: testing it takes {cost:,} tokens, more than the budget.")
            return 0.0
        share = share_right(questions, self._answers(questions))
        if self.advisor.dry_run:
            return FULL_WEIGHT
        if (weight := weight_for(share)) < FULL_WEIGHT:
            outcome = "has less say" if weight else "is set aside, and the policy answers alone"
            self.warn(f"got {share:.0%} of the test questions right, so it {outcome}.")
        return weight

    def summary(self) -> dict[str, Any]:
        return {"model": self.advisor.model, "weight": self.weight}

    def warn(self, news: str) -> None:
        if news not in self._warned:
            self._warned.add(news)
            log.warning("The advisor %s %s", self.advisor.model, news)

    def affords(self, tokens: float) -> bool:
        return tokens <= self._left

    def affordable[Asked: Question](
        self, terms: Sequence[int], questions_on: Callable[[Sequence[int]], list[Asked]]
    ) -> list[Asked]:
        """The questions on as many of the first terms as the budget allows."""
        if not terms:
            return []
        if self.affords(_cost(questions := questions_on(terms))):
            return questions
        self.warn("is asked only about the most doubtful terms, to keep to the budget.")
        counts = range(1, len(terms))
        most = bisect_left(
            counts, True, key=lambda count: not self.affords(_cost(questions_on(terms[:count])))
        )
        return questions_on(terms[:most]) if most else []

    def ask[Asked: Question](
        self, questions: Sequence[Asked], credible: Callable[[Asked, Any], bool]
    ) -> list[tuple[Asked, Any]]:
        """The questions whose answers can be used, with those. The policy decides the others."""
        while questions and not self.affords(_cost(questions)):
            self.warn("is not asked about every term, to keep to the budget.")
            questions = questions[:-1]
        answered = zip(questions, self._answers(questions), strict=True)
        usable = [pair for pair in answered if pair[1] is not None and credible(*pair)]
        if len(usable) < len(questions) and not self.advisor.dry_run:
            self.warn("gave an answer that was cut short or made no sense, which is left out.")
        return usable

    def _answers[Answer](self, questions: Sequence[Question[Answer]]) -> list[Answer | None]:
        if not questions:
            return []
        self._total += len(questions)
        spare = (self._left - _cost(questions)) / len(questions)
        answers = []
        # Unlike an executor's, this pool's threads do not hold up an interrupted program.
        with ThreadPool(min(self.advisor.parallel, len(questions))) as pool:
            replies = [pool.apply_async(self._reply, (each, spare)) for each in questions]
            for question, reply in zip(questions, replies, strict=True):
                while not reply.ready():
                    self._progress(self._done, self._total)
                    reply.wait(1)
                completion, cached = reply.get()
                self._left -= completion.tokens
                self._done += 1
                paid = {"cached": 1} if cached else {"calls": 1, "tokens": completion.tokens}
                self.advisor.usage.update(paid)
                answers.append(question.read(completion.text) if completion.whole else None)
        self._progress(self._done, self._total)
        return answers

    def _reply(self, question: Question, spare: float) -> tuple[Completion, bool]:
        if cached := self._cache.get(question):
            return cached, True
        if self.advisor.dry_run:
            return Completion("", question.tokens), False
        most = int(question.answer_tokens + spare) if self.advisor.budget else None
        completion = self._connection.complete(question, most)
        if completion.whole:
            self._cache.put(question, completion)
        return completion, False


def _cost(questions: Iterable[Question]) -> int:
    return sum(question.tokens for question in questions)
