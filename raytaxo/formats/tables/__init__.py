"""Taxonomies as rows: edge lists, id and parent tables, and columns of paths or levels."""
