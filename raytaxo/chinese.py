"""Chinese characters, and their two scripts."""

import re
from collections.abc import Callable
from functools import cache

HAN = "\u3400-\u9fff\U00020000-\U0002fa1f"
HAN_CHARACTER = re.compile(f"[{HAN}]")


def simplified(text: str) -> str:
    return _simplifier()(text) if HAN_CHARACTER.search(text) else text


@cache
def _simplifier() -> Callable[[str], str]:
    from opencc import OpenCC

    return OpenCC("t2s").convert
