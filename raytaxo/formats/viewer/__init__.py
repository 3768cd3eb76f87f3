"""A taxonomy as one web page that needs no network. The review page shares its viewer."""

import json
from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from typing import Any

from raytaxo.formats import original
from raytaxo.formats.tables.files import shown_table
from raytaxo.taxonomy import DOUBTFUL_BELOW, Taxonomy

_SCRIPTS = ("dom.js", "model.js", "tree.js", "panels.js", "viewer.js")


def write(tree: Taxonomy, format: str) -> bytes:
    data = tree.to_dict()
    # A page gets passed around, and the file may have other sheets or notes that it never shows.
    data["metadata"].pop(original.KEY, None)
    if table := shown_table(tree):
        data["metadata"][original.SHOWN_KEY] = table
    roots = tree.roots
    title = tree.concepts[roots[0]].label if len(roots) == 1 else "Taxonomy"
    title = str(tree.metadata.get("title") or title)
    return page(title, _asset("export.html"), _asset("export.js"), {"taxonomy": data}).encode()


def page(title: str, body: str, script: str, data: dict[str, Any], style: str = "") -> str:
    """A whole document, with the viewer after `body`. `script` finds `data` as `PAGE`."""
    code = "\n".join(['"use strict";', *map(_asset, _SCRIPTS), script])
    style = _asset("viewer.css") + style
    # Only these exact scripts and styles may run, whatever a term holds.
    policy = (
        f"default-src 'none'; script-src {_digest(code)}; style-src {_digest(style)}; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
    )
    payload = json.dumps({**data, "doubtfulBelow": DOUBTFUL_BELOW}, ensure_ascii=False, default=str)
    payload = payload.replace("<", r"\u003c")
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
{body}
{_asset("viewer.html")}
<script type="application/json" id="page-data">{payload}</script>
<script>{code}</script>
</body>
</html>
"""


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
