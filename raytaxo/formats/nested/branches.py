"""Concepts inside their parents: `{"name": "tool", "children": [...]}`, or `{"tool": ["saw"]}`."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from raytaxo.errors import InputError
from raytaxo.formats.nested import keys
from raytaxo.formats.nesting import Nesting, Place, check_depth

_NUMBER_OR_FLAG = re.compile(r"(?i)[-+\d.,e]*\d|true|false|")


@dataclass
class Branch:
    """A concept where the file has it: under a `key`, as a `record` of fields, or as both.

    `below` is what holds its children. A bare string in a list is a key with nothing below it.
    """

    place: Place
    key: Any
    record: dict[str, Any] | None
    label_key: str | None
    children_key: str | None
    below: Any


class Branches:
    """A document, read. Where `glosses` is true, the text under a key is its definition."""

    def __init__(self, body: Any) -> None:
        self.body = body
        self._namings: set[str] = set()
        texts = [text for text in self._leaf_texts(body) if not _NUMBER_OR_FLAG.fullmatch(text)]
        self.glosses = 2 * sum(map(is_sentence, texts)) > len(texts)
        self.all: list[Branch] = []
        self.is_mixed = False  # whether a record names a parent other than the one it lies in
        self._by_id: dict[str, Place] = {}
        self._nesting = Nesting()
        self._read(body, None, 1, settled=False)
        self.tree = self._nesting.taxonomy()
        used = {
            "names": dict.fromkeys(b.label_key for b in self.all if b.label_key),
            "children": dict.fromkeys(b.children_key for b in self.all if b.children_key),
        }
        found = (f"{role} from {' and '.join(map(repr, by))}" for role, by in used.items() if by)
        self.tree.reading.how = ", ".join(found) or "each key above what it holds"

    def _read(self, container: Any, above: Place | None, depth: int, settled: bool) -> None:
        for key, value in self._members(container):
            check_depth(depth)
            record = value if key is None or keys.is_record(value) else None
            fields = record or {}
            naming = keys.label_key(fields) or (_any_text_key(fields) if key is None else None)
            holding = keys.children_key(fields, settled)
            label = keys.text_of(fields[naming] if naming else key)
            if not label:
                where = f"under {above.label!r}" if above else "at the top"
                raise InputError(f'An entry {where} has no name. Give it a "name" or a "label".')
            id = keys.text_of(_field(fields, "id")) or (keys.text_of(key) if naming else "")
            named = self._by_id.get(keys.text_of(_field(fields, "parent_id")), above)
            self.is_mixed |= named is not above
            place = self._nesting.add(named, label, id)
            self._by_id |= {id: place} if id else {}
            place.definition = keys.text_of(_field(fields, "definition")) or place.definition
            place.synonyms = place.synonyms or _texts(_field(fields, "synonyms"))
            place.proposed |= _field(fields, "proposed") in (True, "true")
            below = fields.get(holding) if record else value
            self.all.append(Branch(place, key, record, naming, holding, below))
            if keys.is_scalar(below) and _NUMBER_OR_FLAG.fullmatch(str(below)):
                continue  # a count
            if isinstance(below, str) and self.glosses and not record:
                place.definition = below.strip()
            else:
                usual = holding is not None and keys.meaning(holding) == "children"
                self._read(below, place, depth + 1, settled or usual)

    def _members(self, container: Any) -> Iterator[tuple[Any, Any]]:
        """Each concept as its key and what is under that, or as None and its record."""
        items = container if isinstance(container, list) else [container]
        # A leaf such as {"genre": "jazz"} is known for a record by the key that names the others.
        unusual = [item for item in items if isinstance(item, dict) and not keys.label_key(item)]
        uses = Counter(map(_any_text_key, unusual))
        self._namings.update(
            key
            for item in unusual
            if (key := _any_text_key(item)) and (uses[key] > 1 or keys.is_record(item))
        )
        for item in items:
            if isinstance(item, list):
                raise InputError('A list is directly inside a list. Write {"tool": ["saw"]}.')
            if isinstance(item, dict) and "nodes" in item and item.keys() & {"edges", "links"}:
                raise InputError('Links need the keys "child" and "parent", in "edges" at the top.')
            if not isinstance(item, dict):
                yield from [(item, None)] * (item not in (None, ""))
            elif (
                keys.is_record(item)
                or keys.is_scalar(_field(item, "id"))
                or not self._namings.isdisjoint(item)
            ):
                yield None, item
            else:
                yield from item.items()

    def _leaf_texts(self, container: Any) -> Iterator[str]:
        for key, value in self._members(container):
            if isinstance(value, str):
                yield value
            elif key is not None:
                below = _field(value, "children") if keys.is_record(value) else value
                yield from self._leaf_texts(below)


def is_sentence(text: str) -> bool:
    return len(text.split()) > 3 or text.endswith((".", "。"))


def _field(record: dict[str, Any], role: str) -> Any:
    key = keys.key_for(record, role)
    return None if key is None else record[key]


def _any_text_key(record: dict[str, Any]) -> str | None:
    """What names a record that has no usual key for that, such as "genre"; or else its id."""
    unknown = (k for k, v in record.items() if isinstance(v, str) and not keys.meaning(k))
    return next(unknown, None) or keys.key_for(record, "id")


def _texts(value: Any) -> list[str]:
    items = value if isinstance(value, list) else re.split(r"[|;]", keys.text_of(value))
    return [text for item in items if (text := keys.text_of(item))]
