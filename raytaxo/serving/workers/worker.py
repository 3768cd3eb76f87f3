"""The replica's end of a `Lane`: it reports progress, and drops work that nobody awaits."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any, NamedTuple

from raytaxo.errors import RaytaxoError
from raytaxo.progress import Progress

_SECONDS_BETWEEN_REPORTS = 0.25


class Advance(NamedTuple):
    done: int = 0
    total: int | None = None


class Abandoned(BaseException):
    """Like KeyboardInterrupt, it passes the handlers that are meant for faults."""


class Watch:
    """A `Progress` that ends the work, by raising, once its request is over."""

    def __init__(self) -> None:
        self.advance = Advance()
        self.over = False

    def __call__(self, done: int, total: int) -> None:
        if self.over:
            raise Abandoned
        self.advance = Advance(done, total)


_watch: ContextVar[Watch] = ContextVar("watch")


class Worker:
    """A `RaytaxoError` is returned for the caller to raise: Ray would add a traceback to it."""

    def __init__(self) -> None:
        # A single thread computes, which leaves the event loop free to take requests.
        self.thread = ThreadPoolExecutor(1)

    async def answer(self, method: str, *args: Any) -> Any:
        return await self._run(method, args, Watch())

    async def follow(self, method: str, *args: Any) -> AsyncIterator[Any]:
        """An `Advance` now and then, and last what `answer` would return."""
        watch = Watch()
        work = asyncio.create_task(self._run(method, args, watch))
        try:
            while not work.done():
                yield watch.advance
                await asyncio.wait([work], timeout=_SECONDS_BETWEEN_REPORTS)
            yield work.result()
        finally:
            work.cancel()

    async def compute[Result](self, work: Callable[[Progress], Result]) -> Result:
        return await asyncio.wrap_future(self.thread.submit(work, _watch.get()))

    async def _run(self, method: str, args: tuple[Any, ...], watch: Watch) -> Any:
        _watch.set(watch)
        try:
            return await getattr(self, method)(*args)
        except RaytaxoError as error:
            return error
        finally:
            watch.over = True
