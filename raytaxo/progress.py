"""What long work tells its user, on standard error: a live bar in a terminal, lines in a log."""

import time
from collections.abc import Callable
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.console import Console

type Progress = Callable[[int, int], None]
"""Called with the work done and the work in all."""

type PhaseProgress = Callable[[str, int, int], None]
"""Called with the name of a phase, its work done and its work in all."""

SECONDS_BETWEEN_LINES = 10


def say(message: str) -> None:
    _console().print(message)


def part_of(progress: Progress | None, start: int, end: int) -> Progress:
    """For one stage of a job, which takes it from `start` to `end` percent."""
    if progress is None:
        return lambda *_: None
    return lambda done, total: progress(start + (end - start) * done // total, 100)


class ProgressBar:
    """A `Progress` for the length of a `with` block, which shows nothing until it is called.

    Quick work leaves no trace, unless `lasting`: then a terminal keeps the finished bar, and a
    log has lines for the first and last calls.
    """

    def __init__(self, description: str, *, lasting: bool = False) -> None:
        from rich import progress

        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.fields[news]}", markup=False),
            console=_console(),
            transient=not lasting,
            refresh_per_second=4,
        )
        self._task = self._bar.add_task(description, news="")
        self._description = description
        self._lasting = lasting
        self._first: tuple[int, float] | None = None
        self._next_line = time.monotonic() + (0 if lasting else SECONDS_BETWEEN_LINES)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def __call__(self, done: int, total: int, news: str = "") -> None:
        if _console().is_terminal:
            self._bar.update(self._task, completed=done, total=total, news=news)
            self._bar.start()
        else:
            self._log(done, total, news)

    def phase(self, description: str, done: int, total: int) -> None:
        """A `PhaseProgress`."""
        if description != self._description:
            self._description, self._first = description, None
            self._bar.reset(self._task, description=description, news="")
        self(done, total)

    def _log(self, done: int, total: int, news: str) -> None:
        now = time.monotonic()
        # The first piece of work waits for models to load, so the pace is taken after it.
        self._first = first_done, first_time = self._first or (done, now)
        if now < self._next_line and not (self._lasting and done == total):
            return
        self._next_line = now + SECONDS_BETWEEN_LINES
        details = [news] if news else []
        if first_done < done < total:
            left = (now - first_time) / (done - first_done) * (total - done)
            details.append(f"{timedelta(seconds=int(left))} left")
        count = f"{self._description} {done}/{total}"
        say(f"{count}: {'; '.join(details)}" if details else count)


@cache
def _console() -> Console:
    from rich.console import Console

    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
