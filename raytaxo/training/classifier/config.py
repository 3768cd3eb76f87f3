"""The settings of a run that trains the pair classifier."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from raytaxo.entities.classifier.settings import ClassifierSettings, FitSettings
from raytaxo.training import options


class ClassifierConfig(FitSettings, ClassifierSettings):
    name: str | None = Field(None, description="The run's name in MLflow.")
    experiment: str = Field("raytaxo-classifier", min_length=1, description="MLflow experiment.")
    output: Path | None = Field(None, description="A folder that also gets the classifier.")
    start_from: str | None = Field(
        None, description="A classifier to go on from: a folder, an MLflow URI or 'shipped'."
    )
    seeds: Path | None = Field(None, description="A taxonomy file of known pairs.")
    corpus: Path | None = Field(None, description="Text or saved evidence to mine seeds from.")
    pairs: Path | None = Field(
        None, description="Labelled pairs: rows of child, parent and 1 or 0."
    )
    lemmas: Path | None = Field(
        None, description="An Open Multilingual Wordnet .tab file that translates WordNet."
    )


def configure(words: Sequence[str]) -> ClassifierConfig:
    """From YAML files and `key=value` words. Later words win."""
    values: dict[str, Any] = {}
    for word in words:
        is_file = Path(word).is_file()
        values |= options.read_mapping(Path(word)) if is_file else options.parse_override(word)
    return options.validated(ClassifierConfig, values)
