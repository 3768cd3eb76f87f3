"""What a run tells its user: a live bar in a terminal, and plain lines in a job's log."""

import time
from collections.abc import Mapping
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

SECONDS_BETWEEN_LINES = 10

_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str) -> None:
    _console.print(message)


def describe_scores(scores: Mapping[str, float]) -> str:
    return (
        f"ancestor F1 {scores['ancestor_f1']:.1f}, edge F1 {scores['edge_f1']:.1f}, "
        f"root accuracy {scores['root_accuracy']:.1f}, "
        f"calibration error {scores['calibration_error']:.3f}"
    )


class PhaseProgress:
    def __init__(self, phase: str, steps: range) -> None:
        self._phase = phase.replace("_", " ")
        self._steps = steps
        self._first: tuple[int, float] | None = None
        self._next_line = 0.0
        self._bar = Progress(
            "{task.description}",
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
            "{task.fields[news]}",
            console=_console,
            refresh_per_second=2,
        )
        self._task = self._bar.add_task(self._phase, total=len(steps), news="")

    def __enter__(self) -> Self:
        if _console.is_terminal:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if _console.is_terminal:
            self._bar.stop()

    def show(self, step: int, metrics: Mapping[str, float]) -> None:
        done = step - self._steps.start + 1
        news = ", ".join(
            f"{name.replace('_per_second', '/s')} {metrics[name]:.3g}"
            for name in ("loss", "reward", "trees_per_second", "skipped")
            if name in metrics
        )
        self._bar.update(self._task, completed=done, news=news)
        now = time.monotonic()
        # The first update waits for the actors to start, so the pace is taken after it.
        self._first = self._first or (step, now)
        if _console.is_terminal or (now < self._next_line and step != self._steps[-1]):
            return
        self._next_line = now + SECONDS_BETWEEN_LINES
        if self._first[0] < step < self._steps[-1]:
            pace = (now - self._first[1]) / (step - self._first[0])
            news += f"; {timedelta(seconds=int(pace * (self._steps[-1] - step)))} left"
        say(f"{self._phase} {done}/{len(self._steps)}: {news}")
