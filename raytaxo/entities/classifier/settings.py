"""What a pair classifier is made of, and how it is fitted."""

from pydantic import BaseModel, ConfigDict, Field

from raytaxo.models.settings import ModelSettings

ENCODERS = {"en": "sentence-transformers/all-mpnet-base-v2", "zh": "google-bert/bert-base-chinese"}


class ClassifierSettings(ModelSettings):
    encoder: str = Field(
        default_factory=lambda given: ENCODERS.get(given["language"], ""),
        description="A BERT-like hub name or folder; by default the language's own.",
    )
    lora_rank: int = Field(8, ge=0, description="Rank of the adapters; 0 trains every weight.")
    joint_layers: int = Field(
        3, ge=1, description="Top layers of the encoder that read a pair; the rest read one term."
    )
    bilstm: bool = Field(True, description="Run a BiLSTM over the pair's token states.")
    attention: bool = Field(True, description="Pool the tokens by attention, not by their mean.")
    threshold: float = Field(
        0.5, ge=0, le=1, description="The least probability of an edge; training sets it on dev."
    )


class FitSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    steps: int = Field(300, ge=1, description="Updates.")
    seconds: float | None = Field(
        None, gt=0, description="Shorten the schedule so that it ends within this time."
    )
    batch_size: int = Field(32, ge=2, description="Seeds in an update; each brings its negatives.")
    learning_rate: float = Field(1e-3, gt=0, description="The peak rate of AdamW.")
    whole_encoder: bool = Field(True, description="Also train the layers that read one term.")
    seed: int = Field(0, ge=0, lt=2**32, description="Seed of new weights and of the examples.")
