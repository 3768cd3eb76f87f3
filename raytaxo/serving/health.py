"""Whether the application can answer, as Serve's controller sees it."""

import asyncio
import time

from ray import serve

_FRESH_S = 1.0
_ESSENTIAL = "Builder"


class Readiness:
    """Does not queue behind requests, so a busy server is still a ready one."""

    def __init__(self, application: str) -> None:
        self._application = application
        self._lock = asyncio.Lock()
        self._checked = -_FRESH_S
        self._problem: str | None = None

    async def problem(self) -> str | None:
        async with self._lock:
            if time.monotonic() - self._checked > _FRESH_S:
                self._problem = await asyncio.to_thread(self._ask_controller)
                self._checked = time.monotonic()
        return self._problem

    def _ask_controller(self) -> str | None:
        deployments = serve.status().applications[self._application].deployments
        for name, deployment in deployments.items():
            if deployment.status == "DEPLOY_FAILED":
                # The message ends with the constructor's traceback, whose last line is the cause.
                return f"{name} could not start: {deployment.message.strip().splitlines()[-1]}"
        states = deployments[_ESSENTIAL].replica_states if _ESSENTIAL in deployments else {}
        if not any(count for state, count in states.items() if state == "RUNNING"):
            return "The policy is still loading."
        return None
