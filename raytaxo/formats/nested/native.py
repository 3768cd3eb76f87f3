"""raytaxo's own JSON, alone or one taxonomy a line. Other JSON goes to its own reader."""

import json
from typing import Any

from raytaxo.errors import InputError
from raytaxo.formats import nested
from raytaxo.formats.catalog import FORMATS
from raytaxo.formats.text import load_json, split_lines
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.decoding import decode


def read(data: bytes, format: str) -> list[Taxonomy]:
    text = decode(data)
    if format == "jsonl":
        lines = enumerate(split_lines(text), 1)
        documents = [load_json(line, number) for number, line in lines if line.strip()]
        if any(map(_is_native, documents)):
            return [_taxonomy(document) for document in documents]
        return [nested.read_document(documents, "nested")]
    document = load_json(text)
    first = document[0] if isinstance(document, list) and document else document
    if isinstance(first, dict) and first.keys() & {"@context", "@graph", "@id"}:
        return FORMATS["jsonld"].code.read(data, "jsonld")
    return [_taxonomy(document)] if _is_native(document) else nested.read(data, "nested")


def write(tree: Taxonomy, format: str) -> bytes:
    indent = None if format == "jsonl" else 2
    try:
        text = json.dumps(tree.to_dict(), ensure_ascii=False, indent=indent, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"The taxonomy holds a value that JSON cannot: {error}.") from None
    return f"{text}\n".encode()


def _is_native(document: Any) -> bool:
    own = {"edges", "relation_list", "format_version"}
    return isinstance(document, dict) and not own.isdisjoint(document)


def _taxonomy(document: Any) -> Taxonomy:
    if not isinstance(document, dict) or "relation_list" not in document:
        return Taxonomy.from_dict(document)
    # The layout of the Chain-of-Layer benchmarks.
    try:
        edges = [{"child": c, "parent": p} for p, c in document["relation_list"] if p != c]
        concepts = [{"id": term} for term in document.get("entity_list", [])]
    except TypeError, ValueError:
        raise InputError('"relation_list" must be a list of [parent, child] pairs.') from None
    return Taxonomy.from_dict({"concepts": concepts, "edges": edges})
