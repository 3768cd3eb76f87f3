"""Text files: paths such as `A > B > C`, an indented outline, or a tree drawn with lines."""

import re

from raytaxo.errors import InputError
from raytaxo.formats import original
from raytaxo.formats.catalog import FORMATS
from raytaxo.formats.encodings import like_original, remember_file
from raytaxo.formats.lines import drawing, outline, pathlist
from raytaxo.formats.text import split_lines
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.decoding import decode

_STYLES = ("paths", "outline", "markdown", "drawing")


def read(data: bytes, format: str) -> list[Taxonomy]:
    text = decode(data)
    lines = [line.rstrip() for line in split_lines(text) if line.strip() and line[0] != "#"]
    if format != "paths" and drawing.is_drawing(lines):
        style = "drawing"
    else:
        style = _style_of(lines) if format == "text" else format
    if style == "tsv":
        return FORMATS["tsv"].code.read(data, "tsv")
    tree = _parsed(text, style)
    tree.reading.how = tree.reading.how or ("a drawn tree" if style == "drawing" else "an outline")
    return [remember_file(tree, style, data, text)]


def write(tree: Taxonomy, format: str) -> bytes:
    if format == "text" and original.recall(tree, ["tsv"]):
        return FORMATS["tsv"].code.write(tree, "tsv")
    source = original.recall(tree, _STYLES if format == "text" else [format])
    style, text = source or ("paths" if format == "text" else format, "")
    before = _parsed(text, style)
    if text and (before.concepts, before.edges) == (tree.concepts, tree.edges):
        return like_original(tree, text)
    if style in ("paths", "drawing"):
        data = (pathlist if style == "paths" else drawing).write(tree, text)
    else:
        data = outline.write(tree, text, style)
    ending = text[len(text.rstrip("\r\n")) :]
    return like_original(tree, data.decode().rstrip("\r\n") + ending) if text else data


def _parsed(text: str, style: str) -> Taxonomy:
    if style in ("paths", "drawing"):
        return (pathlist if style == "paths" else drawing).read(text)
    return outline.read(text, style)


def _style_of(lines: list[str]) -> str:
    with_cells = sum("\t" in outline.bare(line) for line in lines)
    manner = pathlist.manner_of(lines)
    joined = [len(manner.split(line.strip())[1]) > 1 for line in lines]
    with_path = sum(joined)
    indented = sum(
        line[0].isspace() or (line[0] in "-*—•" and not (is_path or manner.ids or manner.lead))
        for line, is_path in zip(lines, joined, strict=True)
    )
    if with_path > indented and (manner.ids or 2 * with_cells <= len(lines)):
        return "paths"
    if with_cells > indented:
        return "tsv"
    if not indented and len(lines) > 1 and all(re.search(r"\S[,;]\S", line) for line in lines):
        raise InputError("This looks like a table. Give the file the extension .csv.")
    return "outline" if indented or not manner.ids else "paths"
