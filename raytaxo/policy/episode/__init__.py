"""The tree-building episode, which training and serving both step."""
