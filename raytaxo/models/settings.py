"""The settings that every trained model saves with its weights."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from raytaxo.text.languages import MULTILINGUAL


class ModelSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    language: str = Field(
        "en", pattern="^([a-z]{2,3}|multi)$", description="The terms' language code, or multi."
    )
    encoder: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="A BERT-like model: a hub name or a local folder.",
    )
    revision: str | None = Field(
        None, description="The encoder's commit on the hub. Unset: recorded on first use."
    )
    lora_rank: int = Field(16, ge=0, description="Rank of the adapters; 0 trains every weight.")
    precision: Literal["auto", "float32", "bfloat16"] = Field(
        "auto", description="The encoder's arithmetic; auto takes bfloat16 where it is fast."
    )

    def speaks(self, language: str) -> bool:
        return self.language in (language, MULTILINGUAL)
