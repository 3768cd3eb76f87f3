"""How terms are normalised, split and checked."""
