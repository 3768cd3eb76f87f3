"""What people call their columns."""

import re
from functools import lru_cache

_THING = "(?:term|concept|category|class|node|topic|child|item|entity|product|keyword|tag)"
_KEY = "(?:id|code|key|uri|iri|identifier|notation|number|no)"
_NAME = "(?:name|label|title)"
_PARENT = "(?:parents?|broader|hypernyms?|super(?:class|type)(?:es|s)?|sub(?:class|type)of|isa|bt)"
_CHILDREN = "(?:children|narrower|hyponyms|subclasses|subtypes|subcategories|subtopics|nt)"
_LEVEL = (
    rf"(?:{_THING}?(?:tier|level|lvl|l|cat|category)\d+{_THING}?|(?:sub)+category\d*"
    "|[一二三四五六七八九]级(?:分类|类目|类别)?)"
)
_ROLES = {
    "id": f"(?:unique|{_THING})?{_KEY}|编号|编码|代码|标识",
    "label": (
        f"(?:pref|preferred|{_THING})?{_NAME}s?|{_THING}s?|categories|entities|words?"
        "|(?:child|narrower|preferred)(?:term|concept|category)|hyponym|subclass"
        "|术语|词语|词|词条|名称|概念|实体|下位词|下位概念|子类|关键词"
    ),
    "parent_id": f"{_PARENT}{_THING}?(?:unique)?{_KEY}s?|pid|(?:父|父级|父类|上级)(?:id|编号|编码)",
    "parent": (
        rf"{_PARENT}{_THING}?{_NAME}?s?\d?|(?:child|kind|sort|type|part|member|subcategory)of|belongsto"
        "|上位词|上位概念|(?:父类|父级|父节点|上级)(?:名称)?"
    ),
    "children": f"{_CHILDREN}{_THING}?(?:{_KEY}|{_NAME})?s?",
    "definition": f"{_THING}?(?:definitions?|descriptions?)|def|desc|gloss|meaning|scopenote"
    "|定义|释义|描述|说明|解释",
    "synonyms": "synonyms?|altlabels?|alias(?:es)?|同义词|别名",
    "language": "language|lang|语言",
    "confidence": "confidence|置信度",
    "proposed": "proposed",
    "reviewed": "reviewed",
    "path": f"(?:full|{_THING})?path|breadcrumbs?|路径",
    "level": f"{_LEVEL}(?:{_NAME}|名称)?",
    "level_id": f"{_LEVEL}(?:{_KEY}|编号|编码|代码)",
    "depth": f"{_THING}?(?:level|lvl|depth|tier|indent)|层级|级别",
    "code": "tree(?:numbers?|no)|wbs|outlinenumber",
}
# A word that says less than a whole heading does. The first that fits counts.
_HINTS = {
    "count": "count|frequency|freq|volume|uses|occurrences|n|次数|频次|频率",
    "other": "price|cost|stock|qty|quantity|sort|position|year|date|updated|created|status|owner"
    "|notes?|remarks?|comments?|related|rt|see|replaced|replaces|url|link|weight|score|active"
    "|备注|价格|数量|排序",
    "relation": "relation|relationship|predicate",
    "parent": "parents?|broader|super",
    "children": "child|children|narrower",
    "path": "path|hierarchy",
    "depth": "depth|level",
    "id": r"\w*code|ids?|key|uri|iri|ident|identifier|sku|\w*编码|\w*代码",
    "label": r"name|title|label|term|\w*名称",
    "definition": "definition|description",
    "heading": "from|to|source|target",
}
_RANKS = re.compile(
    r"(?:sub|super|main|major|minor|sous|unter|haupt)? ?(?:domain|kingdom|phylum|division|class"
    r"|order|family|genus|species|segment|commodity|brick|section|sector|department|group"
    r"|cat[eé]gor(?:y|ie|[ií]a)|kategorie|[门大中小]类)"
    rf"(?: (?:{_NAME}|description))?"
)
_LANGUAGES = "en|de|fr|es|it|pt|nl|sv|da|fi|pl|cs|ru|uk|el|tr|ar|he|hi|zh|ja|ko|vi|th"
_TAGGED = re.compile(
    rf"(.+?)\s*(?:@\s*(\S+)|[\s_.(\[-]((?:{_LANGUAGES})(?:[-_][a-z]{{2,4}})?)[)\]]?)", re.I
)
_LONGEST = 60


@lru_cache(maxsize=4096)
def role_of(heading: str) -> str | None:
    """The column's role, such as "parent" for "Parent Term", or "label@zh" for "Name (ZH)"."""
    if len(heading) > _LONGEST:
        return None
    if tagged := _TAGGED.fullmatch(heading):
        role = _plain_role(tagged[1])
        if role in ("label", "definition", "synonyms"):
            return f"{role}@{tagged[2] or tagged[3][:2].lower() + tagged[3][2:].replace('_', '-')}"
        return role if tagged[3] else None
    return _plain_role(heading)


def _plain_role(heading: str) -> str | None:
    name = re.sub(r"^(skos|rdfs):|(?<=\w)\s*\(.*\)$|[\W_]", "", heading.casefold())
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, name)), None)


def hint_of(heading: str) -> str | None:
    """The role without its language, or else what a word suggests: "id" for "2022 NAICS Code"."""
    if role := role_of(heading):
        return role.partition("@")[0]
    words = _words(heading)
    if len(words) <= 4:
        for hint, pattern in _HINTS.items():
            if any(re.fullmatch(pattern, word) for word in words):
                return hint
    return "heading" if is_rank(heading) else None


def is_rank(heading: str) -> bool:
    """Whether the heading names a level of a classification, as "Phylum" and "Family Title" do."""
    return bool(_RANKS.fullmatch(" ".join(_words(heading))))


def is_everyday_word(heading: str) -> bool:
    """Whether a heading for terms could as well be one of them, or name a kind of them."""
    return not re.search("term|name|label|word|concept|child|[^ -~]", heading.casefold())


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:200]).casefold())
