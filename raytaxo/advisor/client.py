"""Where an advisor is, and on what terms it is asked."""

from collections import Counter
from dataclasses import KW_ONLY, dataclass, field
from os import PathLike
from urllib.parse import urlsplit

from raytaxo.errors import InputError

KEY_VARIABLE = "RAYTAXO_ADVISOR_KEY"
WINDOW = 500
_LEAST_WINDOW = 40


@dataclass(eq=False)
class Advisor:
    """A language model behind an OpenAI-compatible server, such as http://127.0.0.1:11434/v1.

    `budget` is the most tokens for one call of a verb, and `window` the most terms in a question.
    `cache` may name a folder. With `dry_run` nothing is sent. `usage` counts the "calls" and
    "tokens" paid for so far, or that a dry run would have been, and the "cached" answers.
    """

    url: str
    model: str
    _: KW_ONLY
    budget: int | None = None
    window: int = WINDOW
    cache: bool | str | PathLike[str] = True
    dry_run: bool = False
    parallel: int = 4
    timeout: float = 600.0
    usage: Counter[str] = field(default_factory=Counter, init=False, repr=False)

    def __post_init__(self) -> None:
        _check_url(self.url)
        if not isinstance(self.model, str) or not self.model.strip():
            raise InputError("Name the advisor's model, as its server lists it.")
        least = {"budget": 1, "window": _LEAST_WINDOW, "parallel": 1}
        for name, limit in least.items():
            value = getattr(self, name)
            if (name, value) != ("budget", None) and not (type(value) is int and value >= limit):
                raise InputError(f"The advisor's {name} must be a whole number from {limit}.")


def checked_advisor(advisor: object) -> Advisor | None:
    if advisor is None or isinstance(advisor, Advisor):
        return advisor
    raise InputError("The advisor must be a raytaxo.Advisor(url, model).")


def _check_url(url: str) -> None:
    """The messages leave the URL out, since it may hold a secret."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError, AttributeError:
        valid = False
    if not valid or not url.isprintable():
        raise InputError("The advisor's URL must be one such as http://127.0.0.1:11434/v1.")
    if "@" in parts.netloc or parts.query:
        raise InputError(
            f"The advisor's URL may hold no password or query. Put the key in {KEY_VARIABLE}."
        )
