"""Whether the application can answer, as Serve's controller sees it."""

import asyncio
import re
import time

from ray import serve

_FRESH_S = 1.0
_ESSENTIAL = "Builder"


def cause(message: str) -> str:
    """Serve's message ends with a constructor's traceback, whose last line is the cause."""
    return re.sub(r"^raytaxo[\w.]+Error: ", "", message.strip().splitlines()[-1])


class Readiness:
    """Does not queue behind requests, so a busy server is still a ready one."""

    def __init__(self, application: str) -> None:
        self._application = application
        self._lock = asyncio.Lock()
        self._checked = -_FRESH_S
        self._failure: str | None = None
        self._running: set[str] = set()

    async def problem(self) -> str | None:
        await self._refresh()
        loading = _ESSENTIAL not in self._running
        return self._failure or ("The policy is still loading." if loading else None)

    async def is_hopeless(self, deployment: str) -> bool:
        """It has no replica, and it or a deployment that it may wait for has failed."""
        await self._refresh()
        return self._failure is not None and deployment not in self._running

    async def _refresh(self) -> None:
        async with self._lock:
            if time.monotonic() - self._checked > _FRESH_S:
                self._failure, self._running = await asyncio.to_thread(self._ask_controller)
                self._checked = time.monotonic()

    def _ask_controller(self) -> tuple[str | None, set[str]]:
        failure, running = None, set()
        for name, deployment in serve.status().applications[self._application].deployments.items():
            if deployment.status == "DEPLOY_FAILED" and not failure:
                failure = f"{name} could not start: {cause(deployment.message)}"
            if any(n for state, n in deployment.replica_states.items() if state == "RUNNING"):
                running.add(name)
        return failure, running
