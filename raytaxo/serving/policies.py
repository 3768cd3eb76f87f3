"""A replica's loaded policies, which follow the catalog without holding up a request."""

import asyncio
import logging
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ray.serve.handle import DeploymentHandle

from raytaxo.errors import ModelError, RaytaxoError
from raytaxo.serving.catalog import Release
from raytaxo.serving.schemas import ModelInfo
from raytaxo.serving.settings import ServingSettings
from raytaxo.text.languages import Language

if TYPE_CHECKING:
    from raytaxo.policy.policy import Policy

logger = logging.getLogger("ray.serve")


@dataclass(frozen=True)
class Served:
    policy: Policy
    info: ModelInfo


class Policies:
    def __init__(self, catalog: DeploymentHandle, settings: ServingSettings) -> None:
        self._int8 = settings.int8
        self._catalog = catalog
        self._served: dict[Language, Served] = {}
        self._first_use: dict[Language, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._loader = ThreadPoolExecutor(1)  # transformers patches torch while it loads
        self._following = asyncio.create_task(self._follow(settings.poll_s))

    async def get(self, language: Language) -> Served:
        if language not in self._served:
            # Shielded, so that a caller who gives up does not waste a long download.
            await asyncio.shield(self._load_first(language))
        return self._served[language]

    async def _load_first(self, language: Language) -> None:
        async with self._first_use[language]:
            if language not in self._served:
                await self._update(language, None)

    async def _follow(self, poll_s: float) -> None:
        while True:
            await asyncio.sleep(poll_s)
            for language, served in list(self._served.items()):
                try:
                    await self._update(language, served.info)
                except Exception as error:  # whatever went wrong, the loaded policy still works
                    logger.warning("%s Still serving %s.", error, served.info)

    async def _update(self, language: Language, known: ModelInfo | None) -> None:
        release = await self._catalog.release.remote(language, known)
        if isinstance(release, RaytaxoError):
            raise release
        if release:
            opened = self._loader.submit(open_release, release, language, self._int8)
            policy = await asyncio.wrap_future(opened)
            self._served[language] = Served(policy, release.info)
            logger.info("Serving %s.", release.info)


def open_release(release: Release, language: Language, int8: bool = False) -> Policy:
    from raytaxo.policy.policy import Policy  # torch stays out of the replicas that need none

    name = f"{release.info.name} version {release.info.version}"
    with TemporaryDirectory(prefix="raytaxo-") as folder:
        for file, content in release.files.items():
            Path(folder, file).write_bytes(content)
        try:
            policy = Policy.open(folder, int8=int8)
        except ModelError as error:
            raise ModelError(" ".join(str(error).replace(folder, name).split())) from None
    if not policy.settings.speaks(language):
        raise ModelError(f"{name} is a policy for {policy.settings.language}, not for {language}.")
    return policy
