"""A Mermaid flowchart. Doubtful edges are dotted, and proposed concepts have a dashed border."""

import re

from raytaxo.formats.text import join_lines, one_line
from raytaxo.taxonomy import DOUBTFUL_BELOW, Concept, Taxonomy


def write(tree: Taxonomy, format: str) -> bytes:
    nodes = {concept: f"n{number}" for number, concept in enumerate(tree.concepts)}
    lines = ["flowchart LR"]
    lines += [f'    {nodes[c.id]}["{_caption(c)}"]' for c in tree.concepts.values()]
    if proposed := [nodes[c.id] for c in tree.concepts.values() if c.metadata.get("proposed")]:
        lines.append("    classDef proposed stroke-dasharray: 5 5")
        lines.append(f"    class {','.join(proposed)} proposed")
    for edge in tree.edges:
        arrow = "-->"
        if edge.confidence is not None:
            arrow = "-.->" if edge.confidence < DOUBTFUL_BELOW else arrow
            arrow += f'|"{edge.confidence:.0%}"|'
        lines.append(f"    {nodes[edge.parent]} {arrow} {nodes[edge.child]}")
    return join_lines(lines)


def _caption(concept: Concept) -> str:
    rows = [concept.label]
    rows += ["proposed"] if concept.metadata.get("proposed") else []
    rows += ["also " + ", ".join(concept.synonyms)] if concept.synonyms else []
    return "<br>".join(map(_as_text, rows))


def _as_text(label: str) -> str:
    """Mermaid reads HTML, Markdown and icons even inside quotes, but not in character codes."""
    markup = r"[^\w ,.'/-]|_|^-|(?<=^\d)\."
    return re.sub(markup, lambda match: f"#{ord(match[0])};", one_line(label)) or " "
