"""Text files: paths such as `A > B > C`, or an indented outline."""

import re

from raytaxo.errors import InputError
from raytaxo.formats import original, outline, paths
from raytaxo.formats.tables import files as tables
from raytaxo.formats.tables.headings import role_of
from raytaxo.formats.text import decode, split_lines
from raytaxo.taxonomy import Taxonomy

_STYLES = ("paths", "outline", "markdown")


def read(data: bytes, format: str) -> list[Taxonomy]:
    text = decode(data)
    style = _style_of(text) if format == "text" else format
    if style == "tsv":
        return tables.read(data, "tsv")
    tree = paths.read(text) if style == "paths" else outline.read(text, style)
    return [original.remember(tree, style, text)]


def write(tree: Taxonomy, format: str) -> bytes:
    if format == "text" and original.recall(tree, ["tsv"]):
        return tables.write(tree, "tsv")
    source = original.recall(tree, _STYLES if format == "text" else [format])
    style, text = source or ("paths" if format == "text" else format, "")
    return paths.write(tree, text) if style == "paths" else outline.write(tree, text, style)


def _style_of(text: str) -> str:
    lines = [line.rstrip() for line in split_lines(text) if line.strip() and line[0] != "#"]
    if lines and "\t" in lines[0] and all(map(role_of, lines[0].split("\t"))):
        return "tsv"
    indented = sum(line[0].isspace() for line in lines)
    with_path = sum(bool(paths.has_spaced_joint(line)) for line in lines)
    if with_path > indented:
        return "paths"
    with_cells = sum("\t" in outline.bare(line) for line in lines)
    if with_cells > indented:
        return "tsv"
    if not indented and any(">" in line for line in lines):
        return "paths"
    if not indented and len(lines) > 1 and all(re.search(r"\S[,;]\S", line) for line in lines):
        raise InputError("This looks like a table. Give the file the extension .csv.")
    return "outline" if indented or not paths.has_ids(lines) else "paths"
