"""The run that trains the pair classifier."""
