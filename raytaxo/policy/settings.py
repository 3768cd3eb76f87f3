"""What a policy is made of. These settings are saved with its weights."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from raytaxo.text.languages import Language


class PolicySettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    language: Language = Field("en", description="The language of the terms.")
    encoder: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="A BERT-like model: a hub name or a local folder.",
    )
    architecture: Literal["list", "pair"] = Field(
        "list", description="Read the whole list once, or an 'X is a Y' sentence for each pair."
    )
    lora_rank: int = Field(16, ge=0, description="Rank of the adapters; 0 trains every weight.")
    refinements: int = Field(
        2, ge=0, description="Rounds in which a pair's score sees the pairs around it (list only)."
    )
    state_dim: int = Field(100, ge=0, description="Size of the tree state; 0 turns it off.")
    relatives: bool = Field(
        True, description="Score an action by the siblings and ancestors it gives (list only)."
    )
    insert: bool = Field(True, description="Allow a term to be inserted into an existing edge.")
    first_term: Literal["chosen", "random"] = Field(
        "chosen", description="How an episode starts when no root is given."
    )
    decoder: Literal["episode", "arborescence"] = Field(
        "episode", description="Step an episode, or take the maximum spanning arborescence."
    )
    precision: Literal["auto", "float32", "bfloat16"] = Field(
        "auto", description="The encoder's arithmetic; auto takes bfloat16 where it is fast."
    )
