"""Taxonomies and term lists in the files that people's tools write."""

from raytaxo.formats.catalog import FORMATS, dump_taxonomy, parse_taxonomy
from raytaxo.formats.disk import (
    check_writable,
    read_glossary,
    read_taxonomies,
    read_taxonomy,
    read_terms,
    write_taxonomy,
)
from raytaxo.formats.terms import parse_terms

__all__ = [
    "FORMATS",
    "check_writable",
    "dump_taxonomy",
    "parse_taxonomy",
    "parse_terms",
    "read_glossary",
    "read_taxonomies",
    "read_taxonomy",
    "read_terms",
    "write_taxonomy",
]
