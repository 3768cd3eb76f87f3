"""The networks that score roots, links and actions."""
