"""What an operator can set, and the limits that every request is held to."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from raytaxo.advisor.client import Advisor

MAX_BODY_BYTES = 32 * 2**20
MAX_TEXT_CHARACTERS = 5_000_000
MAX_DOCUMENTS = 50_000

RETRY_AFTER_S = 2


class AdvisorSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    url: str = Field(description="An OpenAI-compatible server.")
    model: str
    budget: int | None = Field(None, description="The most tokens for one request.")

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        self.advisor()
        return self

    def advisor(self) -> Advisor:
        return Advisor(self.url, self.model, budget=self.budget)


class ServingSettings(BaseModel):
    """The `args` of the Serve application."""

    model_config = ConfigDict(extra="forbid")

    en_model: str | None = Field(
        None, description="A folder or MLflow URI. Unset: the champion, else the shipped policy."
    )
    zh_model: str | None = Field(None, description="The same, for Chinese.")
    multi_model: str | None = Field(None, description="The same, for any language but English.")
    en_classifier: str | None = Field(
        None, description="A pair classifier that types entities, in place of the policy."
    )
    zh_classifier: str | None = Field(None, description="The same, for Chinese.")
    advisor: AdvisorSettings | None = Field(None, description="No request can choose another.")
    int8: bool = Field(
        False, description="Build with 8-bit arithmetic, where the CPU is fast at it."
    )
    gpu_share: float = Field(
        0, ge=0, le=1, description="The share of a GPU that each builder and classifier reserves."
    )
    max_replicas: int = Field(1, ge=1, description="Of the builders and the miner, under load.")
    poll_s: float = Field(10, gt=0, description="How often to look for a new champion.")
    registry_timeout_s: float = Field(
        20, gt=0, description="How long a start waits for MLflow before it serves another policy."
    )
    timeout_s: float = Field(120, gt=0, description="How long a request may take, queue included.")
    large_timeout_s: float = Field(1800, gt=0, description="The same, for a large request.")
    job_patience_s: float = Field(
        600, gt=0, description="How long a job, or its result, outlasts the last question about it."
    )

    def model_for(self, language: str) -> str | None:
        if language == "en":
            return self.en_model
        return (self.zh_model if language == "zh" else None) or self.multi_model

    def classifier_for(self, language: str) -> str | None:
        return {"en": self.en_classifier, "zh": self.zh_classifier}.get(language)
