"""Known names and links, for the policy, entity typing and organizing."""
