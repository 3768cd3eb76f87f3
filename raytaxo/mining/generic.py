"""What says nothing in a taxonomy: terms that fit any subject, and stray mentions."""

from collections.abc import Container

from raytaxo.mining.english.words import EMPTY, KINDS, POINTERS, RELATIONAL, VAGUE
from raytaxo.text.chinese import is_chinese
from raytaxo.text.terms import word_set

COMMON_ROOT = {"en": "entity", "zh": "实体"}

_GENERIC = (EMPTY | KINDS | POINTERS | RELATIONAL) | word_set("""
    substance material chemical movement facet activity subject issue topic relative application
    study field state trait unit agent event phenomenon measure measurement individual entity
    concept technique strategy means information ability interaction variable resource relationship
    pattern stage phase period action practice work environment location space ingredient
    constituent subunit derivative precursor descendant ancestor 因素 原因 表现 现象 方法 物质 问题
    状态 过程 结构 方式 手段 措施 条件 领域 活动 反应 功能 人 病 症 处 伤 局部 多数 菌 不良 临床表现
    病症 病变 异常 体征 疾患 常见病 名词 事物 东西 作品
""")
POSSIBLE_SUBJECTS = _GENERIC - EMPTY
# Adjectives that describe a class without naming a new one.
_DESCRIPTIVE = VAGUE | word_set("small large big tiny simple complex new basic smaller larger")


def is_generic(key: str, subjects: Container[str] = ()) -> bool:
    """`subjects` are words that one corpus is about, as one on dogs is about "breed"."""
    if key in subjects:
        return False
    if is_chinese(key):
        return key in _GENERIC or (len(key) == 1 and key in "类性者体物")
    words = key.split()
    return key in _GENERIC or len(key) < 2 or " of " in key or words[0] in _DESCRIPTIVE


def is_stray(mentions: float, below_child: float, below_parent: float) -> bool:
    """One sentence must not hang a large class under one that is hardly larger.

    Each class is measured by the mentions of its members.
    """
    return mentions < 2 and below_child >= 4 and below_parent < 1.5 * below_child
