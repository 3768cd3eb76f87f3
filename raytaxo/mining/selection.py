from raytaxo.mining.evidence import Evidence


def select_terms(evidence: Evidence, size: int = 60, root: str | None = None) -> tuple[list[str], str | None]:
    terms = [term for pair in evidence.pairs for term in (pair.hypernym, pair.hyponym)]
    return list(dict.fromkeys([root, *terms] if root else terms))[:size], root
