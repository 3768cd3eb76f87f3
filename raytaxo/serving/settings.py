"""What an operator can set, and the limits that every request is held to."""

from pydantic import BaseModel, ConfigDict, Field

from raytaxo.text.languages import Language

MAX_BODY_BYTES = 32 * 2**20
MAX_TEXT_CHARACTERS = 5_000_000
MAX_DOCUMENTS = 50_000

# Past these sizes a request goes to replicas of its own, so that it holds up no small one.
LARGE_TERMS = 120
LARGE_TEXT_CHARACTERS = 100_000

RETRY_AFTER_S = 2


class ServingSettings(BaseModel):
    """The `args` of the Serve application."""

    model_config = ConfigDict(extra="forbid")

    en_model: str | None = Field(
        None, description="A folder or MLflow URI. Unset: the champion, else the shipped policy."
    )
    zh_model: str | None = Field(None, description="The same, for Chinese.")
    en_classifier: str | None = Field(
        None, description="The entity classifier: a folder or MLflow URI. Unset: the shipped one."
    )
    zh_classifier: str | None = Field(None, description="The same, for Chinese.")
    int8: bool = Field(
        False, description="Build with 8-bit arithmetic, where the CPU is fast at it."
    )
    poll_s: float = Field(10, gt=0, description="How often to look for a new champion.")
    timeout_s: float = Field(120, gt=0, description="How long a request may take, queue included.")
    large_timeout_s: float = Field(1800, gt=0, description="The same, for a large request.")

    def model_for(self, language: Language) -> str | None:
        return {"en": self.en_model, "zh": self.zh_model}[language]
