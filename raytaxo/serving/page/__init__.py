"""The review page: a form in front of the viewer that the HTML export has."""

from functools import cache
from importlib.resources import files

from raytaxo.formats import FORMATS
from raytaxo.formats.viewer import page


@cache
def review_page() -> str:
    """The whole page, with its scripts and styles inside."""
    body, script, style = (
        files(__name__).joinpath(f"review.{kind}").read_text(encoding="utf-8")
        for kind in ("html", "js", "css")
    )
    formats = [
        {"name": f.name, "title": f.title, "extensions": f.extensions, "readable": f.readable}
        for f in FORMATS.values()
    ]
    return page("raytaxo", body, script, {"formats": formats}, style)
