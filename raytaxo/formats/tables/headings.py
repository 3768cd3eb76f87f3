"""What people call their columns."""

import re

HEADER_WITHIN = 30  # rows; above the header there may be a title and notes

_THING = "(?:term|concept|category|class|node|topic|child|item|entity|product|keyword|tag)"
_KEY = "(?:id|code|key|uri|iri|identifier|notation|number|no)"
_NAME = "(?:name|label|title)"
_PARENT = "(?:parents?|broader|hypernyms?|superclass|subclassof|isa)"
_ROLES = {
    "id": f"(?:unique|{_THING})?{_KEY}|编号|编码|代码|标识",
    "label": (
        f"(?:pref|preferred|{_THING})?{_NAME}s?|{_THING}s?|categories|entities|children|words?"
        "|(?:child|narrower|preferred)(?:term|concept|category)|hyponyms?|narrower|subclass"
        "|术语|词语|词|词条|名称|概念|实体|下位词|下位概念|子类|关键词"
    ),
    "parent_id": f"{_PARENT}{_THING}?(?:unique)?{_KEY}s?|pid|(?:父|父级|父类|上级)(?:id|编号|编码)",
    "parent": f"{_PARENT}{_THING}?{_NAME}?|上位词|上位概念|(?:父类|父级|父节点|上级)(?:名称)?",
    "definition": f"{_THING}?(?:definitions?|descriptions?)|def|desc|gloss|meaning|scopenote"
    "|定义|释义|描述|说明|解释",
    "synonyms": "synonyms?|altlabels?|alias(?:es)?|同义词|别名",
    "language": "language|lang|语言",
    "confidence": "confidence|置信度",
    "path": f"(?:full|{_THING})?path|breadcrumbs?|路径",
    "level": rf"{_THING}?(?:tier|level|lvl|l|cat|category)\d+(?:{_NAME}|{_THING})?"
    "|[一二三四五六七八九]级(?:分类|类目|类别)?|(?:sub)+category",
}


def role_of(heading: str) -> str | None:
    """The column's role, such as "parent" for "Parent Term", or "label@zh" for "Name@zh"."""
    name, _, language = heading.partition("@")
    name = re.sub(r"^(skos|rdfs):|[\W_]", "", name.casefold())
    for role, pattern in _ROLES.items():
        if re.fullmatch(pattern, name):
            if not language:
                return role
            if role in ("label", "definition", "synonyms"):
                return f"{role}@{language.strip()}"
    return None
