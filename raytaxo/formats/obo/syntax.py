"""Stanzas, tags and escapes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from raytaxo.formats.text import split_lines

# For new terms. The next number under the file's own prefix may be taken in a fuller release.
PREFIX = "RAYTAXO"
# OBO has no languages, so other labels and definitions are properties with a qualifier.
TRANSLATED = {f"{PREFIX}:label": "label", f"{PREFIX}:definition": "definition"}
PROPOSED = f'property_value: {PREFIX}:proposed "true" xsd:boolean'
# The order that the format prescribes, which editors restore and so diffs would show.
_ORDER = re.findall(
    r"\w+",
    """id is_anonymous name namespace alt_id def comment subset synonym xref builtin property_value
    is_a intersection_of union_of equivalent_to disjoint_from relationship created_by creation_date
    is_obsolete replaced_by consider""",
)

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
_PLAIN = re.compile(r"(?:[^\\!{]|\\.|\{(?![\w:.-]+\s*=)|(?<=\S)!)*")
_QUALIFIER = re.compile(r'\\.|([\w:.-]+)\s*=\s*"((?:[^"\\]|\\.)*)"|"(?:[^"\\]|\\.)*"')


@dataclass
class Stanza:
    """The file's header, or a stanza, line for line."""

    lines: list[str] = field(default_factory=list)

    @property
    def is_term(self) -> bool:
        return bool(self.lines) and self.lines[0].strip() == "[Term]"

    @property
    def obo_id(self) -> str:
        return plain(next(self.values("id"), ""))

    @property
    def id(self) -> str:
        """The concept's own id, which the stanza records when it is not valid in OBO."""
        own = (v for v in self.values("property_value") if v.startswith(f"{PREFIX}:id "))
        return next(map(quoted, own), self.obo_id)

    def values(self, tag: str) -> Iterator[str]:
        return (value for name, value in map(split_tag, self.lines) if name == tag)

    def add(self, lines: list[str]) -> None:
        for line in lines:
            earlier = _ORDER[: _ORDER.index(tag := split_tag(line)[0])]
            tags = [split_tag(each)[0] for each in self.lines]
            same = [n for n, each in enumerate(tags, 1) if each == tag]
            place = max(same or [n for n, each in enumerate(tags, 1) if each in earlier])
            self.lines.insert(place, line)

    def drop(self, unwanted: Callable[[str], bool]) -> None:
        self.lines = [line for line in self.lines if not unwanted(line)]


def split_stanzas(text: str) -> list[Stanza]:
    stanzas = [Stanza()]
    for line in split_lines(text):
        if re.fullmatch(r"\s*\[\w+\]\s*", line):
            stanzas.append(Stanza())
        stanzas[-1].lines.append(line)
    return stanzas


def split_tag(line: str) -> tuple[str, str]:
    name, _, value = line.partition(":")
    return name.strip(), value.strip()


def plain(value: str) -> str:
    """An unquoted value, without its qualifiers and its comment."""
    match = _PLAIN.match(value)
    return _unescape(match[0].strip()) if match else ""


def parent_in(line: str) -> str | None:
    """What an is_a line names, or the genus of a logical definition."""
    tag, value = split_tag(line)
    genus = tag == "intersection_of" and len(plain(value).split()) == 1
    return plain(value) if genus or tag == "is_a" else None


def with_value(line: str, new: str) -> str:
    """`line` with another value, and the same references, qualifiers and comment."""
    tag, value = split_tag(line)
    match = (_QUOTED.search if new.startswith('"') else _PLAIN.match)(value)
    if not match:
        return f"{tag}: {new}"
    return f"{tag}: {value[: match.start()]}{new}{value[match.start() + len(match[0].rstrip()) :]}"


def quoted(value: str) -> str:
    match = _QUOTED.search(value)
    return _unescape(match[1]) if match else plain(value)


def qualifier(value: str, name: str) -> str | None:
    """What `name` is set to in a value's trailing {name="..."}."""
    if name not in value:
        return None
    return next((_unescape(m[2]) for m in _QUALIFIER.finditer(value) if m[1] == name), None)


def escape(text: str, special: str = r'[\\!{}"]') -> str:
    return re.sub(r"\r\n|\r|\n", r"\\n", re.sub(special, r"\\\g<0>", text)).replace("\t", r"\t")


def quote(text: str) -> str:
    return '"' + escape(text, r'[\\"]') + '"'


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda m: {"n": "\n", "t": "\t", "W": " "}.get(m[1], m[1]), text)
