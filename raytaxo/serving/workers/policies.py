"""A replica's loaded policies, which follow the catalog without holding up a request."""

import asyncio
import logging
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ray.serve.handle import DeploymentHandle

from raytaxo.errors import ModelError, RaytaxoError
from raytaxo.serving.catalog import Release
from raytaxo.serving.schemas import ModelInfo, ModelStatus
from raytaxo.serving.settings import ServingSettings

if TYPE_CHECKING:
    from raytaxo.policy.policy import Policy

logger = logging.getLogger("ray.serve")

# What kept a policy from loading may pass, as when its encoder could not be downloaded.
_SECONDS_BEFORE_RETRY = 300


@dataclass(frozen=True)
class Served:
    policy: Policy
    info: ModelInfo


@dataclass
class Slot:
    """One language's policy, and what has kept a better one from it."""

    served: Served | None = None
    problem: str | None = None
    failures: dict[ModelInfo, str] = field(default_factory=dict)
    retry_at: float = 0
    updating: asyncio.Lock = field(default_factory=asyncio.Lock)


class Policies:
    def __init__(self, catalog: DeploymentHandle, settings: ServingSettings) -> None:
        self._settings = settings
        self._advisor = settings.advisor.advisor() if settings.advisor else None
        self._catalog = catalog
        self._slots: dict[str, Slot] = defaultdict(Slot)
        self._loader = ThreadPoolExecutor(1)  # transformers patches torch while it loads
        self._following = asyncio.create_task(self._follow())

    async def get(self, language: str) -> Served:
        slot = self._slots[language]
        while slot.served is None:
            # Shielded, so that a caller who gives up does not waste a long download.
            await asyncio.shield(self._update(language))
        return slot.served

    async def status(self, language: str) -> ModelStatus:
        served = await self.get(language)
        return ModelStatus(
            **dict(served.info),
            advisor=self._advisor.model if self._advisor else None,
            problem=self._slots[language].problem,
        )

    async def _follow(self) -> None:
        while True:
            await asyncio.sleep(self._settings.poll_s)
            for language in [language for language, slot in self._slots.items() if slot.served]:
                try:
                    await self._update(language)
                except Exception as error:  # whatever went wrong, the loaded policy still works
                    logger.warning("Could not look for a new policy: %s", error)

    async def _update(self, language: str) -> None:
        """Load the best policy that the catalog has and this replica can load."""
        slot = self._slots[language]
        async with slot.updating:
            if slot.served is None or time.monotonic() > slot.retry_at:
                slot.failures.clear()
            while True:
                known = slot.served and slot.served.info
                offer = await self._catalog.answer.remote("offer", language, known, slot.failures)
                if isinstance(offer, RaytaxoError):
                    raise offer
                if offer.release is None:
                    slot.problem = offer.problem
                    return
                await self._load(slot, offer.release, language)

    async def _load(self, slot: Slot, release: Release, language: str) -> None:
        try:
            policy = copy(await self._open(release))  # its languages share one network
            if not policy.settings.speaks(language):
                raise ModelError(f"It is for {policy.settings.language}, not for {language}.")
            policy.language, policy.advisor = language, self._advisor
            slot.served = Served(policy, release.info)
            logger.info("Serving %s.", release.info)
        except Exception as error:  # files from a registry can be wrong in any way
            slot.failures[release.info] = f"Could not load {release.info}. {error}"
            slot.retry_at = time.monotonic() + _SECONDS_BEFORE_RETRY
            logger.warning(slot.failures[release.info])

    async def _open(self, release: Release) -> Policy:
        for slot in self._slots.values():
            if slot.served and slot.served.info == release.info:
                return slot.served.policy
        return await asyncio.wrap_future(self._loader.submit(_opened, release, self._settings))


def _opened(release: Release, settings: ServingSettings) -> Policy:
    from raytaxo.policy.policy import Policy  # torch stays out of the replicas that need none

    with TemporaryDirectory(prefix="raytaxo-") as folder:
        for file, content in release.files.items():
            Path(folder, file).write_bytes(content)
        try:
            policy = Policy.open(folder, int8=settings.int8)
        except ModelError as error:
            raise ModelError(" ".join(str(error).replace(f" at {folder}", "").split())) from None
    return policy
