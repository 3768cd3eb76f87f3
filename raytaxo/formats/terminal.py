"""Draws a taxonomy in the terminal."""

import re
import sys
from collections.abc import Iterator
from typing import TextIO

from rich.cells import cell_len
from rich.color import ColorSystem
from rich.console import Console
from rich.style import Style

from raytaxo.formats.marks import marks_of
from raytaxo.taxonomy import DOUBTFUL_BELOW, Edge, Taxonomy, Visit

# Control codes, line breaks, and the marks that reorder what follows them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
SEEN = " (see above)"
OBJECTION = "! but the text says: "
_MAX_INDENT = 30
_MAX_COLUMN = 60


def draw(tree: Taxonomy, file: TextIO | None = None) -> None:
    """Print the tree, with the confidence of each link and top term, and "?" where it is low."""
    file = file or sys.stdout
    console = Console(file=file)
    coloured = console.is_terminal and console.color_system and not console.legacy_windows

    def paint(text: str, style: str) -> str:
        if not coloured or console.no_color:
            return text
        return Style.parse(style).render(text, color_system=ColorSystem.STANDARD)

    rows = [
        (visit, guide, under, printable(visit.concept.label), _remarks(visit))
        for visit, guide, under in guides(tree, console.options.ascii_only)
    ]
    widths = [len(guide) + cell_len(label + remarks) for _, guide, _, label, remarks in rows]
    column = max((width for width in widths if width <= _MAX_COLUMN), default=0)
    parents = {edge.parent for edge in tree.edges}
    lines, doubts = [], {"links": 0, "top terms": 0}
    for (visit, guide, under, label, remarks), width in zip(rows, widths, strict=True):
        edge, metadata = visit.edge, visit.concept.metadata
        style = "dim" if visit.again else "bold" if visit.concept.id in parents else "none"
        line = paint(guide, "dim") + paint(label, style)
        line += paint(remarks, "cyan" if metadata.get("proposed") else "dim")
        confidence = edge.confidence if edge else metadata.get("top_confidence")
        if isinstance(confidence, int | float):
            line += " " * max(column - width + 2, 2)
            if confidence < DOUBTFUL_BELOW:
                doubts["links" if edge else "top terms"] += 1
                line += paint(f"{confidence:4.0%} ?", "yellow")
                line += paint(_runner_up(tree, edge) if edge else "", "dim")
            else:
                line += paint(f"{confidence:4.0%}", "green" if confidence >= 0.8 else "none")
        lines.append(line)
        if edge and (objection := _objection(edge)):
            lines.append(paint(under, "dim") + paint(objection, "yellow"))
    if any(doubts.values()) and console.is_terminal:
        totals = {"links": len(tree.edges), "top terms": len(tree.roots)}
        shares = (f"{n:,} of {totals[kind]:,} {kind}" for kind, n in doubts.items() if n)
        note = f"? {' and '.join(shares)} are under {DOUBTFUL_BELOW:.0%} certain."
        lines += ["", paint(note, "dim")]
    text = "".join(line + "\n" for line in lines)
    file.write(text.encode(console.encoding, "backslashreplace").decode(console.encoding))
    file.flush()


def guides(tree: Taxonomy, ascii_only: bool) -> Iterator[tuple[Visit, str, str]]:
    """Each visit, with the lines that lead to it and those that pass below it."""
    bar, fork, end = ("|   ", "|-- ", "`-- ") if ascii_only else ("│   ", "├── ", "└── ")
    trail: list[str] = []
    for visit in tree.walk():
        if not visit.depth:
            yield visit, "", ""
            continue
        trail[visit.depth - 1 :] = ["    " if visit.last else bar]
        start = "".join(trail[: min(visit.depth - 1, _MAX_INDENT)])
        level = f"[{visit.depth}] " if visit.depth > _MAX_INDENT else ""
        yield visit, start + level + (end if visit.last else fork), start + trail[-1]


def _remarks(visit: Visit) -> str:
    return SEEN if visit.again else printable(marks_of(visit.concept))


def _objection(edge: Edge) -> str:
    """The first sentence of the corpus that has the link the other way round."""
    match edge.metadata.get("contradicts"):
        case [{"sentence": str(sentence)} as said, *_]:
            source = f" ({said['document']})" if said.get("document") else ""
            return printable(f'{OBJECTION}"{" ".join(sentence.split())}"{source}')
    return ""


def _runner_up(tree: Taxonomy, edge: Edge) -> str:
    for other in edge.alternatives:
        if other.parent != edge.parent and other.parent in tree.concepts:
            label = printable(tree.concepts[other.parent].label)
            return f"  or under {label} ({other.confidence:.0%})"
    return ""


def printable(label: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], label)
