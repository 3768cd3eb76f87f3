"""The bodies of requests and replies."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt, model_validator

from raytaxo.errors import LimitError
from raytaxo.serving.settings import MAX_DOCUMENTS, MAX_TEXT_CHARACTERS
from raytaxo.taxonomy import Document
from raytaxo.text.checks import MAX_TERM_LENGTH, MAX_TERMS
from raytaxo.text.languages import Language

# Without fail_fast, a long list of wrong items would be answered with an error for each.
Strings = Annotated[list[str], Field(fail_fast=True)]

_TERMS = f"At most {MAX_TERMS:,}, of at most {MAX_TERM_LENGTH} characters each."


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")

    language: Language = "en"


class TextBody(Body):
    text: str | None = Field(None, description="One document.")
    documents: Strings | None = Field(
        None,
        description=f"At most {MAX_DOCUMENTS:,}, and {MAX_TEXT_CHARACTERS:,} characters in all.",
    )

    def texts(self) -> list[str]:
        """`documents`, then `text`, so that a document's number is its place in the list."""
        texts = [*(self.documents or []), *([self.text] if self.text else [])]
        if len(texts) > MAX_DOCUMENTS:
            raise LimitError(f"A request may hold at most {MAX_DOCUMENTS:,} documents.")
        if sum(map(len, texts)) > MAX_TEXT_CHARACTERS:
            raise LimitError(
                f"A request may hold at most {MAX_TEXT_CHARACTERS:,} characters of text. "
                "`raytaxo mine` takes larger corpora."
            )
        return texts


class MineBody(TextBody):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"text": "They keep animals such as goats and sheep."}]}
    )

    @model_validator(mode="after")
    def _has_text(self) -> Self:
        if self.text is None and self.documents is None:
            raise ValueError("give `text` or `documents`")
        return self


class BuildBody(TextBody):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"terms": ["drink", "tea", "oolong", "coffee", "espresso"]}]
        }
    )

    terms: Strings | None = Field(None, description=f"{_TERMS} Unset: chosen from the text.")
    root: str | None = Field(None, description="One of the terms. Unset: the policy chooses.")
    definitions: dict[str, str | None] | None = Field(None, description="By term; for any of them.")
    size: StrictInt | None = Field(
        None, ge=2, le=MAX_TERMS, description="How many terms to choose from the text."
    )

    @model_validator(mode="after")
    def _has_one_source_of_terms(self) -> Self:
        if self.terms is None and not (self.text or self.documents):
            raise ValueError("there are no terms: give `terms`, `text` or `documents`")
        if self.terms and self.size is not None:
            raise ValueError("`size` is for terms chosen from text, so it cannot go with `terms`")
        return self


class ExtendBody(TextBody):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"taxonomy": {"edges": [{"child": "tea", "parent": "drink"}]}, "terms": ["oolong"]}
            ]
        }
    )

    taxonomy: dict[str, Any] = Field(description="As in a JSON file, or a whole earlier reply.")
    terms: Strings = Field(description=f"The new terms. {_TERMS}")
    definitions: dict[str, str | None] | None = Field(None, description="By term; for any of them.")
    inner: StrictBool = Field(False, description="Let a new term take existing ones as children.")


class ModelInfo(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    version: str = Field(description="MLflow's version number, or else a digest of the files.")
    source: Literal["champion", "shipped", "mlflow", "folder"]


@dataclass(kw_only=True)
class TaxonomyReply(Document):
    """The shape of a JSON taxonomy file, with the model that made it."""

    model: ModelInfo


class Sentence(BaseModel):
    sentence: str
    document: str = Field(description="Its document's place in the request, from 0.")
    start: int
    end: int
    pattern: str


class MinedPair(BaseModel):
    hyponym: str
    hypernym: str
    count: int
    patterns: list[str]
    sentences: list[Sentence]


class MineReply(BaseModel):
    pairs: list[MinedPair]


class Health(BaseModel):
    status: Literal["ready"] = "ready"


class Problem(BaseModel):
    detail: str
