"""Which phrase fills a slot: the subject, the predicate, or the class before a list."""

from raytaxo.mining.english import words as lexicon
from raytaxo.mining.english.lists import list_before
from raytaxo.mining.english.phrases import Phrase, Phrases

_TRANSPARENT = lexicon.KINDS | lexicon.AMOUNTS | lexicon.GROUPS
_ASIDE_MARKS = (",", "-", "–", "—")
_EXCEPTING = {("other", "than"), ("apart", "from"), ("aside", "from"), ("except", "for")}
_ASIDES = ("or", "such", "including", "like", "unlike", "e.g.")


def subjects(left: Phrases, *, whole_class: bool) -> list[Phrase]:
    """The subjects of the verb at the cue. `whole_class` refuses "some X" and "these X"."""
    end = len(left.side.letters)
    while left.letter(end - 1) == "R":
        end -= 1
    if left.letter(end - 1) in ",.P":  # "X, also known as Y, is"
        end = _aside_start(left, end - 1)
    items = list_before(left, end)
    # Without "and" or "or", what stands before a comma belongs to another clause.
    if len(items) > 1 and not (
        left.letter(items[-1].start - 1) == "&" and _opens(left, items[0].start)
    ):
        items = items[-1:]
    if not items:
        return []
    start = items[0].start
    if owner := left.owner(items[0]):
        start = owner.start
        if owner.head in _TRANSPARENT and not whole_class:
            pass
        elif len(items) == 1 and items[0].is_bare and owner.head not in _TRANSPARENT:
            items = [owner.of(items[0])]
        else:
            return []
    if not _opens(left, start):
        return []
    refused = lexicon.NEGATIONS | lexicon.PARTIAL if whole_class else lexicon.NEGATIONS
    return [item for item in items if not item.modifiers & refused]


def _aside_start(left: Phrases, end: int) -> int:
    commas = [at for at in range(end) if left.word(at) in _ASIDE_MARKS and at in left.ending]
    marked = [at for at in commas if left.letter(at + 1) in "RBW" or left.word(at + 1) in _ASIDES]
    return marked[0] if marked else (commas or [end])[-1]


def _opens(left: Phrases, start: int) -> bool:
    """Whether a clause that states a fact starts here."""
    before = left.word(start - 1)
    if before == "that":  # not "It is false that", "a myth that"
        return left.word(start - 2) in lexicon.ASSERTING and not (
            lexicon.NEGATIONS & set(left.side.lower[:start])
        )
    if left.word(0) == "in" and left.word(start) in lexicon.ARTICLES and start in left.ending:
        return "V" not in left.side.letters[:start]  # "In geometry a polygon is"
    if left.letter(start - 1) == "&":
        earlier = set(left.side.lower[:start])
        follows_clause = earlier & {"is", "are"} and not earlier & {"if", "whether", "unless"}
        return left.letter(start - 2) == "," or left.word(0) == before or bool(follows_clause)
    return not before or before in lexicon.CLAUSE_OPENERS or (start == 1 and left.letter(0) == "R")


def predicates(right: Phrases, *, member: bool) -> list[Phrase]:
    """The classes named after "is a". `member`: "a group of Y" means that the subject is a Y."""
    at = 0
    while right.letter(at) in "DCJ" and right.letter(at + 1) == "o":  # "any of several"
        at += 2
    if right.letter(at) == "o":
        at += 1
    phrase = right.starting.get(at)
    transparent = _TRANSPARENT if member else lexicon.KINDS | lexicon.AMOUNTS
    while phrase and phrase.head in transparent and (inner := right.complement(phrase)):
        if not _speaks_of_kinds(phrase, inner):
            return []
        phrase = inner
    if phrase is None or phrase.modifiers & lexicon.UNREAL or right.letter(phrase.end) == "P":
        return []
    if phrase.head in lexicon.RELATIONAL and (inner := right.complement(phrase)):
        whole = inner.is_bare and right.letter(inner.end) not in "o&"
        is_compound = phrase.end - phrase.first > 1
        if whole:
            return [phrase.of(inner)]
        if not is_compound:
            return []
    second = right.starting.get(phrase.end + 1) if right.letter(phrase.end) == "&" else None
    if second and right.letter(second.end) != "V":
        return [phrase, second]
    return [phrase]


def _speaks_of_kinds(phrase: Phrase, inner: Phrase) -> bool:
    """Not "a member of the club", "groups of cells" or "the storage form of glucose"."""
    if phrase.head == "form":
        return "the" not in phrase.modifiers or phrase.end - phrase.first == 1
    if phrase.head in lexicon.AMOUNTS:
        return "the" not in phrase.modifiers
    if phrase.head == "group":
        return not phrase.is_plural
    return phrase.head != "member" or (inner.is_plural and not inner.side.names[inner.end - 1])


def class_before(left: Phrases, examples: list[Phrase]) -> Phrase | None:
    """The phrase that a list gives examples of; None when the sentence could mean either of two.

    The last words of the examples settle the matter when a candidate shares one.
    """
    heads = {phrase.head for phrase in examples}
    end = len(left.side.letters)
    set_off = left.letter(end - 1) in ",."
    end -= set_off
    near = left.ending.get(end)
    if near and near.is_plural and near.head in heads:
        return near
    described = _described(left, near.start if near else end)
    if near is None:
        return described
    before = left.word(near.start - 1)
    if (left.word(near.start - 2), before) in _EXCEPTING:
        at = near.start - 2
        return left.ending.get(at - (left.letter(at - 1) == ","))
    if before in ("except", "besides", "excluding", "unlike", "without"):
        return _excepted_from(left, near)
    far = left.ending.get(near.start - 1) if left.letter(near.start - 1) in "oI" else None
    if far and far.head in _TRANSPARENT:
        return near
    if far and far.is_plural and (far.head in heads or not near.is_plural):
        return far.of(near) if before == "of" and near.is_bare else far
    if far and far.is_plural and far.head in lexicon.AILMENTS | lexicon.ATTACKERS:
        counted = {each.head != each.side.lower[each.end - 1] for each in examples}
        if (far.head in lexicon.ATTACKERS) in counted:
            return None if len(counted) > 1 or near.head in lexicon.BROAD_HOSTS else far
    if not near.is_plural:
        if described:
            return described
        return near if near.modifiers & {"a", "an", "another"} or not (far or set_off) else None
    if set_off and (described or (far and far.is_plural)):
        return None
    return near


def class_named(left: Phrases) -> Phrase | None:
    """The phrase before "called", unless the name may as well belong to an earlier noun."""
    letters = left.side.letters
    near = left.ending.get(len(letters) - letters.endswith(","))
    if near is None or (not near.is_plural and not near.modifiers & {"a", "an", "another"}):
        return None  # "the strand called X" is X itself, and "Mendel called X" is a clause
    if left.letter(near.start - 1) not in "oI":
        return near
    if far := left.ending.get(near.start - 1):
        return near if far.head in _TRANSPARENT else None
    return (
        None
        if letters[: near.start - 2].endswith(("N", "S")) and letters[near.start - 2] in "BG"
        else near
    )


def _described(left: Phrases, end: int) -> Phrase | None:
    """The plural noun whose relative clause runs up to `end`: "animals that live in ..."."""
    for at in range(end - 1, max(end - 12, 0), -1):
        if left.letter(at) in ",.":
            break
        relative = left.word(at) in ("that", "which", "who") or left.letter(at) in "BG"
        if relative and (phrase := left.ending.get(at)):
            return phrase if phrase.is_plural else None
    return None


def _excepted_from(left: Phrases, exception: Phrase) -> Phrase | None:
    at = exception.start - 1
    if left.word(at) in ("unlike", "without") and at not in left.ending:
        return exception
    return left.ending.get(at - (left.letter(at - 1) == ","))
