"""English: the noun phrases on each side of a cue, read from part-of-speech tags."""
