"""What the stages say before they are merged. Terms are numbered, the concepts first."""

from dataclasses import dataclass, field
from typing import Any, Literal

from raytaxo.taxonomy import Alternative

type Stage = Literal["seeds", "patterns", "policy", "classifier", "rules", "resemblance"]

SURE = 0.9  # a claim below this is put to the classifier


@dataclass(slots=True)
class Claim:
    child: int
    parent: int
    stage: Stage
    confidence: float
    evidence: list[dict[str, Any]]
    alternatives: list[Alternative] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def sure(self) -> bool:
        return self.confidence >= SURE
