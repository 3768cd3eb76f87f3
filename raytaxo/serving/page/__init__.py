"""The server's page: the exported page's editor, with the tools that need a server."""

from functools import cache

from raytaxo.formats import FORMATS, viewer
from raytaxo.text.languages import MEASURED


@cache
def review_page() -> str:
    """The whole page, with its scripts and styles inside."""
    formats = [
        {"name": f.name, "title": f.title, "extensions": f.extensions, "readable": f.readable}
        for f in FORMATS.values()
    ]
    data = {"formats": formats, "languages": MEASURED}
    return viewer.page("raytaxo", "#page/main.js", data, viewer.__name__, __name__)
