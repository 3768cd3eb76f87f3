"""Draws a taxonomy in the terminal."""

import re
import sys
from collections.abc import Iterator
from typing import TextIO

from rich.cells import cell_len
from rich.color import ColorSystem
from rich.console import Console
from rich.style import Style

from raytaxo.taxonomy import DOUBTFUL_BELOW, Edge, Taxonomy, Visit

# Control codes, line breaks, and the marks that reorder what follows them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_MAX_INDENT = 30
_MAX_COLUMN = 60


def draw(tree: Taxonomy, file: TextIO | None = None) -> None:
    """Print the tree, with each edge's confidence and a "?" beside the doubtful ones."""
    file = file or sys.stdout
    console = Console(file=file)
    coloured = console.is_terminal and console.color_system and not console.legacy_windows

    def paint(text: str, style: str) -> str:
        if not coloured or console.no_color:
            return text
        return Style.parse(style).render(text, color_system=ColorSystem.STANDARD)

    rows = [
        (visit, guide, printable(visit.concept.label) + " (see above)" * visit.again)
        for visit, guide in _guides(tree, console.options.ascii_only)
    ]
    widths = [len(guide) + cell_len(label) for _, guide, label in rows]
    column = max((width for width in widths if width <= _MAX_COLUMN), default=0)
    parents = {edge.parent for edge in tree.edges}
    lines, doubts = [], 0
    for (visit, guide, label), width in zip(rows, widths, strict=True):
        style = "dim" if visit.again else "bold" if visit.concept.id in parents else "none"
        line = paint(guide, "dim") + paint(label, style)
        if visit.edge and (confidence := visit.edge.confidence) is not None:
            line += " " * max(column - width + 2, 2)
            if confidence < DOUBTFUL_BELOW:
                doubts += 1
                line += paint(f"{confidence:4.0%} ?", "yellow")
                line += paint(_runner_up(tree, visit.edge), "dim")
            else:
                line += paint(f"{confidence:4.0%}", "green" if confidence >= 0.8 else "none")
        lines.append(line)
    if doubts and console.is_terminal:
        note = f"? {doubts:,} of {len(tree.edges):,} links are under {DOUBTFUL_BELOW:.0%} certain."
        lines += ["", paint(note, "dim")]
    text = "".join(line + "\n" for line in lines)
    file.write(text.encode(console.encoding, "backslashreplace").decode(console.encoding))
    file.flush()


def _guides(tree: Taxonomy, ascii_only: bool) -> Iterator[tuple[Visit, str]]:
    bar, fork, end = ("|   ", "|-- ", "`-- ") if ascii_only else ("│   ", "├── ", "└── ")
    trail: list[str] = []
    for visit in tree.walk():
        if not visit.depth:
            yield visit, ""
            continue
        del trail[visit.depth - 1 :]
        level = f"[{visit.depth}] " if visit.depth > _MAX_INDENT else ""
        yield visit, "".join(trail[:_MAX_INDENT]) + level + (end if visit.last else fork)
        trail.append("    " if visit.last else bar)


def _runner_up(tree: Taxonomy, edge: Edge) -> str:
    for other in edge.alternatives:
        if other.parent != edge.parent and other.parent in tree.concepts:
            label = printable(tree.concepts[other.parent].label)
            return f"  or under {label} ({other.confidence:.0%})"
    return ""


def printable(label: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], label)
