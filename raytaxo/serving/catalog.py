"""The one place that decides which policy is served, and the only one that talks to MLflow."""

import asyncio
import hashlib
import logging
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from raytaxo.errors import ModelError, RaytaxoError
from raytaxo.policy.loading import shipped_folder
from raytaxo.serving.lanes import returns_errors
from raytaxo.serving.schemas import ModelInfo
from raytaxo.serving.settings import ServingSettings
from raytaxo.text.languages import Language
from raytaxo.tracking import registry
from raytaxo.tracking.names import model_folder

logger = logging.getLogger("ray.serve")


@dataclass(frozen=True)
class Release:
    """A saved policy's files, which reach replicas through Ray and so need no shared disk."""

    info: ModelInfo
    files: dict[str, bytes]


class Catalog:
    def __init__(self, settings: ServingSettings) -> None:
        self._settings = settings
        self._releases: dict[Language, Release] = {}
        self._fresh_until: dict[Language, float] = {}
        self._locks: dict[Language, asyncio.Lock] = defaultdict(asyncio.Lock)

    @returns_errors
    async def release(self, language: Language, known: ModelInfo | None) -> Release | None:
        """What to serve now, or None if that is `known`."""
        async with self._locks[language]:
            current = self._releases.get(language)
            if not current or time.monotonic() > self._fresh_until[language]:
                try:
                    current = await asyncio.to_thread(self._look_up, language, current)
                except RaytaxoError as error:
                    if current is None:
                        raise
                    logger.warning("%s Still serving %s.", error, current.info)
                self._releases[language] = current
                self._fresh_until[language] = time.monotonic() + self._settings.poll_s / 2
        return None if current.info == known else current

    def _look_up(self, language: Language, current: Release | None) -> Release:
        chosen = self._settings.model_for(language)
        if chosen is None:
            version = registry.champion(language)
        elif chosen.startswith("models:"):
            version = registry.resolve(chosen)
        elif current:
            return current
        else:
            folder = model_folder(chosen, shipped_folder(language))
            return _from_folder(folder, Path(chosen).name, "folder")
        if version is None:
            if current and current.info.source == "shipped":
                return current
            return _from_folder(shipped_folder(language), f"raytaxo-shipped-{language}", "shipped")
        info = ModelInfo(
            name=version.name, version=version.version, source="mlflow" if chosen else "champion"
        )
        if current and current.info == info:
            return current
        return Release(info, _read(registry.download(version.uri)))


def _from_folder(folder: Path, name: str, source: Literal["shipped", "folder"]) -> Release:
    files = _read(folder)
    digest = hashlib.sha256(b"".join(files.values())).hexdigest()[:12]
    return Release(ModelInfo(name=name, version=digest, source=source), files)


def _read(folder: Path) -> dict[str, bytes]:
    try:
        return {
            name: (folder / name).read_bytes() for name in ("policy.json", "weights.safetensors")
        }
    except OSError as error:
        raise ModelError(f"There is no saved policy in {folder}: {error}.") from error
