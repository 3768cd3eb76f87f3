"""The bodies of requests and replies."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    model_validator,
)

from raytaxo.entities.api import Method
from raytaxo.entities.request import MAX_CONCEPTS
from raytaxo.entities.rules import Rules
from raytaxo.errors import LimitError
from raytaxo.policy.auditing.findings import Finding
from raytaxo.serving.settings import MAX_DOCUMENTS, MAX_TEXT_CHARACTERS
from raytaxo.taxonomy import Document, Taxonomy
from raytaxo.text.checks import MAX_TERM_LENGTH, MAX_TERMS
from raytaxo.text.languages import MEASURED, UNMEASURED, choose_language

# Without fail_fast, a long list of wrong items would be answered with an error for each.
Strings = Annotated[list[str], Field(fail_fast=True)]

LanguageCode = Annotated[
    str,
    AfterValidator(lambda code: choose_language((), code)),
    Field(json_schema_extra={"enum": [*MEASURED, *UNMEASURED]}),
]

_TERMS = f"At most {MAX_TERMS:,}, of at most {MAX_TERM_LENGTH} characters each."


def taxonomy_of(data: Mapping[str, Any]) -> Taxonomy:
    """An earlier reply's `model` is no part of its taxonomy."""
    return Taxonomy.from_dict({key: value for key, value in data.items() if key != "model"})


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")

    language: LanguageCode | None = Field(None, description="Unset: the input's own.")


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
    root: str | None = Field(None, description="The top term, which is added if need be.")
    one_root: StrictBool = Field(False, description="A single tree, never a forest.")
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


class OrganizeBody(Body):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"terms": ["TV", "television", "radio", "apple", "pear"]}]}
    )

    terms: Strings = Field(description=_TERMS)
    depth: StrictInt | None = Field(None, ge=1, le=MAX_TERMS, description="The most levels.")
    width: StrictInt | None = Field(
        None, ge=2, le=MAX_TERMS, description="The usual number of children."
    )
    into: dict[str, Any] | None = Field(None, description="A taxonomy whose parents come first.")
    counts: dict[str, float] | None = Field(None, description="They choose labels and order.")


class AuditBody(Body):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"taxonomy": {"edges": [{"child": "drink", "parent": "tea"}]}}]
        }
    )

    taxonomy: dict[str, Any] = Field(description="As in a JSON file. It may have cycles.")
    threshold: float | None = Field(None, ge=0, le=1, description="The least confidence.")


class ClassifyBody(TextBody):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"entities": ["aspirin", "hepatitis"], "concepts": ["drug", "disease"]}]
        }
    )

    entities: Strings = Field(description=f"At most {MAX_TERMS:,}.")
    concepts: Strings = Field(description=f"At most {MAX_CONCEPTS:,}.")
    definitions: dict[str, str | None] | None = Field(None, description="By term; for any of them.")
    hierarchy: StrictBool = Field(False, description="Also link the concepts to each other.")
    method: Method | None = Field(None, description="Unset: pairs for Chinese, else policy.")
    seeds: dict[str, Any] | None = Field(None, description="Known pairs, as a JSON taxonomy.")
    rules: Rules | None = Field(None, description="Suffix rules, in place of the shipped ones.")
    adapt: StrictBool = Field(True, description="Fit the classifier to the text and the seeds.")


type JobKind = Literal["build", "extend", "organize", "audit", "classify", "mine"]


class JobOf[Kind, KindOfBody](BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Kind
    body: KindOfBody = Field(description="As for that kind's own endpoint.")


JobBody = Annotated[
    JobOf[Literal["build"], BuildBody]
    | JobOf[Literal["extend"], ExtendBody]
    | JobOf[Literal["organize"], OrganizeBody]
    | JobOf[Literal["audit"], AuditBody]
    | JobOf[Literal["classify"], ClassifyBody]
    | JobOf[Literal["mine"], MineBody],
    Field(discriminator="kind"),
]


class JobStatus(BaseModel):
    id: str
    kind: JobKind
    state: Literal["queued", "running", "done", "failed", "cancelled"] = "queued"
    done: int = 0
    total: int | None = Field(None, description="Of the present phase, once the work knows it.")
    error: str | None = None


class ModelInfo(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    version: str = Field(description="MLflow's version number, or else a digest of the files.")
    source: Literal["champion", "shipped", "mlflow", "folder"]

    def __str__(self) -> str:
        return f"{self.name} version {self.version}"


class ModelStatus(ModelInfo):
    advisor: str | None = Field(None, description="The language model that advises it.")
    problem: str | None = Field(
        None, description="Why this may not be the model that was asked for."
    )


@dataclass(kw_only=True)
class TaxonomyReply(Document):
    """The shape of a JSON taxonomy file, with the model that made it."""

    model: ModelInfo


class AuditReply(BaseModel):
    findings: list[Finding] = Field(description="The likeliest first.")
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
