"""Chinese: the terms on each side of a cue, bounded by punctuation and function words."""
