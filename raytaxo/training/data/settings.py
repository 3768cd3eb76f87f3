"""Which trees a run trains on, and which it keeps out."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from raytaxo.policy.inference.decoding import MAX_WHOLE
from raytaxo.training.data.hints import HintShares


class DataSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    wordnet: bool = Field(True, description="Train on the packaged WordNet nouns.")
    lemmas: Path | None = Field(
        None, description="An Open Multilingual Wordnet .tab file that translates WordNet."
    )
    train: list[Path] = Field([], description="Taxonomy files, or folders of them, to train on.")
    dev: list[Path] = Field([], description="Dev trees; by default WordNet's held-out trees.")
    held_out: list[Path] = Field(
        [], description="Large taxonomies, kept out of training, to draw more dev trees from."
    )
    lexicon: list[Path] = Field(
        [], description="Taxonomy files or folders whose labels and links the policy will carry."
    )
    test: list[Path] = Field([], description="Test trees, scored once at the end.")
    leave_out: list[Path] = Field([], description="Trees to keep out of training and not score.")
    taxonomy: Path | None = Field(
        None, description="One taxonomy to fine-tune on; small branches are held out as dev."
    )
    file_share: float = Field(
        0.2, gt=0, lt=1, description="The share of trees that files give beside WordNet."
    )
    max_terms: int = Field(60, ge=8, le=MAX_WHOLE, description="The largest set to draw.")
    hints: HintShares = HintShares()

    def identity(self) -> dict[str, Any]:
        """Without the newer keys that are at their defaults, so that older runs are recognised."""
        newer = {"forests", "short", "synonyms", "classes"} - self.hints.model_dump(
            exclude_defaults=True
        ).keys()
        unused = {key: True for key in ("held_out", "lexicon") if not getattr(self, key)}
        return self.model_dump(exclude={**unused, "hints": newer})
