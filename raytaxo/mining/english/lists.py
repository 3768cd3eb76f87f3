"""Lists of hyponyms, followed to their end and no further."""

from dataclasses import replace

from raytaxo.mining.english import words as lexicon
from raytaxo.mining.english.phrases import Phrase, Phrases


def list_after(right: Phrases, *, awaits_verb: bool, in_opener: bool) -> list[Phrase]:
    """The list that starts at the cue.

    `awaits_verb`: the sentence has had no verb yet. `in_opener`: the cue is in an opening phrase,
    as in "In mammals such as dogs, ...".
    """
    items: list[Phrase] = []
    separators: list[str] = []
    at, separator = 0, ""
    while item := right.starting.get(at):
        if complement := right.complement(item):
            if item.head in lexicon.KINDS | lexicon.AMOUNTS:
                item = complement
            elif complement.is_bare:
                item = item.of(complement)
        items.append(item)
        separators.append(separator)
        separator, at = _separator_after(right, item.stop)
        # "A and B, C" has ended at B; "A, B and C, and D" has not.
        closed = "&" in separators[-1]
        if not separator or (closed and not _list_goes_on(right, separators, separator, at)):
            break
    if not items:
        return []
    if awaits_verb and not in_opener:
        items[-1] = _without_verb(right, items[-1])
    following = right.letter(items[-1].stop)
    if following == "R":
        following = right.letter(items[-1].stop + 1)
    if following == "V" and in_opener and "," in separators:
        # The clause's own subject starts at the last comma.
        return items[: len(separators) - 1 - separators[::-1].index(",")]
    new_clause = following == "V" and separators[-1] == ",&" and "&" in separators[:-1]
    # "plants such as oaks, or animals that ...": the comma closed the examples.
    new_clause |= separators[1:] == [",&"] and following not in ".,"
    unfinished = separators[-1] == "," and following not in ".,&"
    if new_clause or unfinished or following in "oP" or _is_relational(right, items[-1]):
        items.pop()
    return items


def _is_relational(right: Phrases, item: Phrase) -> bool:
    """Whether the item means little without the words after it: "changes in size"."""
    following = right.word(item.stop)
    return following in ("in", "to", "between") and item.head in lexicon.CHANGES


def _separator_after(side: Phrases, at: int) -> tuple[str, int]:
    separator = "," if side.letter(at) == "," else ""
    at += len(separator)
    if side.letter(at) == "&":
        return separator + "&", at + 1 + (side.word(at + 1) in ("even", "also"))
    if [side.word(at + step) for step in range(3)] == ["as", "well", "as"]:
        return separator + "&", at + 3
    return separator, at


def _list_goes_on(right: Phrases, separators: list[str], separator: str, at: int) -> bool:
    item = right.starting.get(at)
    if item is None or separators[-1] == ",&":
        return False
    if separator == ",":
        return right.side.letters.startswith((",&", "&"), item.end) and "," in separators
    return right.letter(item.end) in ".,"


def _without_verb(right: Phrases, item: Phrase) -> Phrase:
    """Cut off a verb that was tagged as a noun: "grains such as rye and millet store well"."""
    rest = right.side.letters[item.stop :].partition(",&")[0]
    if "V" in rest or item.complement or item.end - item.first < 2:
        return item
    odds = right.side.verb_odds
    places = [at for at in range(item.first + 1, item.end) if right.letter(at - 1) in "NS"]
    if not places:
        return item
    verb = max(places, key=odds.__getitem__)
    is_whole = right.word(len(right.side.letters) - 1) == "." and not item.is_plural
    takes_more = rest[:1] in ("R", "D", "J") or (rest[:1] == "I" and is_whole and "," not in rest)
    # With a full stop and no verb anywhere, even a long shot is likelier than a fragment.
    least = 1e-5 if right.word(item.stop) == "." and verb < item.end - 1 else 0.01
    return replace(item, end=verb) if odds[verb] > least or takes_more else item


def ends_in_verb(right: Phrases, items: list[Phrase]) -> bool:
    """Whether the last item is in truth the verb that "Metals, such as iron, rust." waits for."""
    if len(items) < 2 or right.word(items[-1].stop) != ".":
        return False
    return right.letter(items[-1].start - 1) == "," and not items[-1].is_plural


def list_before(left: Phrases, end: int) -> list[Phrase]:
    """The list that ends at `end`, in the order of the text."""
    items: list[Phrase] = []
    while item := left.ending.get(end):
        if items and left.letter(end) == "," and is_opener(left, item):
            break
        items.append(item)
        end = item.start
        if left.letter(end - 1) == "&":
            end -= 1
        if left.letter(end - 1) == ",":
            end -= 1
        if end == item.start:
            break
    return items[::-1]


def sharing_head(items: list[Phrase], classes: list[Phrase]) -> list[Phrase]:
    """Read "trees such as pear and quince trees" as speaking of pear trees."""
    if not (items and classes):
        return items
    last = items[-1]
    if last.head != classes[0].head or not last.is_plural or last.end - last.first < 2:
        return items
    elided = all(
        item.end - item.first == 1 and not item.is_plural and not item.head.endswith(last.head)
        for item in items[:-1]
    )
    return (
        [*(replace(item, shared_head=last.head) for item in items[:-1]), last] if elided else items
    )


def is_opener(left: Phrases, item: Phrase) -> bool:
    """Whether the phrase closes the sentence's opening words: "In Spain, olives and other ..."."""
    before = left.side.letters[: item.start]
    return before[:1] in ("I", "W", "G", "B") and "," not in before
