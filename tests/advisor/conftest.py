"""An advisor that knows one taxonomy, and reads the prompts as a model must."""

import json
import re

import pytest
from chat_server import chat_server

import raytaxo
from raytaxo.advisor import probes

LINE = re.compile(r"^( *)(\d+): (.*?)(?: \(.*\))?$", re.MULTILINE)


class Oracle:
    """`spoil(text, reply)` changes its replies to all but the probes."""

    def __init__(self):
        self.parents, self.spoil = {}, lambda text, reply: reply
        self.probes = {question.text for question in probes.probes()}

    def __call__(self, request):
        text = request["messages"][1]["content"]
        if text in self.probes:
            known = {c: p for p, children in probes.FAMILIES.items() for c in children}
            return json.dumps(self.reply(text, known))
        return self.spoil(text, json.dumps(self.reply(text, self.parents)))

    def reply(self, text, parents):
        numbers = {label: int(number) for _, number, label in LINE.findall(text)}
        if '"groups"' in text:
            names = sorted({parents[label] for label in numbers if label in parents})
            members = {n: [i for t, i in numbers.items() if parents.get(t) == n] for n in names}
            return {"groups": [{"name": name, "members": members[name]} for name in names]}

        def nearest(label):
            while label := parents.get(label):
                if label in numbers:
                    return numbers[label]
            return 0

        links = {number: nearest(label) for label, number in numbers.items()}
        if "wrong parent" in text:
            line = {-2: 0}
            for indent, number, _ in LINE.findall(text):
                line[len(indent)] = int(number)
                if links[int(number)] == line[len(indent) - 2]:
                    del links[int(number)]
        return {"links": list(links.items())}


@pytest.fixture
def oracle():
    return Oracle()


@pytest.fixture
def chat(oracle):
    with chat_server(oracle) as server:
        yield server


@pytest.fixture(scope="package")
def alone(tiny_policy):
    return raytaxo.load(tiny_policy)


@pytest.fixture
def advised(alone, chat, tmp_path):
    """Makes the policy with an advisor at the `chat` server."""

    def make(**options):
        options = {"cache": tmp_path / "cache"} | options
        return alone.advised_by(raytaxo.Advisor(chat.url, "mock", **options))

    return make
