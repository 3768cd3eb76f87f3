"""A taxonomy as one web page that needs no network. The server's page shares its editor.

The scripts are plain modules. An import map puts them into the page, so nothing is built.
"""

import json
from base64 import b64encode
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from html import escape
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from raytaxo.formats import original
from raytaxo.formats.tables.files import shown_table
from raytaxo.taxonomy import Taxonomy


def write(tree: Taxonomy, format: str) -> bytes:
    data = tree.to_dict()
    # A page gets passed around, and the file may have other sheets or notes that it never shows.
    data["metadata"].pop(original.KEY, None)
    if table := shown_table(tree):
        data["metadata"][original.SHOWN_KEY] = table
    roots = tree.roots
    title = tree.concepts[roots[0]].label if len(roots) == 1 else "Taxonomy"
    title = str(tree.metadata.get("title") or title)
    return page(title, "#viewer/export.js", {"taxonomy": data}, __name__).encode()


def page(title: str, entry: str, data: dict[str, Any], *packages: str) -> str:
    """A document with the scripts and styles of `packages`. It runs `entry`, which finds `data`."""
    payload = json.dumps(data, ensure_ascii=False, default=str).replace("<", r"\u003c")
    # No text in the page can know this, so it serves as the nonce. It also names the page's
    # edits in the browser's storage.
    digest = sha256(f"{title}{payload}".encode()).hexdigest()
    imports, style = _assets(packages)
    policy = (
        f"default-src 'none'; script-src 'nonce-{digest}'; style-src 'nonce-{digest}'; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<link rel="icon" href="data:,">
<style nonce="{digest}">{style}</style>
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
<script type="application/json" data-digest="{digest}" id="page-data">{payload}</script>
<script type="importmap" nonce="{digest}">{imports}</script>
<script type="module" nonce="{digest}">import "{entry}";</script>
</body>
</html>
"""


@cache
def _assets(packages: tuple[str, ...]) -> tuple[str, str]:
    """The import map, where raytaxo.formats.viewer's a/b.js is #viewer/a/b.js, and the styles."""
    assets = {
        name: file.read_text(encoding="utf-8")
        for package in packages
        for name, file in _walk(files(package), f"#{package.rpartition('.')[2]}")
        if name.endswith((".js", ".css", ".LICENSE"))
    }
    imports = {}
    for name, code in assets.items():
        if name.endswith(".js"):
            # A library's licence goes wherever the page does.
            licence = assets.get(name.removesuffix(".js") + ".LICENSE", "")
            module = f"{code}\n/*{licence}*/\n//# sourceURL={name[1:]}"
            imports[name] = f"data:text/javascript;base64,{b64encode(module.encode()).decode()}"
    style = "".join(text for name, text in assets.items() if name.endswith(".css"))
    return json.dumps({"imports": imports}), style


def _walk(folder: Traversable, prefix: str) -> Iterator[tuple[str, Traversable]]:
    for item in sorted(folder.iterdir(), key=lambda item: item.name):
        name = f"{prefix}/{item.name}"
        yield from _walk(item, name) if item.is_dir() else [(name, item)]
