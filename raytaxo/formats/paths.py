"""A path such as `A > B > C`, on a line or in a cell."""

import re

from raytaxo.formats.marks import OPENING
from raytaxo.formats.text import one_line

# In the order in which they are tried, so "->" comes before ">".
SIGNS = ("->", "=>", ">>", ">", "→", "»", "›", "＞", "::", "|", "/", "\\")
_SIGNS = "|".join(map(re.escape, SIGNS))


def separator_of(joint: str) -> str:
    """The pattern that splits at `joint`. Where it has spaces, its bare sign is a label's."""
    sign = re.escape(joint.strip())
    return sign if joint == joint.strip() else rf"(?<=\s){sign}(?=\s|$)"


def split_path(path: str, separator: str) -> list[str]:
    if separator == separator_of("\\"):
        return [label.strip() for label in path.split("\\")]
    labels = re.split(rf"(?<!\\){separator}", path)
    return [re.sub(rf"\\([>#\\{{]|{_SIGNS})", r"\1", text.strip()) for text in labels]


def join_path(labels: list[str], joint: str = " > ") -> str:
    if joint == "\\":
        return joint.join(map(one_line, labels))
    sign = re.escape(joint.strip())
    special = sign if joint == joint.strip() else rf"(?<!\S){sign}(?!\S)"
    special += rf"|^#|{OPENING}|\\(?=[>#\\{{]|{_SIGNS}|$)"
    return joint.join(re.sub(special, r"\\\g<0>", one_line(label)) for label in labels)
