"""From a user's request to a taxonomy."""
