"""Trees drawn with lines, as raytaxo, `tree`, npm, Rich and BERTopic print them."""

import re

from raytaxo.errors import InputError
from raytaxo.formats.marks import marks_of, reads_alike, split_marks
from raytaxo.formats.nesting import Nesting, Place
from raytaxo.formats.terminal import OBJECTION, SEEN, guides
from raytaxo.formats.text import join_lines, line_ending, one_line, split_lines
from raytaxo.taxonomy import Edge, Taxonomy

_BARS = r"[\s│┃║|]*"
_BRANCH = re.compile(
    rf"(?P<bars>{_BARS}?)(?:\[(?P<level>\d+)\] )?"
    r"(?:[├└┣┗╠╚╟╙╰][─━═┬╼>-]*(?:■─+)?|[|`+\\](?:-{2,}|[-_](?=\s)|_{2,}))\s*(?P<rest>\S.*)"
)
_FIGURE = re.compile(r"\s\s(\d{1,3})%(?: \?.*)?$| ── Topic: -?\d+$")
# A Markdown fence, the lines' own gaps, and what raytaxo and `tree` print around a tree.
_NO_CONCEPT = re.compile(
    rf"{_BARS}(?:\.|```.*|{OBJECTION}.*|\? [\d,]+ of .* certain\."
    r"|\d+ director\w+(?:, \d+ files?)?)?"
)


def is_drawing(lines: list[str]) -> bool:
    """A backslash alone shows nothing, since an outline escapes its labels' dashes with one."""
    forks = (match for line in lines if (match := _BRANCH.match(line)))
    return any(re.search(r"\w", m["rest"]) and m.string[m.end("bars")] != "\\" for m in forks)


def read(text: str) -> Taxonomy:
    return _parse(text)[0]


def _parse(text: str) -> tuple[Taxonomy, dict[Place, str]]:
    """The taxonomy, and the text that follows each place's fork."""
    nesting, texts, links = Nesting(), {}, []
    latest: dict[str, Place] = {}
    stack: list[tuple[tuple[int, int], Place]] = []
    for number, line in enumerate(split_lines(text), 1):
        if _NO_CONCEPT.fullmatch(line := line.rstrip()) or line.startswith("# "):
            continue
        branch = _BRANCH.match(line)
        if not branch and re.match(r"\s*[│┃║|]", line):
            raise InputError(f"Line {number} is inside the tree, but no branch leads to it.")
        rest = branch["rest"] if branch else line.strip()
        level = (
            (len(branch["bars"].expandtabs(4)), int(branch["level"] or 0)) if branch else (-1, 0)
        )
        while stack and stack[-1][0] >= level:
            stack.pop()
        above = stack[-1][1] if stack else None
        figure = _FIGURE.search(rest)
        label = (rest[: figure.start()] if figure else rest).rstrip()
        if label.endswith(SEEN) and label.removesuffix(SEEN) in latest:
            place = latest[label.removesuffix(SEEN)]
        else:
            label, proposed, synonyms = split_marks(label)
            place = latest[label] = nesting.add(above, label)
            place.proposed, place.synonyms, texts[place] = proposed, synonyms, rest
        if above:
            links.append((place, above, int(figure[1]) / 100 if figure and figure[1] else None))
        stack.append((level, place))
    concepts = nesting.taxonomy().concepts.values()
    return Taxonomy(concepts, (Edge(c.id, p.id, sure) for c, p, sure in links)), texts


def write(tree: Taxonomy, text: str) -> bytes:
    """The tree drawn again. A line that still holds keeps its text."""
    before, texts = _parse(text)
    old = {
        (place.id, place.above.id if place.above else None): rest for place, rest in texts.items()
    }
    lines = [line for line in split_lines(text) if line.startswith("# ")]
    for visit, guide, _ in guides(tree, text.isascii()):
        concept = visit.concept
        was = old.get((concept.id, visit.edge.parent if visit.edge else None))
        if visit.again:
            lines.append(guide + one_line(concept.label) + SEEN)
        elif was and reads_alike(before.concepts[concept.id], concept):
            lines.append(guide + was)
        else:
            lines.append(guide + one_line(concept.label) + marks_of(concept))
    return join_lines(lines, line_ending(text))
