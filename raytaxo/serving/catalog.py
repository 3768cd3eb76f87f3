"""The one place that decides which policy is served, and the only one that talks to MLflow."""

import asyncio
import hashlib
import logging
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple, Self
from zipfile import BadZipFile, ZipFile

from raytaxo.errors import ModelError
from raytaxo.files import replacing, user_folder
from raytaxo.policy.loading import shipped_folder
from raytaxo.serving.schemas import ModelInfo
from raytaxo.serving.settings import ServingSettings
from raytaxo.serving.workers.worker import Worker
from raytaxo.text.languages import MULTILINGUAL
from raytaxo.tracking import registry, store
from raytaxo.tracking.names import model_folder

logger = logging.getLogger("ray.serve")

_FILES = ("policy.json", "weights.safetensors")


@dataclass(frozen=True)
class Release:
    """A saved policy's files, which reach replicas through Ray and so need no shared disk."""

    info: ModelInfo
    files: dict[str, bytes]

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch, ZipFile(scratch, "w") as archive:
            for name, content in self.files.items():
                archive.writestr(name, content)
            archive.writestr("info", self.info.model_dump_json())

    @classmethod
    def read(cls, path: Path) -> Self | None:
        with suppress(OSError, BadZipFile, KeyError, ValueError), ZipFile(path) as archive:
            info = ModelInfo.model_validate_json(archive.read("info"))
            return cls(info, {name: archive.read(name) for name in _FILES})
        return None


class Offer(NamedTuple):
    release: Release | None
    """None: keep what you have."""
    problem: str | None


class Catalog(Worker):
    def __init__(self, settings: ServingSettings) -> None:
        super().__init__()
        self._settings = settings
        self._followers: dict[str, Follower] = {}
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "30")  # its own is two minutes

    async def offer(
        self, language: str, known: ModelInfo | None, failures: Mapping[ModelInfo, str]
    ) -> Offer:
        """The best release for a replica that has `known` and could not load `failures`."""
        shipped, chosen = shipped_folder(language), self._settings.model_for(language)
        if chosen and not chosen.startswith("models:"):
            choices, problem = [await asyncio.to_thread(_chosen_folder, chosen, shipped)], None
            wanted: Release | None = choices[0]
        else:
            if language not in self._followers:
                self._followers[language] = Follower(language, self._settings)
            follower = self._followers[language]
            wanted, problem = await follower.wanted(known)
            spare = await asyncio.to_thread(_shipped, shipped)
            choices = list(filter(None, [wanted, follower.last_good, spare]))

        if wanted and wanted.info not in failures:
            return Offer(None if wanted.info == known else wanted, problem)
        problem = failures[wanted.info] if wanted else problem
        if known:
            return Offer(None, problem)
        for release in choices:
            if release.info not in failures:
                return Offer(release, problem)
        raise ModelError(" ".join(failures.values()))


class Follower:
    """Watches the registry for one language, in a thread that no replica waits for."""

    def __init__(self, language: str, settings: ServingSettings) -> None:
        self._language = language
        self._settings = settings
        self._uri = settings.model_for(language)
        self._wanted: Release | None = None
        self._fault: Exception | None = None
        self._asked = asyncio.Event()
        # On disk, so that it outlasts a restart while MLflow is down.
        source = repr((store.tracking_uri(), language, self._uri)).encode()
        self._kept = user_folder() / "served" / f"{hashlib.sha256(source).hexdigest()[:16]}.zip"
        self.last_good = Release.read(self._kept)
        self._watching = asyncio.create_task(self._watch())

    async def wanted(self, known: ModelInfo | None) -> tuple[Release | None, str | None]:
        """What the registry last named, and why that may be out of date.

        `known` is what a replica has loaded, which proves it good.
        """
        await self._asked.wait()
        wanted = self._wanted
        if wanted and wanted.info == known and wanted is not self.last_good:
            self.last_good = wanted
            await asyncio.to_thread(self._keep, wanted)
        mistyped = self._uri and isinstance(self._fault, registry.UnknownModelError)
        if mistyped and not (wanted or self.last_good):
            raise ModelError(str(self._fault))
        return wanted, str(self._fault) if self._fault else None

    async def _watch(self) -> None:
        thread, patience = ThreadPoolExecutor(1), self._settings.registry_timeout_s
        while True:
            looking = asyncio.wrap_future(thread.submit(self._look_up))
            if (await asyncio.wait([looking], timeout=patience))[1]:
                self._note(ModelError(f"MLflow has not answered in {patience:g} s."))
            try:
                self._wanted = await looking
                self._note(None)
            except Exception as error:  # artifact stores raise their own kinds
                self._note(error)
            await asyncio.sleep(self._settings.poll_s / 2)

    def _note(self, fault: Exception | None) -> None:
        if fault and not self._fault:
            logger.warning("%s The %s policy stays as it is.", fault, self._language)
        self._fault = fault
        self._asked.set()

    def _look_up(self) -> Release:
        version = registry.resolve(self._uri) if self._uri else registry.champion(self._language)
        if version is None and self._language != "en":
            version = registry.champion(MULTILINGUAL)
        if version is None:
            return _shipped(shipped_folder(self._language))
        source: Literal["mlflow", "champion"] = "mlflow" if self._uri else "champion"
        info = ModelInfo(name=version.name, version=version.version, source=source)
        if self._wanted and self._wanted.info == info:
            return self._wanted
        with TemporaryDirectory(prefix="raytaxo-") as scratch:
            return Release(info, _read(registry.download(version.uri, into=scratch)))

    def _keep(self, release: Release) -> None:
        try:
            if release.info.source == "shipped":
                self._kept.unlink(missing_ok=True)
            else:
                release.write(self._kept)
        except OSError as error:
            logger.warning("Could not keep a copy of %s: %s", release.info, error)


@cache
def _shipped(folder: Path) -> Release:
    return _from_folder(folder, f"raytaxo-shipped-{folder.name}", "shipped")


@cache
def _chosen_folder(model: str, shipped: Path) -> Release:
    return _from_folder(model_folder(model, shipped), Path(model).name, "folder")


def _from_folder(folder: Path, name: str, source: Literal["shipped", "folder"]) -> Release:
    files = _read(folder)
    digest = hashlib.sha256(b"".join(files.values())).hexdigest()[:12]
    return Release(ModelInfo(name=name, version=digest, source=source), files)


def _read(folder: Path) -> dict[str, bytes]:
    try:
        return {name: (folder / name).read_bytes() for name in _FILES}
    except OSError as error:
        raise ModelError(f"There is no saved policy in {folder}: {error}.") from error
