"""Text to evidence: Hearst patterns, pair counts and their scores. spaCy loads on first use."""

from raytaxo.mining.definitions import hypernyms_in_definitions
from raytaxo.mining.evidence import Evidence, Link, Mention, Pair
from raytaxo.mining.reading.corpus import read_document
from raytaxo.mining.running import mine, mine_paths
from raytaxo.mining.selection import select_terms

__all__ = [
    "Evidence",
    "Link",
    "Mention",
    "Pair",
    "hypernyms_in_definitions",
    "mine",
    "mine_paths",
    "read_document",
    "select_terms",
]
