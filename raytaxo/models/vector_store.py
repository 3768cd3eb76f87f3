"""Keeps the vectors of training's terms on disk, where runs and actors share them."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from itertools import batched

import torch
from platformdirs import user_cache_path
from torch import Tensor


class VectorStore:
    """One file for each commit of an encoder."""

    def __init__(self, revision: str) -> None:
        self._path = user_cache_path("raytaxo") / "vectors" / f"{revision.replace('/', '-')}.db"

    def get(self, terms: Sequence[str]) -> dict[str, Tensor]:
        found = {}
        with closing(self._open()) as database:
            for some in batched(terms, 500, strict=False):
                query = f"SELECT * FROM vectors WHERE term IN ({','.join('?' * len(some))})"
                for term, data in database.execute(query, some):
                    found[term] = torch.frombuffer(bytearray(data), dtype=torch.float16)
        return found

    def put(self, vectors: Mapping[str, Tensor]) -> None:
        rows = ((term, vector.cpu().numpy().tobytes()) for term, vector in vectors.items())
        with closing(self._open()) as database, database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    def _open(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self._path, timeout=60)
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("CREATE TABLE IF NOT EXISTS vectors (term TEXT PRIMARY KEY, vector BLOB)")
        return database
