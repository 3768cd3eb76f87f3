"""How a list writes its terms, so that a new name looks like one of them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from raytaxo.text.terms import fold, singular, term_key, word_set

type Case = Literal["lower", "sentence", "title", "upper"]

LINKING_WORDS = word_set("""
    a an and as at by for from in of on or the to with & de des du et la le les en à pour y e el los
    las del para con und für der die das von mit
""")
_HEAD = re.compile(r"[^\W\d_]+(?=$| (?:of|for|in|and|&) |,)")
_RARE_FORM = 0.2  # of the other form's uses: "furnitures" and "electronic" are not names
_ENOUGH_USES = 20


@dataclass(frozen=True)
class Style:
    case: Case
    joint: str
    plural: bool
    language: str

    @classmethod
    def of(cls, labels: Sequence[str], language: str) -> Self:
        cases = Counter(map(case_of, labels))
        if 2 * cases["upper"] > len(labels) + 1:
            case: Case = "upper"
        elif 2 * cases["lower"] >= len(labels) - cases["upper"]:
            case = "lower"
        else:
            phrases = Counter(case_of(label) for label in labels if " " in label)
            case = "title" if phrases["title"] > phrases["sentence"] else "sentence"
        joints = {joint: sum(joint in label for label in labels) for joint in " -_"}
        slugs = not joints[" "] and max(joints.values()) >= 3
        # Lists in the plural have many mass nouns, but those in the singular have few plurals.
        plural = language == "en" and 3 * sum(map(is_plural, labels)) >= len(labels)
        return cls(case, max(joints, key=joints.__getitem__) if slugs else " ", plural, language)

    def fit(self, label: str) -> tuple[bool, bool]:
        """Whether a label has the list's number, and its case."""
        case = case_of(label)
        alike = case == self.case or (case, self.case) == ("sentence", "title")
        return is_plural(label) == self.plural, alike

    def write(self, name: str, endings: Mapping[str, int]) -> str:
        """`endings` says how often the lexicon's labels end in each word."""
        if self.language == "en":
            name = _HEAD.sub(lambda head: self._numbered(head[0], endings), name)
        parts = name.split()
        return self.joint.join(self._cased(word, not at) for at, word in enumerate(parts))

    def _numbered(self, word: str, endings: Mapping[str, int]) -> str:
        one = singular(word)
        forms = [one + "s", one + "es", one[:-1] + "ies"] if self.plural else [one]
        for form in forms:
            needed = min(_RARE_FORM * endings.get(word.lower(), 0), _ENOUGH_USES)
            if endings.get(form.lower(), 0) >= max(needed, 1) and singular(form) == one:
                return form
        return word

    def _cased(self, word: str, first: bool) -> str:
        if self.case == "upper":
            return word.upper()
        if self.joint != " " and self.case == "lower":
            return word.lower()
        if any(letter.isupper() for part in word.split("-") for letter in part[1:]):
            return word  # DNA, iOS
        linking = word.lower() in LINKING_WORDS
        if self.case != "lower" and (first or (self.case == "title" and not linking)):
            return word[0].upper() + word[1:]
        return word if self.language == "de" and self.case != "lower" else word.lower()


def case_of(label: str) -> Case:
    if label.isupper():
        return "upper"
    if not label[0].isupper():
        return "lower"
    later = [word for word in label.split()[1:] if word.lower() not in LINKING_WORDS]
    return "title" if later and not any(word[0].islower() for word in later) else "sentence"


def is_plural(label: str) -> bool:
    return term_key(label) != fold(label).replace("_", " ").replace("’", "'")
