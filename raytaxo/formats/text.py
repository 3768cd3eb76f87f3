"""What all the readers and writers of text share."""

import json
import math
import re
from typing import Any

from raytaxo.errors import InputError

MAX_BYTES = 256 << 20

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves a term that holds U+2028 or a form feed whole."""
    return re.split(r"\r\n|\r|\n", text)


def join_lines(lines: list[str], ending: str = "\n") -> bytes:
    return "".join(line + ending for line in lines).encode()


def line_ending(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def one_line(text: str) -> str:
    """`text` for a format in which a tab or a line break would end it."""
    return re.sub(r"[\t\r\n\0]+", " ", text).strip()


def xml_safe(text: str) -> str:
    """`text` with a space for each control character, which XML has no way to hold."""
    return _NOT_IN_XML.sub(" ", text)


def load_json(text: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = error.lineno + first_line - 1
        raise InputError(f"Line {line} is not valid JSON: {error.msg}.") from None
    except RecursionError, ValueError:
        raise InputError("The JSON is nested too deeply, or has too long a number.") from None


def parse_confidence(text: str | None) -> float | None:
    """0.9 from "0.9", "0,9" or "90%". Other text, such as "high", is not ours to interpret."""
    text = text or ""
    try:
        value = float(text.rstrip("% ").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
    return value if math.isfinite(value) else None
