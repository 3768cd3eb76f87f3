"""Run raytaxo's own patterns over the packaged definitions, for training on mined evidence."""

import lzma

from raytaxo.mining import hypernyms_in_definitions
from raytaxo.training.data.wordnet import MINED, packaged_wordnet

if __name__ == "__main__":
    pairs = [(next(iter(s.lemmas)), s.definition) for s in packaged_wordnet().synsets]
    lines = ("\t".join(found).lower() for found in hypernyms_in_definitions(pairs))
    MINED.write_bytes(lzma.compress("\n".join(lines).encode()))
