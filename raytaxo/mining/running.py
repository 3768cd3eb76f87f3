"""Mining texts in memory, and corpora on disk."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import accumulate
from math import ceil
from pathlib import Path

from raytaxo.errors import InputError
from raytaxo.mining.evidence import Evidence
from raytaxo.mining.extraction import Passage, Recipe, check_language, miner_for
from raytaxo.mining.patterns import pattern_lines
from raytaxo.mining.reading.corpus import find_files, in_passages, read_passages
from raytaxo.mining.reading.documents import ScanError, is_document
from raytaxo.progress import Progress, ProgressBar

type PathLike = str | os.PathLike[str]

# Below this size, starting Ray and a pipeline in each worker costs about what it saves.
RAY_THRESHOLD = 30_000_000
_BATCH_CHARACTERS = 500_000
_TEXT_FOR_EACH_BYTE = {".gz": 3, ".pdf": 0.05, ".docx": 0.5, ".html": 0.2, ".htm": 0.2}

log = logging.getLogger(__name__)


def mine(
    texts: str | Iterable[str] | Mapping[str, str],
    language: str = "en",
    *,
    patterns: Iterable[PathLike] = (),
    pipeline: str | None = None,
    progress: Progress | None = None,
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

    evidence, done = Evidence(language), 0
    # A total needs all the texts at once, which a stream of them is otherwise spared.
    batches = list(_batches(passages())) if progress else _batches(passages())
    total = sum(len(passage.text) for batch in batches for passage in batch) if progress else 0
    for batch in batches:
        evidence.update(miner_for(recipe).mine(batch))
        done += sum(len(passage.text) for passage in batch)
        if progress:
            progress(done, total)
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
    progress: Progress | bool = False,
) -> Evidence:
    """Mine files, folders and globs; saved evidence and counts files among them are merged in.

    `workers`: 1 stays in this process, more use Ray, and None uses Ray for a large corpus.
    `skip_unreadable`: warn of a file that cannot be read to its end, and go on.
    `progress`: True for a bar, or a function that is told the bytes read and the bytes in all.
    """
    from raytaxo.mining import storage

    if workers is not None and workers < 1:
        raise InputError(f"workers must be at least 1, not {workers}")
    recipe = _recipe(language, patterns, pipeline)
    evidence, files, texts = Evidence(language), find_files(_several(paths)), []

    def unreadable(error: InputError) -> None:
        # A scan among other files has no fault to mend, only nothing to give.
        if not skip_unreadable and not (isinstance(error, ScanError) and len(files) > 1):
            raise error
        log.warning("Skipping a file, or the rest of it: %s", error)

    # Opening every file first brings most faults to light before the long work starts.
    for path in files:
        try:
            if storage.is_saved(path):
                _merge_saved(evidence, path)
            elif is_document(path) or next(read_passages(path, column), None):
                texts.append(path)
        except InputError as error:
            unreadable(error)

    sizes = [_text_size(path) for path in texts]
    total = sum(sizes)
    with ProgressBar("Mining") as bar:
        report = bar if progress is True else progress or (lambda done, total: None)

        def passages() -> Iterator[Passage]:
            for path, start, size in zip(texts, accumulate([0, *sizes]), sizes, strict=False):
                read = 0
                try:
                    for passage in read_passages(path, column):
                        yield passage
                        read += len(passage.text.encode(errors="replace"))
                        report(start + min(read, size), total)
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
    return ceil(path.stat().st_size * _TEXT_FOR_EACH_BYTE.get(path.suffix.lower(), 1))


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
