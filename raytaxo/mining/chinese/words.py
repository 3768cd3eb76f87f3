"""The closed word lists that Chinese extraction relies on."""

import re

from raytaxo.text.terms import word_set


def _any_of(words: str) -> str:
    return "(?:" + "|".join(sorted(words.split(), key=len, reverse=True)) + ")"


# Endings of phrases that name no class, in either role.
EMPTY = re.compile(
    _any_of("""
    原因 病因 诱因 起因 结果 后果 结局 特点 特征 特性 目的 关键 基础 前提 核心 重点 中心环节 问题
    情况 方面 部分 内容 意思 含义 定义 概念 名称 名字 总称 统称 简称 别称 俗称 术语 名词 类型 种类
    东西 事情 时候 时间 年龄 时期 阶段 部位 程度 范围 机制 机理 途径 来源 传染源 影响
    区别 病史 概论 命名 一样 亚型 范畴
    相关 于 之一 一种 一类 例子 率 者 改变 变化 不同 有关 所致 引起 本病
    本症 本征 多见 常见 少见 为主
    """)
    + "$"
)
EMPTY_ALONE = word_set("""
    不良 作用 关系 形式 狭义 广义 传播 包裹 事 意 一 二 三 四 五 六 这 那 它 他 她 我 你 此 该 本
""")
# Fine as a class, but as a subject they announce a description: "主要表现是发热".
POINTERS = re.compile(
    _any_of("""
    表现 症状 体征 因素 方法 措施 治疗 诊断 病变 病理 并发症 病原体 病原 致病菌 预后 功能 原则
""")
    + "$"
)
# Classes so common that a phrase which ends in one is a single term.
COMMON_CLASSES = re.compile(_any_of("症状 体征 表现 现象 疾病 因素 方法 物质 产品 问题") + "$")
# Words that count, judge or point, and so are no part of the term that they open.
VAGUE = re.compile(
    "^"
    + _any_of("""
    一种 一类 一组 一个 一些
    一群 一系列 某些 某种 各种 各类 多种 许多 很多 其他 其它 主要 重要 一般 所谓
    最常见 较常见 常见 罕见 少见 严重 典型 特殊 相关 有关 常用 著名 不同 大量 临床上 任何 所有 部分
    """)
    + "+(?=..)"
)
ADVERBS = re.compile(
    _any_of("""
    也 则 就 都 均 亦 又 还 仍 即 多 常 可 主要 一般 通常 实际上 其实 本身 现在 目前 大致 临床上
""")
    + "{1,3}$"
)
DOUBT = re.compile(
    _any_of("不 非 未 没 没有 否 可能 也许 像 好像 似乎 但 于 而 或 只 若 如果") + "$"
)
ALIAS = re.compile(
    r"(?:[又亦也或]|过去|以往)?(?:被?称|简称|俗称|旧称|曾称|统称|全称|叫)|[又亦别原]名|即"
)
POINTING = re.compile(r"^(?:[本该此这那其它他她我你]|上述|以上|后者|前者|[两二三]者|有[的些]|另)")
# Words in which 指 is no verb. The segmenter too often joins the verb to a neighbour to be asked.
NOT_A_CUE = re.compile(
    r"[手食拇中小戒脚足杵状并多示环五十二]指|指[肠标出导数甲示令挥南纹针定控向责尖端骨关征趾间节头]"
)
# Opens a modifier that may run on over commas until its 的.
LONG_MODIFIER = re.compile(r"由|因|以|在|具有|发生|起源|与")

# The tagger often takes a technical term for a verb, so verbs are known by name.
FUNCTION_WORDS = word_set("""
    的 之 了 着 是 为 在 由 由于 因 因为 对 与 和 及 或 以及 或者 并 而 但 且 则 也 都 均 可 可以
    可能 能 会 将 被 把 使 从 向 以 于 经 所 等 如 若 当 有 无 不 未 没有 即 就 又 还 较 最 很 更 常
    约 时 者 其 引起 导致 造成 所致 出现 发生 伴 伴有 伴随 可有 可见 常有 常伴 合并 并发 表现为 产生
    形成 成为 称为 称 见于 多见于 发生于 位于 具有 包括 存在 使用 应用 采用 进行 通过 根据 累及 侵犯
    给予 患有 患 占 认为 发现 需要 应 需 甚至 主要 一般 尤其 特别 往往 同时 此外 因此 所以 目前 其中
    例如 比如 患者 病人 富含 含有 属于 喜欢 出售 提供 拥有 用于 适合 容易
    至 故 凡 亦 亦可 都会 确实 时应 累 系 可用 用
""")
# Verbs that are often tagged as nouns, and would then join the first item of a list.
NOUN_LIKE_VERBS = word_set("销售 种植 生产 经营 饲养 养殖 研究 学习 制造 加工 出口 进口 治疗 预防")
FUNCTION_TAGS = word_set("P DEC DEG DER DEV VC VE MSP CS BA LB SB SP ETC")
NOUN_TAGS = word_set("NN NR")
SEPARATORS = word_set("、 和 及 或 与 以及 或者")
# After 等, these make the list a cause of something, not a list of kinds.
CAUSING = re.compile(r"所|引起|导致|造成|感染")
# "是由于……的 Y" names a class only when Y is what the cause brings about.
BECAUSE = re.compile(r"因|由于")
BRINGS_ABOUT = re.compile(r"(?:起|致|成|生|发|现)的")
CLAUSE_MARKS = frozenset("，,；;：:。！？!?")
