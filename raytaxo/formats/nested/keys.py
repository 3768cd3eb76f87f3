"""What the keys of an object mean, and where in a document its concepts are."""

import re
from functools import lru_cache
from typing import Any

from raytaxo.errors import InputError
from raytaxo.formats.tables.headings import role_of

_PLURAL = "categories|classes|topics|terms|concepts|types|groups|items|nodes|tags|sections|levels"
_OWN_ROLES = {
    "children": f"child(?:ren|s)?|kids|narrower|outline|hyponyms|(?:sub|child)(?:{_PLURAL}|s)"
    "|sub(?:category|class|topic)"
    "|子类|子级|子节点|下级",
    "members": "categories|terms|concepts|items|nodes",  # children, unless they are concepts
    "label": "text|displayname|(?:name|label|title)en",
    "definition": "note",
    "proposed": "proposed",
}
_BEST_LABELS = ("name", "label", "title", "text")
_HEADER = re.compile(
    r"(?i)meta(data)?|info|header|pagination|\$.*|.*version|count|total|status|success|updated.*"
)
_NOT_CHILDREN = re.compile(
    r"tag|keyword|example|attr|propert|meta|link|url|image|relat|see|ref|ancest|translat|style"
)


@lru_cache(maxsize=4096)
def meaning(key: str) -> str | None:
    name = re.sub(r"[\W_]", "", str(key).casefold())
    own = (role for role, pattern in _OWN_ROLES.items() if re.fullmatch(pattern, name))
    return next(own, None) or role_of(str(key))


def key_for(record: dict[str, Any], *roles: str) -> str | None:
    return next((key for role in roles for key in record if meaning(key) == role), None)


def is_scalar(value: Any) -> bool:
    return isinstance(value, str | int | float)


def language_of(value: Any) -> str | None:
    """The entry to use, if `value` is a text in several languages: {"en": "saw", "de": "Säge"}."""
    if isinstance(value, dict) and all(
        re.fullmatch(r"[a-z]{2}([-_]\w+)?", str(tag)) and isinstance(text, str)
        for tag, text in value.items()
    ):
        return min(value, key=lambda tag: not tag.startswith("en"), default=None)
    return None


def text_of(value: Any) -> str:
    if language := language_of(value):
        value = value[language]
    return str(value).strip() if is_scalar(value) else ""


def label_key(record: dict[str, Any]) -> str | None:
    keys = [key for key in record if meaning(key) == "label" and text_of(record[key])]
    return min(keys, key=lambda key: key.casefold() not in _BEST_LABELS, default=None)


def is_record(value: Any) -> bool:
    """Whether the keys name one concept's fields. In `{"men": [], "children": []}` they do not."""
    if not isinstance(value, dict) or not value:
        return False
    if label_key(value):
        return True
    fields = {"children", "definition", "synonyms", "proposed"}
    given = (meaning(key) for key, item in value.items() if item is not None)
    plain = isinstance(value.get(key_for(value, "children") or ""), str)
    return (
        not plain
        and not fields.isdisjoint(given)
        and all(
            is_scalar(item)
            or meaning(key) in fields | {"id", "parent", "parent_id"}
            or (item is None and key in _BEST_LABELS)
            for key, item in value.items()
        )
    )


def are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(map(is_record, value))


def children_key(record: dict[str, Any], settled: bool) -> str | None:
    """Unless a usual name has `settled` it, any list may hold the children: states, then cities."""
    usual = key_for({k: v for k, v in record.items() if not is_scalar(v)}, "children", "members")
    if usual or settled:
        return usual
    lists = [
        key
        for key, value in record.items()
        if value
        and (are_records(value) or (isinstance(value, list) and isinstance(value[0], str)))
        and meaning(key) in (None, "label")
        and not _NOT_CHILDREN.search(key.casefold())
    ]
    if len(lists) > 1:
        raise InputError(
            f'Either "{lists[0]}" or "{lists[1]}" may hold the children. Name that key "children".'
        )
    return next(iter(lists), None)


def inner_key(document: Any) -> str | None:
    """The key that holds the concepts, if `document` only wraps them: {"data": [...]}."""
    if not isinstance(document, dict) or is_record(document):
        return None
    headers = [key for key in document if _HEADER.fullmatch(str(key))]
    held = [key for key, value in document.items() if not is_scalar(value) and key not in headers]
    if len(held) != 1:
        return None
    name, value = str(held[0]).casefold(), document[held[0]]
    if name in ("taxonomy", "categories", "hierarchy"):
        return held[0] if isinstance(value, dict) or are_records(value) else None
    # These may be concepts too, as in {"tree": ["oak"]}.
    generic = name in ("data", "tree", "root", "result", "results") or meaning(name) == "members"
    with_fields = are_records(value) or is_record(value) or inner_key(value) is not None
    return held[0] if with_fields and (generic or headers) else None
