"""What a policy is made of. These settings are saved with its weights."""

from typing import Literal

from pydantic import Field

from raytaxo.models.settings import ModelSettings


class PolicySettings(ModelSettings):
    architecture: Literal["list", "pair"] = Field(
        "list", description="Read the whole list once, or an 'X is a Y' sentence for each pair."
    )
    forests: bool = Field(
        default_factory=lambda given: given.get("architecture") == "list",
        description="Find several top terms and synonyms, and weigh precedents (list only).",
    )
    refinements: int = Field(
        2, ge=0, description="Rounds in which a pair's score sees the pairs around it (list only)."
    )
    state_dim: int = Field(0, ge=0, description="Size of the tree state; 0 turns it off.")
    relatives: bool = Field(
        False, description="Score an action by the siblings and ancestors it gives (list only)."
    )
    insert: bool = Field(True, description="Allow a term to be inserted into an existing edge.")
    first_term: Literal["chosen", "random"] = Field(
        "chosen", description="How an episode starts when no root is given."
    )
    decoder: Literal["episode", "arborescence"] = Field(
        "episode", description="Step an episode, or take the maximum spanning arborescence."
    )
