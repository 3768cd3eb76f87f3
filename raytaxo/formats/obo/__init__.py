"""OBO flat files. The [Term] stanzas give concepts, and is_a lines and genera give edges."""

from raytaxo.formats.obo.reader import read
from raytaxo.formats.obo.writer import write

__all__ = ["read", "write"]
