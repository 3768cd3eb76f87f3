import pytest

from raytaxo.entities.endings import endings
from raytaxo.entities.rules import Rule, RuleIndex, Rules, learn_rules, shipped_rules
from raytaxo.errors import InputError


def gives(language, term):
    _, rules = RuleIndex(Rules.read(shipped_rules(language)).rules).match(list(endings(term)))
    return [name for rule in rules for name in rule.gives][:1]


@pytest.mark.parametrize(
    ("language", "term", "expected"),
    [
        ("zh", "肺炎", ["疾病"]),
        ("zh", "大肠杆菌", ["细菌"]),
        ("zh", "黑曲霉菌", ["真菌"]),
        ("zh", "感冒胶囊（０．５ｇ）", ["药物"]),
        ("zh", "流感病毒 H1N1株", ["病毒"]),
        ("zh", "計算機", []),
        ("zh", "慢性腸胃綜合徵", ["疾病"]),
        ("zh", "火药", []),
        ("en", "Viral Hepatitis", ["disease"]),
        ("en", "lung cancers", ["disease"]),
        ("en", "cancer of the lung", ["disease"]),
        ("en", "Acme, Inc.", ["company"]),
        ("en", "zinc", []),
        ("en", "sympathy", []),
    ],
)
def test_the_longest_ending_decides(language, term, expected):
    assert gives(language, term) == expected


def test_learned_rules_carry_their_precision_and_their_exceptions():
    typed = {
        f"{letter}龙": {"恐龙"} for letter in "甲乙丙丁戊己庚辛壬癸子丑寅卯辰巳午未申酉戌亥东西"
    }
    typed |= {f"{letter}沙龙": {"场所" if letter < "c" else "活动"} for letter in "abcde"}
    typed |= {"甲花": {"植物"}, "乙花": {"植物"}}
    assert learn_rules(typed) == [
        Rule(endings=["沙龙"], gives=[]),
        Rule(endings=["龙"], gives=["恐龙"], precision=24 / 30),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "rules:\n  - endings: 炎 症\n    gives: 疾病\n",
        "\ufeffrules:\r\n\r\n  - endings: 炎，症\r\n    gives: [疾病]\r\n",
        '{"format_version": 1, "rules": [{"endings": ["炎", "症"], "gives": "疾病"}]}',
    ],
)
def test_a_rules_file_reads_the_same_however_it_is_saved(tmp_path, text):
    (tmp_path / "rules.yaml").write_bytes(text.encode())
    expected = Rules(rules=[Rule(endings=["炎", "症"], gives=["疾病"])])
    assert Rules.read(tmp_path / "rules.yaml") == expected


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"format_version: 2\nnovelty: 1", "Upgrade raytaxo"),
        (b"rules:\n  - endings: a", "rules.0.gives"),
        (b"rules: [", "not valid YAML"),
        ("rules: 炎".encode("gbk"), "UTF-8"),
        (b"- a", "not a rules file"),
        (b"kinds: [&a [x], *a]", "alias"),
        (b"#" * 2**21, "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_rules_file_is_explained(tmp_path, data, message):
    (tmp_path / "rules.yaml").write_bytes(data)
    with pytest.raises(InputError, match=message):
        Rules.read(tmp_path / "rules.yaml")
