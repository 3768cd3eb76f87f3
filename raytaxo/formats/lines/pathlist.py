"""A path on each line, with or without an id, as in Google's `3237 - Animals > Live Animals`."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from raytaxo.errors import InputError
from raytaxo.formats.identifiers import as_token, mint_ids
from raytaxo.formats.lines import outline
from raytaxo.formats.marks import marks_of, split_marks
from raytaxo.formats.nesting import Nesting, Place, ids_are_implied, walk_paths
from raytaxo.formats.original import Changes
from raytaxo.formats.paths import SIGNS, join_path, separator_of, split_path
from raytaxo.formats.text import join_lines, line_ending, split_lines
from raytaxo.taxonomy import Taxonomy

# Word processors put in dashes and no-break spaces.
_DASH = r"[ \xa0][-–—][ \xa0]"
_WITH_ID = re.compile(rf"(\S+)([ \xa0]*(?:{_DASH}|\t|:[ \xa0]))\s*(.+)")
_WITH_NUMBER = re.compile(r"([A-Z]*\d(?:[\w.-]*\w)?)( ?[.,;)|] ?|[ \xa0]+)(.+)")


@dataclass
class Manner:
    """How a file spells a line: in `7 - /A/B`, " - " follows the id, and "/" joins and leads."""

    ids: re.Pattern[str] | None = None
    after_id: str = field(default=" - ", compare=False)
    joint: str = " > "
    lead: str = ""

    def split(self, line: str) -> tuple[str, list[str]]:
        match = self.ids.fullmatch(line) if self.ids else None
        path = (match[3] if match else line).removeprefix(self.lead)
        labels = split_path(path, separator_of(self.joint))
        while labels[1:] and not labels[-1]:  # as folders, and joined columns, are written
            labels.pop()
        return unquote(match[1]) if match else "", labels


def manner_of(lines: list[str]) -> Manner:
    lines = [split_marks(line.strip())[0] for line in lines]
    for pattern in _WITH_ID, _WITH_NUMBER:
        matches = [match for line in lines if (match := pattern.fullmatch(line))]
        if not lines or len(matches) < len(lines):
            continue
        paths = [match[3] for match in matches]
        joint = _joint_of(paths)
        # Beside ids, a sign joins only if the paths nest by it, or if several all have it.
        usual = joint != ">" and len(paths) > 2 and all(joint in path[1:-1] for path in paths)
        joint = joint if usual or _nest(paths, joint) else " > "
        manner = Manner(pattern, re.sub(" +", " ", matches[0][2]), joint, _lead_of(paths, joint))
        # "Men - Shoes" has no id if "Men - Shoes > Boots" follows, and "2020 Models" may have none.
        named = {(id, labels[-1]) for id, labels in map(manner.split, lines)}
        starts = [path.partition(joint)[0] for path in paths if joint in path]
        punctuated = manner.after_id.strip() and len(set(starts)) < len(starts)
        plausible = pattern is _WITH_ID or punctuated or _nest(paths, joint)
        if plausible and len(dict(named)) == len(named):
            return manner
    joint = _joint_of(lines)
    return Manner(joint=joint, lead=_lead_of(lines, joint, "- ", "* ", "• "))


def _joint_of(paths: list[str]) -> str:
    """Slashes and bars are common in labels, so they join only if most paths share a start."""
    paths = [path.replace("\xa0", " ") for path in paths]
    text, spaced = "\n".join(paths), sum(" > " in path for path in paths)
    for joint in (*(f" {sign} " for sign in SIGNS), *SIGNS):
        if joint not in text or sum(joint in path for path in paths) <= 2 * spaced:
            continue
        starts = Counter(path.partition(joint)[0] for path in paths)
        shared = sum(count for start, count in starts.items() if count > 1 or not start)
        everywhere = len(paths) > 2 and all(joint in path for path in paths)
        if joint.strip() not in "/|\\" or 2 * shared > len(paths) or everywhere:
            return joint
    return " > "


def _lead_of(paths: list[str], joint: str, *bullets: str) -> str:
    leads = (*bullets, *([joint] if joint in "/\\" else []))
    return next((x for x in leads if paths and all(path.startswith(x) for path in paths)), "")


def _nest(paths: list[str], joint: str) -> bool:
    return not {path.rpartition(joint)[0] for path in paths}.isdisjoint(paths)


def read(text: str) -> Taxonomy:
    tree, _, manner = _parse(text)
    tree.reading.how = f"paths joined by {manner.joint.strip()}" + ", with ids" * bool(manner.ids)
    return tree


def _parse(text: str) -> tuple[Taxonomy, dict[int, Place], Manner]:
    """The taxonomy, the place that each line stands for, and the manner of the lines."""
    lines = {n: line.strip() for n, line in enumerate(split_lines(text))}
    lines = {n: line for n, line in lines.items() if line and line[0] != "#"}
    manner = manner_of(list(lines.values()))
    if not manner.ids:
        _refuse_some_ids(lines)
    nesting, places = Nesting(), {}
    for number, line in lines.items():
        line, proposed, synonyms = split_marks(line)
        id, labels = manner.split(line)
        if not all(labels):
            sign = manner.joint.strip()
            raise InputError(f'Line {number + 1} has a "{sign}" with no label beside it.')
        place = places[number] = nesting.add_path(labels, id)
        place.proposed |= proposed
        place.synonyms += synonyms
    return nesting.taxonomy(), places, manner


def _refuse_some_ids(lines: dict[int, str]) -> None:
    numbered = {n: match for n, line in lines.items() if (match := re.match(rf"\d+{_DASH}", line))}
    if 2 * len({match[0] for match in numbered.values()}) > len(lines) + 1:
        odd = next((n for n in lines if n not in numbered), None)
        if odd is None:
            raise InputError("Two lines give the same id to different labels.")
        raise InputError(
            f"Line {odd + 1} has no id, though most lines do. Give it one, or start it with #."
        )


def write(tree: Taxonomy, text: str) -> bytes:
    """The lines of the original `text` that still hold, and new ones below their parents."""
    before, places, manner = _parse(text)
    with_ids = bool(manner.ids)
    several_parents = len(tree.edges) > len(tree) - len(tree.roots)
    keep_style = bool(text) and (with_ids or not several_parents)
    if not keep_style:
        bare = [join_path(path) for _, path in walk_paths(tree)]
        manner = Manner()
        misread = manner_of(bare) != manner or any(map(_WITH_ID.match, bare))
        misread |= not tree.edges and any(outline.bare(line) != line for line in bare)
        with_ids = misread or not ids_are_implied(tree)
    ids = mint_ids(before, Changes.between(before, tree).added) if with_ids else {}
    old_lines = split_lines(text.rstrip("\r\n")) if text else []
    old = {(place.id, *place.path()): number for number, place in places.items()}
    # Under a further parent, the original may spell out a concept's descendants again.
    links = {(visit.concept.id, visit.edge and visit.edge.parent) for visit in tree.walk()}
    kept = {
        number
        for number, place in places.items()
        if keep_style
        and _holds(place, tree, links)
        and marks_of(before.concepts[place.id]) == marks_of(tree.concepts[place.id])
    }
    kept_links = {(places[n].id, above.id) for n in kept if (above := places[n].above)}
    implied = before.concepts.keys() - {place.id for place in places.values()}
    parents = {edge.parent for edge in tree.edges}
    inserts: dict[int, list[str]] = {}
    after = min(places, default=len(old_lines)) - 1
    for visit, path in walk_paths(tree):
        concept, marks = visit.concept.id, marks_of(visit.concept) * (not visit.again)
        if (number := old.get((concept, *path))) in kept:
            after = number
        elif visit.edge and (concept, visit.edge.parent) in kept_links:
            continue
        elif marks or not (keep_style and concept in implied and concept in parents):
            id = as_token(ids.get(concept, concept)) + manner.after_id if with_ids else ""
            line = id + manner.lead + join_path(path, manner.joint) + marks
            inserts.setdefault(after, []).append(line)
    lines = inserts.get(-1, [])
    for number, line in enumerate(old_lines):
        lines += [line] * (number in kept or number not in places) + inserts.get(number, [])
    entries = [line for line in lines if line.strip() and line.strip()[0] != "#"]
    # After edits, too few lines may be left to show the file's manner.
    if keep_style and (manner_of(entries) != manner or (manner.lead and not tree.edges)):
        notes = [line for number, line in enumerate(old_lines) if number not in places]
        lines = notes + split_lines(write(tree, "").decode())[:-1]
    return join_lines(lines, line_ending(text))


def _holds(place: Place | None, tree: Taxonomy, links: set[tuple[str, Any]]) -> bool:
    """Whether every step of an original line is still in the tree."""
    while place:
        link = (place.id, place.above and place.above.id)
        if link not in links or tree.concepts[place.id].label != place.label:
            return False
        place = place.above
    return True
