"""The trees that a run trains on."""
