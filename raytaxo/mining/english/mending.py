"""Tags that a cue shows to be wrong: what stands in a list is a noun."""

import re

from raytaxo.mining.english import words as lexicon
from raytaxo.mining.english.tagging import Tagged
from raytaxo.text.terms import singular

_ITEM_START = re.compile(r"(?:^|(?<=[,&]))[VRX](?=[NS]{1,2}(?:[,&.]|$))")
# A word that ends a list item or a subject is a noun, whatever the tagger made of it.
_ITEM_END = re.compile(r"(?:^|(?<=[,&D]))(?:[JN]{0,2}[JVBG]|[RX])(?=[,&.]|$)")
# "Red and green algae", but not "stout and lager", which no noun follows.
_MORE_ADJECTIVES = re.compile(r"(?:,?&?J)++(?!\.|$)")


def mend_items(side: Tagged, *, awaits_verb: bool = False) -> Tagged:
    letters = list(side.letters)
    for found in _ITEM_START.finditer(side.letters):
        at = found.start()
        if (
            side.noun_odds[at] > (0.05 if at else 0.002)
            and side.lower[at] not in lexicon.NEVER_NOUNS
        ):
            letters[at] = "N"
    for found in re.finditer("(?:(?<=S&)|(?<=S,&))V", side.letters):  # "swifts and swallows"
        at = found.start()
        is_first = awaits_verb and "V" not in side.letters[:at]  # "and" needs a verb before it
        is_likely = is_first or side.letters.startswith("V", at + 1) or side.noun_odds[at] > 0.1
        if is_likely and side.lower[at] not in lexicon.NEVER_NOUNS and side.lower[at].endswith("s"):
            letters[at] = "S"
    for found in _ITEM_END.finditer(side.letters):
        at = found.end() - 1
        word = side.lower[at]
        listed_adjective = letters[at] == "J" and _MORE_ADJECTIVES.match(side.letters, at + 1)
        likely = side.noun_odds[at] > (0.2 if listed_adjective else 0.002)
        if likely and word not in lexicon.NEVER_NOUNS and word not in lexicon.VAGUE:
            if letters[at] == "V" and at > found.start() and letters[at - 1] == "N":
                continue  # "zinc and iron corrode."
            letters[at] = "N" if singular(word) == word else "S"
    return side._replace(letters="".join(letters))


def mend_class(side: Tagged) -> Tagged:
    """A sentence's first words, if a cue follows them, are seldom a clause."""
    if found := re.fullmatch(r"(?:(V)N?S|[JN]{0,2}(V)),?", side.letters):
        at = found.start(found.lastindex or 1)
        word = side.lower[at]
        if side.noun_odds[at] > 0.02 and (found[1] or singular(word) != word):
            mended = "N" if found[1] else "S"
            return side._replace(letters=side.letters[:at] + mended + side.letters[at + 1 :])
    return side
