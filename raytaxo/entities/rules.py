"""Suffix rules: those in a file, and those learned from seeds."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from raytaxo.entities.endings import endings
from raytaxo.errors import InputError, LimitError
from raytaxo.text.terms import term_key

FORMAT_VERSION = 1
MAX_FILE_BYTES = 2**20
LEAST_SUPPORT = 5
LEAST_PRECISION = 0.75


def _listed(names: Any) -> Any:
    """One text is a list with commas or spaces between Chinese names, and commas between others."""
    if not isinstance(names, str):
        return names
    parts = names.replace("，", ",").replace("、", ",").split(",")
    return [n for part in parts for n in ([part.strip()] if part.isascii() else part.split()) if n]


Names = Annotated[list[str], Field(fail_fast=True), BeforeValidator(_listed)]


class Rule(BaseModel):
    model_config = ConfigDict(extra="forbid")

    endings: Names
    gives: Names
    precision: float = Field(0.95, gt=0, le=1)


class Rules(BaseModel):
    """`kinds` are groups of concepts. Nothing is a member of concepts from two of the groups."""

    model_config = ConfigDict(extra="forbid")

    format_version: int = FORMAT_VERSION
    rules: list[Rule] = Field([], fail_fast=True)
    kinds: list[Names] = Field([], fail_fast=True)

    @classmethod
    def read(cls, path: str | PathLike[str]) -> Self:
        try:
            with Path(path).open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
            if len(data) > MAX_FILE_BYTES:
                raise LimitError(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MB.")
            if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(data)):
                raise InputError(f"{path} uses a YAML alias (*name). Write the names out.")
            # BaseLoader keeps every value as text, so the ending "no" is not read as false.
            values = yaml.load(data, yaml.BaseLoader)
            version = str(values.get("format_version")) if isinstance(values, dict) else ""
            if version.isdecimal() and float(version) > FORMAT_VERSION:
                raise InputError(
                    f"{path} has format version {version}, and this raytaxo reads up to "
                    f"{FORMAT_VERSION}. Upgrade raytaxo."
                )
            return cls.model_validate(values)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from None
        except (yaml.YAMLError, RecursionError) as error:
            raise InputError(f"{path} is not valid YAML in UTF-8: {error}") from None
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"])) or "the top"
            raise InputError(f"{path} is not a rules file, at {where}: {fault['msg']}.") from None


def shipped_rules(language: str) -> Path:
    return Path(__file__).parent / "data" / f"{language}.yaml"


class RuleIndex:
    """Of the endings that a term has, only the longest counts: so a rule can make an exception."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._by_ending: dict[str, list[Rule]] = {}
        for rule in rules:
            for ending in rule.endings:
                self._by_ending.setdefault(term_key(ending), []).append(rule)

    def match(self, term_endings: Sequence[str]) -> tuple[str, list[Rule]]:
        ending = next((each for each in term_endings if each in self._by_ending), "")
        return ending, self._by_ending.get(ending, [])


def learn_rules(typed: Mapping[str, Collection[str]]) -> list[Rule]:
    """Rules from terms with known concepts. An ending that predicts nothing is an exception."""
    support: Counter[str] = Counter()
    hits: dict[str, Counter[str]] = {}
    for term, concepts in typed.items():
        for ending in endings(term):
            if not ending.startswith("-") or len(ending) > 3:
                support[ending] += 1
                hits.setdefault(ending, Counter()).update(concepts)
    rules = []
    for ending, count in sorted(support.items()):
        if count >= LEAST_SUPPORT:
            # One unseen miss is assumed, so that five of five is not taken for certainty.
            precisions = {c: round(n / (count + 1), 3) for c, n in sorted(hits[ending].items())}
            rules += [
                Rule(endings=[ending], gives=[concept], precision=precision)
                for concept, precision in precisions.items()
                if precision >= LEAST_PRECISION
            ] or [Rule(endings=[ending], gives=[])]
    return rules
