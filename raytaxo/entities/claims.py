"""What the stages say before they are merged. Terms are numbered, the concepts first."""

from dataclasses import dataclass
from typing import Any, Literal

type Stage = Literal["seeds", "patterns", "classifier", "rules", "resemblance"]

SURE = 0.9  # a claim below this is put to the classifier


@dataclass(slots=True)
class Claim:
    child: int
    parent: int
    stage: Stage
    confidence: float
    evidence: list[dict[str, Any]]

    @property
    def sure(self) -> bool:
        return self.confidence >= SURE
