"""A path on each line, with or without an id, as in Google's `3237 - Animals > Live Animals`."""

import re
from typing import Any
from urllib.parse import unquote

from raytaxo.errors import InputError
from raytaxo.formats.identifiers import as_token, mint_ids
from raytaxo.formats.nesting import Nesting, Place, ids_are_implied, walk_paths
from raytaxo.formats.original import Changes
from raytaxo.formats.text import join_lines, line_ending, one_line, split_lines
from raytaxo.taxonomy import Taxonomy

SPACED = r"(?<=\s)>(?=\s|$)"  # where ">" has spaces around it, one with none is a label's
# Word processors put in dashes and no-break spaces.
_DASH = r"[ \xa0][-–—][ \xa0]"
_WITH_ID = re.compile(rf"(\S+)(?:{_DASH}|\t)(.+)")
has_spaced_joint = re.compile(r"[ \xa0]>[ \xa0]").search


def split_path(path: str, separator: str) -> list[str]:
    labels = re.split(rf"(?<!\\){separator}", path)
    return [re.sub(r"\\([>#\\])", r"\1", label.strip()) for label in labels]


def join_path(labels: list[str], joint: str = " > ") -> str:
    special = (">" if joint == ">" else r"(?<!\S)>(?!\S)") + r"|^#|\\(?=[>#\\]|$)"
    return joint.join(re.sub(special, r"\\\g<0>", one_line(label)) for label in labels)


def has_ids(lines: list[str]) -> bool:
    """Whether lines start with ids: "Men - Shoes" does not when "Men - Shoes > Boots" follows."""
    labels: dict[str, str] = {}
    for line in lines:
        match = _WITH_ID.fullmatch(line.strip())
        if not match:
            return False
        label = match[2].rpartition(">")[2].strip()
        if labels.setdefault(match[1], label) != label:
            return False
    return bool(lines)


def read(text: str) -> Taxonomy:
    return _parse(text)[0]


def _parse(text: str) -> tuple[Taxonomy, dict[int, Place], bool]:
    """The taxonomy, the place that each line stands for, and whether lines have ids."""
    lines = {n: line.strip() for n, line in enumerate(split_lines(text))}
    lines = {n: line for n, line in lines.items() if line and line[0] != "#"}
    with_ids = has_ids(list(lines.values()))
    if not with_ids:
        _refuse_some_ids(lines)
    separator = SPACED if with_ids or any(map(has_spaced_joint, lines.values())) else ">"
    nesting, places = Nesting(), {}
    for number, line in lines.items():
        match = _WITH_ID.fullmatch(line) if with_ids else None
        labels = split_path(match[2] if match else line, separator)
        if not all(labels):
            raise InputError(f'Line {number + 1} has a ">" with no label beside it.')
        places[number] = nesting.add_path(labels, unquote(match[1]) if match else "")
    return nesting.taxonomy(), places, with_ids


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
    before, places, with_ids = _parse(text)
    several_parents = len(tree.edges) > len(tree) - len(tree.roots)
    keep_style = bool(text) and (with_ids or not several_parents)
    if not keep_style:
        bare = [join_path(path) for _, path in walk_paths(tree)]
        plain = any(map(has_spaced_joint, bare)) or not any(">" in line for line in bare)
        with_ids = not ids_are_implied(tree) or not plain or any(map(_WITH_ID.match, bare))
    ids = mint_ids(before, Changes.between(before, tree).added) if with_ids else {}
    old_lines = split_lines(text.rstrip("\r\n")) if text else []
    old = {(place.id, *place.path()): number for number, place in places.items()}
    # Under a further parent, the original may spell out a concept's descendants again.
    links = {(visit.concept.id, visit.edge and visit.edge.parent) for visit in tree.walk()}
    kept = {n for n, place in places.items() if keep_style and _holds(place, tree, links)}
    kept_links = {(places[n].id, above.id) for n in kept if (above := places[n].above)}
    implied = before.concepts.keys() - {place.id for place in places.values()}
    parents = {edge.parent for edge in tree.edges}
    tight = any(place.above for place in places.values()) and not has_spaced_joint(text)
    joint = ">" if tight and keep_style else " > "
    inserts: dict[int, list[str]] = {}
    after = min(places, default=len(old_lines)) - 1
    for visit, path in walk_paths(tree):
        concept = visit.concept.id
        if (number := old.get((concept, *path))) in kept:
            after = number
        elif visit.edge and (concept, visit.edge.parent) in kept_links:
            continue
        elif not (keep_style and concept in implied and concept in parents):
            prefix = f"{as_token(ids.get(concept, concept))} - " if with_ids else ""
            inserts.setdefault(after, []).append(prefix + join_path(path, joint))
    lines = inserts.get(-1, [])
    for number, line in enumerate(old_lines):
        lines += [line] * (number in kept or number not in places) + inserts.get(number, [])
    return join_lines(lines, line_ending(text))


def _holds(place: Place | None, tree: Taxonomy, links: set[tuple[str, Any]]) -> bool:
    """Whether every step of an original line is still in the tree."""
    while place:
        link = (place.id, place.above and place.above.id)
        if link not in links or tree.concepts[place.id].label != place.label:
            return False
        place = place.above
    return True
