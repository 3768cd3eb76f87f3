"""Records that refer to each other. They are the rows of a table, and are read as one."""

import csv
import io
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from raytaxo.errors import InputError
from raytaxo.formats import original
from raytaxo.formats.catalog import FORMATS
from raytaxo.formats.nested import keys
from raytaxo.formats.nested.branches import is_sentence
from raytaxo.taxonomy import Taxonomy

type Records = list[dict[str, Any]]


@dataclass
class Rows:
    """`pack` puts records back in the shape that they came in."""

    records: Records
    pack: Callable[[Records], Any]

    def read(self) -> Taxonomy:
        headings = list(dict.fromkeys(key for record in self.records for key in record))
        file = io.StringIO()
        rows = ([_cell(record.get(key)) for key in headings] for record in self.records)
        csv.writer(file).writerows([headings, *rows])
        [tree] = FORMATS["csv"].code.read(file.getvalue().encode(), "csv")
        by_letter = dict(zip(ascii_uppercase, map(repr, headings), strict=False))
        tree.reading.how = re.sub(r"\b[A-Z]\b", lambda m: by_letter.get(m[0], ""), tree.reading.how)
        return tree

    def changed_to(self, tree: Taxonomy) -> Any:
        metadata = {**tree.metadata, original.KEY: self.read().metadata[original.KEY]}
        table = FORMATS["csv"].code.write(
            Taxonomy(tree.concepts.values(), tree.edges, metadata), "csv"
        )
        headings, *rows = csv.reader(io.StringIO(table.decode("utf-8-sig"), newline=""))
        unchanged = {tuple(_cell(r.get(key)) for key in headings): r for r in self.records}
        columns = {
            key: {_cell(r[key]): r[key] for r in self.records if key in r} for key in headings
        }
        numbers = {k for k, column in columns.items() if any(map(_has_number, column.values()))}
        lists = {k for k, column in columns.items() if list in map(type, column.values())}

        def value(key: str, cell: str) -> Any:
            if cell in columns[key]:
                return columns[key][cell]
            parts = [part.strip() for part in cell.split("|")] if key in lists else [cell]
            typed = [int(p) if key in numbers and p.isdecimal() else p for p in parts]
            return typed if key in lists else typed[0]

        def record(row: list[str]) -> dict[str, Any]:
            cells = zip(headings, row, strict=False)
            return {key: value(key, cell) for key, cell in cells if cell or "" in columns[key]}

        return self.pack([unchanged.get(tuple(row)) or record(row) for row in rows])


def as_rows(body: Any) -> Rows | None:
    """The rows of `body`, if its concepts refer to each other and do not lie inside each other."""
    if not body or not isinstance(body, list | dict):
        return None
    values = list(body.values()) if isinstance(body, dict) else body
    if all(isinstance(value, dict) for value in values):
        if isinstance(body, list):
            return Rows(body, list) if _refer(body) else None
        keyed = [{"key": key, **record} for key, record in body.items()]
        if any(keys.key_for(record, "parent", "parent_id") for record in values) and _refer(keyed):
            return Rows(keyed, lambda rows: {row.pop("key"): row for row in map(dict, rows)})
    elif isinstance(body, list):
        if all(isinstance(value, str) for value in body) and ">" in "".join(body):
            return Rows([{"path": path} for path in body], lambda rows: [r["path"] for r in rows])
    elif keys.is_record(body):
        return None
    elif all(value is None or isinstance(value, str) for value in values):
        parents = [value for value in values if value and not is_sentence(value)]
        if len(set(parents)) < len(parents) or not body.keys().isdisjoint(parents):
            return Rows(_pairs(body, "child", "parent"), _parent_map)
        if 2 * len(parents) > sum(map(bool, values)):
            raise InputError(
                f"Nothing shows whether {parents[0]!r} is above or below its key. "
                'Put children in lists, as in {"tool": ["saw"]}.'
            )
    elif all(isinstance(v, list) and all(map(keys.is_scalar, v)) for v in values if v) and any(
        child in body and child != key for key in body for child in body[key] or []
    ):
        records = _pairs(body, "name", "children")
        return Rows(records, lambda rows: {row["name"]: row.get("children", []) for row in rows})
    return None


def _pairs(body: dict[str, Any], left: str, right: str) -> Records:
    return [{left: key, right: value} for key, value in body.items()]


def _parent_map(rows: Records) -> dict[str, Any]:
    """The roots are listed too where nothing else would show which way the links go."""
    body = {row["child"]: row.get("parent") for row in rows}
    parents = list(filter(None, body.values()))
    return body if len(set(parents)) < len(parents) else dict.fromkeys(parents) | body


def _refer(records: Records) -> bool:
    """Whether records are linked by their values: one names another, or none holds another."""
    names = {str(v) for r in records for v in r.values() if keys.is_scalar(v)}
    if all(len(record) == 1 for record in records) and not keys.are_records(records):
        return False  # [{"tool": ["saw"]}, {"toy": ["ball"]}]
    if any(_cell(r.get(keys.key_for(r, "parent_id", "parent") or "")).strip("0") for r in records):
        return True
    held = [v for r in records for key, v in r.items() if isinstance(v, list | dict) and v]
    inner = [item for value in held for item in (value if isinstance(value, list) else [value])]
    if any(isinstance(item, dict) and not keys.language_of(item) for item in inner):
        return False
    lists = [record[key] for record in records if (key := keys.children_key(record, False))]
    children = [str(item) for value in lists if isinstance(value, list) for item in value]
    childless = any([] in record.values() for record in records)
    return not (lists or childless) or not names.isdisjoint(children)


def _cell(value: Any) -> str:
    if isinstance(value, list) and all(map(keys.is_scalar, value)):
        return "|".join(map(str, value))
    if keys.is_scalar(value) or keys.language_of(value):
        return keys.text_of(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _has_number(value: Any) -> bool:
    return any(type(item) is int for item in (value if isinstance(value, list) else [value]))
