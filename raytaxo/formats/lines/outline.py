"""Outlines, nested by indentation, by numbers such as 1.2.3, or by Markdown's headings.

`{#id}` at the end of a line gives a concept its id, and so joins the lines of a concept that has
several parents.
"""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from raytaxo.errors import InputError
from raytaxo.formats.identifiers import as_token
from raytaxo.formats.marks import OPENING, marks_of, reads_alike, split_marks
from raytaxo.formats.nesting import Nesting, Place, check_depth, ids_are_implied, walk_paths
from raytaxo.formats.text import join_lines, line_ending, one_line, split_lines
from raytaxo.taxonomy import Taxonomy

_DEPTH_SIGNS = "-*—"  # repeated for each level, as in "-- pug" and "— — pug"
_LINE = re.compile(
    r"(\s*)((?:[-*]+|—(?: ?—)*|[+•◦▪]|#{1,6}|\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+)\s+)?(.*)", re.S
)
_ID = re.compile(r"[ \xa0]\{#(\S+)\}$")
_PUNCTUATION = r"[!-/:-@\[-`{-~]"


@dataclass
class Line:
    """A line that names a concept, with the comments and blank lines above it."""

    place: Place
    indent: str
    marker: str
    text: str
    notes: list[str]


def bare(line: str) -> str:
    """A line without its indentation and bullet."""
    return _parts(line)[2]


def _parts(line: str) -> tuple[str, str, str]:
    match = _LINE.fullmatch(line)
    assert match  # every part is optional
    return match[1], match[2] or "", match[3].rstrip()


def read(text: str, style: str) -> Taxonomy:
    return _parse(text, style)[0]


def _parse(text: str, style: str) -> tuple[Taxonomy, list[Line], list[str]]:
    """The taxonomy, its lines, and the notes after the last of them."""
    raw = split_lines(text.rstrip("\r\n")) if text else []
    parts = [_parts(line) for line in raw]
    # In a list with bullets or numbers, an unmarked line of Markdown is prose.
    prose = style == "markdown" and any(marker for _, marker, _ in parts)
    numbered = 2 * sum(marker[:1].isdigit() for _, marker, _ in parts) >= len(parts)
    nesting, lines, notes = Nesting(), [], []
    stack: list[tuple[tuple[int, ...], Place]] = []
    for number, (indent, marker, rest) in enumerate(parts):
        heading = marker.startswith("#")
        if not rest or (heading and style != "markdown") or (prose and not marker):
            notes.append(raw[number])
            continue
        if marker[:1].isdigit() and not numbered and not prose:  # "3.5 mm jack"
            marker, rest = "", marker + rest
        steps = _steps(marker)
        level = (marker.count("#"), 0, 0) if heading else (7, len(indent.expandtabs(4)), steps)
        closed = None
        while stack and stack[-1][0] >= level:
            closed = stack.pop()[0]
        if closed and closed[0] == level[0] == 7 and closed[1] != level[1] and stack:
            raise InputError(f"Line {number + 1} is indented unlike any level above it.")
        given = _ID.search(rest)
        label, proposed, synonyms = split_marks(rest[: given.start()] if given else rest)
        label = re.sub(rf"\\({_PUNCTUATION})", r"\1", label)
        above = stack[-1][1] if stack else None
        place = nesting.add(above, label.strip(), unquote(given[1]) if given else "")
        place.proposed |= proposed
        place.synonyms += synonyms
        stack.append((level, place))
        check_depth(len(stack))
        lines.append(Line(place, indent, marker, rest, notes))
        notes = []
    return nesting.taxonomy(), lines, notes


def _steps(marker: str) -> int:
    """How far a marker alone sets its line in: a bullet goes under the bare line before it."""
    if marker[:1].isdigit():
        return marker.strip(" \t.)").count(".")
    return sum(map(marker.count, _DEPTH_SIGNS)) or int(bool(marker))


def write(tree: Taxonomy, text: str, style: str) -> bytes:
    """An outline in the manner of the original `text`, with its comments where they were."""
    before, old_lines, last_notes = _parse(text, style)
    old: dict[tuple[str, str | None], Line] = {}
    for line in old_lines:
        key = (line.place.id, line.place.above.id if line.place.above else None)
        old.setdefault(key, line)
    notes: dict[str, list[str]] = {}
    for line in old_lines[1:]:
        notes.setdefault(line.place.id, []).extend(line.notes)
    # Each level keeps the indentation and marker that it first had.
    manners: dict[int, tuple[str, str]] = {}
    for line in old_lines:
        manners.setdefault(len(line.place.path()) - 1, (line.indent, line.marker))
    unit = next((line.indent for line in old_lines if line.indent), "  ")
    all_ids = not old_lines and not ids_are_implied(tree)
    shared = {visit.concept.id for visit in tree.walk() if visit.again}
    given = {line.place.id for line in old_lines if _ID.search(line.text)}
    lines = old_lines[0].notes if old_lines else []
    counters: list[int] = []
    for visit, _ in walk_paths(tree):
        concept, depth = visit.concept, visit.depth
        counters = [*counters[:depth], counters[depth] + 1 if depth < len(counters) else 1]
        if depth not in manners:
            indent, marker = manners.get(depth - 1, ("", "- " if style == "markdown" else ""))
            inner = depth and not marker.startswith("#")
            manners[depth] = (indent + unit * bool(inner), "- " if "#" in marker else marker)
        indent, marker = manners[depth]
        if marker[:1].isdigit():
            dotted = any(re.match(r"\d+\.\d", m) for _, m in manners.values())
            number = ".".join(map(str, counters if dotted else counters[-1:]))
            marker = re.sub(r"\d+(\.\d+)*", number, marker)
        with_id = all_ids or concept.id in shared or concept.id in given
        was = old.get((concept.id, visit.edge.parent if visit.edge else None))
        rest = _escaped(concept.label, style) + marks_of(concept) * (not visit.again)
        rest += f" {{#{as_token(concept.id)}}}" * with_id
        if was and reads_alike(before.concepts[concept.id], concept):
            rest = was.text if with_id == (concept.id in given) else rest
        lines += [*notes.pop(concept.id, []), indent + marker + rest]
    return join_lines(lines + last_notes, line_ending(text))


def _escaped(label: str, style: str) -> str:
    """Whatever would be read as a bullet, an id or, in Markdown, markup gets a backslash."""
    markup = (
        r"[\\`*_\[\]<>&~{]" if style == "markdown" else rf"\\(?={_PUNCTUATION})|\{{(?=#)|{OPENING}"
    )
    text = re.sub(markup, r"\\\g<0>", one_line(label))
    text = re.sub(r"^(?=[|`+]+\s*[-_|`+])", r"\\", text)  # not a drawing's fork
    if _parts(text + " x")[1]:
        text = re.sub(r"^(\d*)([-*+#.)])", r"\1\\\2", text)
    return text
