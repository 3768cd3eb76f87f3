"""Entity typing: seeds, a pair classifier and suffix rules. torch loads on first use."""
