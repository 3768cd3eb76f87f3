"""Mining texts in memory, and corpora on disk."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from raytaxo.errors import InputError
from raytaxo.mining.corpus import find_files, in_passages, read_passages
from raytaxo.mining.evidence import Evidence
from raytaxo.mining.extraction import Passage, Recipe, check_language, miner_for
from raytaxo.mining.patterns import pattern_lines

type PathLike = str | os.PathLike[str]

# Below this size, starting Ray and a pipeline in each worker costs about what it saves.
RAY_THRESHOLD = 30_000_000
_BATCH_CHARACTERS = 500_000
_GZIP_RATIO = 3

log = logging.getLogger(__name__)


def mine(
    texts: str | Iterable[str] | Mapping[str, str],
    language: str = "en",
    *,
    patterns: Iterable[PathLike] = (),
    pipeline: str | None = None,
) -> Evidence:
    """Mine texts in this process. Documents are named by their keys, or else numbered from 0."""
    recipe = _recipe(language, patterns, pipeline)
    texts = [texts] if isinstance(texts, str) else texts
    documents = texts.items() if isinstance(texts, Mapping) else enumerate(texts)

    def passages() -> Iterator[Passage]:
        for name, text in documents:
            if not isinstance(text, str):
                raise InputError(f"document {name} is a {type(text).__name__}, not text")
            yield from in_passages(str(name), text)

    evidence = Evidence(language)
    for batch in _batches(passages()):
        evidence.update(miner_for(recipe).mine(batch))
    return evidence


def mine_paths(
    paths: PathLike | Iterable[PathLike],
    language: str = "en",
    *,
    column: str | None = None,
    patterns: Iterable[PathLike] = (),
    pipeline: str | None = None,
    workers: int | None = None,
    skip_unreadable: bool = False,
    progress: bool = False,
) -> Evidence:
    """Mine files, folders and globs; saved evidence and counts files among them are merged in.

    `workers`: 1 stays in this process, more use Ray, and None uses Ray for a large corpus.
    `skip_unreadable`: warn of a file that cannot be read to its end, and go on.
    """
    from rich.console import Console
    from rich.progress import Progress

    from raytaxo.mining import storage

    if workers is not None and workers < 1:
        raise InputError(f"workers must be at least 1, not {workers}")
    recipe = _recipe(language, patterns, pipeline)
    evidence, texts = Evidence(language), []

    def unreadable(error: InputError) -> None:
        if not skip_unreadable:
            raise error
        log.warning("Skipping the rest of a file: %s", error)

    # Opening every file first brings most faults to light before the long work starts.
    for path in find_files(_several(paths)):
        try:
            if storage.is_saved(path):
                _merge_saved(evidence, path)
            elif next(read_passages(path, column), None):
                texts.append(path)
        except InputError as error:
            unreadable(error)

    console = Console(stderr=True)
    total = sum(map(_text_size, texts))
    hidden = not (progress and console.is_terminal)
    with Progress(console=console, transient=True, disable=hidden) as bar:
        task = bar.add_task("Mining", total=total)

        def passages() -> Iterator[Passage]:
            for path in texts:
                try:
                    for passage in read_passages(path, column):
                        yield passage
                        bar.advance(task, len(passage.text.encode(errors="replace")))
                except InputError as error:
                    unreadable(error)

        on_ray = total >= RAY_THRESHOLD if workers is None else workers > 1 and bool(texts)
        if on_ray:
            from raytaxo.mining.parallel import mine_on_ray

            miner_for(recipe)  # one download, and a plain error, before any worker starts
            parts = mine_on_ray(_batches(passages()), recipe, workers)
        else:
            parts = (miner_for(recipe).mine(batch) for batch in _batches(passages()))
        with closing(parts):
            for part in parts:
                evidence.update(part)
    return evidence


def _several(paths: PathLike | Iterable[PathLike]) -> Sequence[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _recipe(language: str, patterns: Iterable[PathLike], pipeline: str | None) -> Recipe:
    check_language(language)
    if pipeline and Path(pipeline).is_dir():
        pipeline = str(Path(pipeline).resolve())
    return Recipe(language, tuple(pattern_lines(language, _several(patterns))), pipeline)


def _merge_saved(evidence: Evidence, path: Path) -> None:
    saved = Evidence.load(path, evidence.language)
    if saved.language != evidence.language:
        raise InputError(f"{path} holds {saved.language!r} evidence; use that --language")
    evidence.update(saved)


def _text_size(path: Path) -> int:
    return path.stat().st_size * (_GZIP_RATIO if path.suffix.lower() == ".gz" else 1)


def _batches(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    """The same batches in one process as on Ray, so that the results are the same too."""
    batch, size = [], 0
    for passage in passages:
        batch.append(passage)
        size += len(passage.text)
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
