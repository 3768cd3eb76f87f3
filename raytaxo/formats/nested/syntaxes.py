"""JSON, YAML and OPML to lists and dictionaries, and back in the manner of the original text."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

from raytaxo.errors import InputError
from raytaxo.formats.text import load_json, xml_safe

_ROLES = ("id", "definition", "synonyms", "proposed", "children")


@dataclass(frozen=True)
class Syntax:
    """`dump` takes a document and the old text. `names` has a new file's key for each role."""

    load: Callable[[str], Any]
    dump: Callable[[Any, str], str]
    names: dict[str, str] = field(
        default_factory=lambda: {r: r for r in _ROLES} | {"label": "name"}
    )


def syntax_named(format: str) -> Syntax:
    if format == "yaml":
        from raytaxo.formats.nested import commented

        return Syntax(commented.load, commented.dump)
    if format == "opml":
        names = {"label": "text", "definition": "_note", "children": "outline"}
        return Syntax(_load_opml, _dump_opml, {role: role for role in _ROLES} | names)
    return Syntax(_load_json, _dump_json)


def _load_json(text: str) -> Any:
    def whole(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        seen: dict[str, Any] = {}
        for key, value in pairs:
            if seen.setdefault(key, value) is not value:
                raise InputError(f"One object has the key {key!r} twice. Join the two entries.")
        return seen

    load_json(text)
    return json.loads(text, object_pairs_hook=whole)


def _dump_json(document: Any, old: str) -> str:
    indent = re.search(r"\n([ \t]+)", old or "\n  ")
    escaped = old.isascii() and "\\u" in old
    return json.dumps(document, ensure_ascii=escaped, indent=indent and indent[1]) + "\n"


def _load_opml(text: str) -> Any:
    def records(element: ElementTree.Element) -> list[dict[str, Any]]:
        return [
            each.attrib | ({"outline": below} if (below := records(each)) else {})
            for each in element.iterfind("outline")
        ]

    try:
        body = ElementTree.fromstring(text.lstrip()).find("body")
    except ElementTree.ParseError as error:
        raise InputError(f"The file is not valid XML: {error}.") from None
    if body is None:
        raise InputError("The file is not OPML: it has no <body>.")
    return records(body)


def _dump_opml(document: Any, old: str) -> str:
    def fill(element: ElementTree.Element, records: list[dict[str, Any]]) -> None:
        for record in records:
            texts = {key: _attribute(value) for key, value in record.items() if key != "outline"}
            fill(ElementTree.SubElement(element, "outline", texts), record.get("outline") or [])

    old = old or (
        '<?xml version="1.0" encoding="UTF-8"?>\n<opml version="2.0">\n'
        "  <head><title>Taxonomy</title></head>\n  <body></body>\n</opml>\n"
    )
    fill(body := ElementTree.Element("body"), document)
    indent = re.search(r"([ \t]*)<body", old)
    margin = indent[1] if indent else ""
    ElementTree.indent(body, margin or "  ", level=len(margin) > 0)
    text = ElementTree.tostring(body, "unicode", short_empty_elements=True)
    text = text if " />" in old else text.replace('" />', '"/>')
    return re.sub(r"<body\b.*</body>", lambda _: text, old, count=1, flags=re.S)


def _attribute(value: Any) -> str:
    if isinstance(value, list):
        value = " | ".join(value)
    return "true" if value is True else xml_safe(str(value))
