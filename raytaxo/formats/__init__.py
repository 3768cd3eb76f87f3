"""Taxonomies and term lists in the files that people's tools write."""

from raytaxo.formats.catalog import FORMATS, dump_taxonomy, parse_taxonomy, understood
from raytaxo.formats.disk import (
    check_writable,
    read_glossary,
    read_taxonomies,
    read_taxonomy,
    read_terms,
    write_taxonomy,
)
from raytaxo.formats.preview import preview_table
from raytaxo.formats.terms import parse_terms

__all__ = [
    "FORMATS",
    "check_writable",
    "dump_taxonomy",
    "parse_taxonomy",
    "parse_terms",
    "preview_table",
    "read_glossary",
    "read_taxonomies",
    "read_taxonomy",
    "read_terms",
    "understood",
    "write_taxonomy",
]
