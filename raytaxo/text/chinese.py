"""Chinese characters, and their two scripts."""

import re
from collections.abc import Callable
from functools import cache

HAN = "\u3400-\u9fff\U00020000-\U0002fa1f"
HAN_CHARACTER = re.compile(f"[{HAN}]")


def is_chinese(text: str) -> bool:
    """By its last character, which is where a Chinese term has its head."""
    return bool(HAN_CHARACTER.match(text[-1:]))


def simplified(text: str) -> str:
    return _simplifier()(text) if HAN_CHARACTER.search(text) else text


@cache
def _simplifier() -> Callable[[str], str]:
    from opencc import OpenCC

    return OpenCC("t2s").convert
