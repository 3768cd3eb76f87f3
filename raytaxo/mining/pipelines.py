"""spaCy pipelines, fetched on first use.

PyPI does not carry them and `spacy download` needs pip, so they are unpacked from their conda-forge
packages into the user's cache folder.
"""

import asyncio
import logging
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from raytaxo.errors import ModelError

if TYPE_CHECKING:
    from spacy.language import Language

DEFAULT_PIPELINES = {"en": "en_core_web_sm", "zh": "zh_core_web_sm"}
_SERIES = "3.8"
# Patterns read part-of-speech tags alone, and the parser and recogniser cost more than the tagger.
_UNUSED = ["parser", "senter", "ner", "lemmatizer", "attribute_ruler"]

log = logging.getLogger(__name__)


def load_pipeline(language: str, name: str | None = None) -> Language:
    """The language's own pipeline, or the installed package or folder called `name`."""
    import spacy

    name = name or DEFAULT_PIPELINES[language]
    source = pipeline_source(name)
    try:
        nlp = spacy.load(source, exclude=_UNUSED)
    except (OSError, ValueError, ImportError) as error:
        raise ModelError(f"cannot load the spaCy pipeline {source}: {error}") from error
    if nlp.lang != language:
        raise ModelError(f"the spaCy pipeline {name} is for {nlp.lang!r}, not {language!r}")
    if not nlp.has_pipe("tagger"):
        raise ModelError(f"the spaCy pipeline {name} has no tagger, which the patterns need")
    _use_numpy_blas(nlp)
    if name in DEFAULT_PIPELINES.values():
        _drop_unread_attributes(nlp)
    return nlp


def pipeline_source(name: str) -> str | Path:
    """What `spacy.load` takes for the pipeline, which is downloaded first if need be."""
    from spacy.util import is_package

    return _cached(name) if name in DEFAULT_PIPELINES.values() and not is_package(name) else name


def _use_numpy_blas(nlp: Language) -> None:
    """Matrix products are most of the tagger's time, and NumPy's beat those of spaCy's BLIS."""
    from thinc.api import Model, NumpyOps

    ops = NumpyOps(use_blis=False)
    for _, component in nlp.pipeline:
        if isinstance(model := getattr(component, "model", None), Model):
            for layer in model.walk():
                layer.ops = ops


def _drop_unread_attributes(nlp: Language) -> None:
    """Every new word is otherwise tested for being a URL, an address, a number and more."""
    from spacy.attrs import IDS

    read = {IDS[name] for name in ("NORM", "LOWER", "PREFIX", "SUFFIX", "SHAPE", "IS_SPACE")}
    getters = nlp.vocab.lex_attr_getters  # type: ignore[attr-defined]
    for attribute in set(getters) - read:
        del getters[attribute]


def _cached(name: str) -> Path:
    folder = user_cache_path("raytaxo") / "spacy" / f"{name}-{_SERIES}"
    if folder.exists():
        return folder
    log.warning("Downloading the spaCy pipeline %s to %s", name, folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        try:
            # In a thread of its own, because the caller may already be inside an event loop.
            with ThreadPoolExecutor(1) as pool:
                pool.submit(asyncio.run, _download(name, Path(scratch))).result()
            (config,) = Path(scratch).glob(f"package/site-packages/{name}/*/config.cfg")
        except Exception as error:  # rattler's errors share no base class
            raise ModelError(
                f"cannot download the spaCy pipeline {name}: {error}\n"
                f"Check the connection, or install it with `python -m spacy download {name}`."
            ) from error
        try:
            config.parent.rename(folder)
        except OSError:
            if not folder.exists():  # otherwise another process has just finished the same download
                raise
    return folder


async def _download(name: str, scratch: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    found = await Gateway(cache_dir=scratch / "index").query(
        ["conda-forge"], ["noarch"], [f"spacy-model-{name} {_SERIES}.*"], recursive=False
    )
    package = max(found[0], key=lambda record: (record.version, record.build_number))
    await download_and_extract(Client(), package.url, scratch / "package", package.sha256)
