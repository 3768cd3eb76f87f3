"""YAML that keeps its comments, and in which `no`, `007` and `1.10` are text."""

import io
import re
from difflib import SequenceMatcher
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from raytaxo.errors import InputError, LimitError


class _TextResolver(VersionedResolver):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        keep = kind is not ScalarNode or str(tag).endswith((":null", ":merge"))
        return tag if keep else self.DEFAULT_SCALAR_TAG


def _yaml() -> YAML:
    yaml = YAML()
    yaml.Resolver = _TextResolver
    yaml.preserve_quotes, yaml.width = True, 1 << 20
    return yaml


def load(text: str) -> Any:
    try:
        document = _yaml().load(text)
    except (YAMLError, ValueError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = " ".join(str(getattr(error, "problem", None) or error).split())[:200]
        where = f"Line {mark.line + 1}" if mark else "The file"
        raise InputError(f"{where} is not valid YAML: {cause}.") from None
    stack, budget = [document], 10 * len(text)
    while stack:
        value = stack.pop()
        if isinstance(value, list | dict):
            stack += value.values() if isinstance(value, dict) else value
            if (budget := budget - len(value)) < 0:
                raise LimitError("The file's aliases make it over ten times its size.")
    return document


def dump(document: Any, old: str) -> str:
    yaml = _yaml()
    nested = re.search(r"^( *)\S.*:\s*\n\1( +)[^-\s#]", old, re.M)
    listed = re.search(r"^( *(?:- )?)\S.*:\s*\n( *)- ", old, re.M)
    offset = max(len(listed[2]) - len(listed[1]), 0) if listed else 2
    yaml.indent(mapping=len(nested[2]) if nested else 2, sequence=offset + 2, offset=offset)
    yaml.explicit_start = old.startswith("---")
    unquoted = set(re.findall(r"""(?<!["'\w])[\w.:+-]+(?<!:)(?!["'\w])""", old))
    yaml.dump(_patched(load(old) if old else None, document, unquoted), file := io.StringIO())
    # ruamel.yaml indents a list at the top as it does the others.
    return re.sub(rf"(?m)^ {{{offset * isinstance(document, list)}}}", "", file.getvalue())


def _patched(old: Any, new: Any, unquoted: set[str]) -> Any:
    """`new`, made by changing `old`, to whose parts the comments are attached."""
    if old == new:
        return old
    if isinstance(new, dict):
        if not isinstance(old, CommentedMap):
            return {_spelt(k, unquoted): _patched(None, v, unquoted) for k, v in new.items()}
        gone = {n: old.pop(key) for n, key in enumerate(list(old)) if key not in new}
        for n, (key, value) in enumerate(new.items()):
            if key in old:
                old[key] = _patched(old[key], value, unquoted)
            else:
                old.insert(n, _spelt(key, unquoted), _patched(gone.get(n), value, unquoted))
        return old
    if isinstance(new, list):
        if not isinstance(old, list) or not old:
            return [_patched(None, item, unquoted) for item in new]
        matcher = SequenceMatcher(None, list(map(_name, old)), list(map(_name, new)), False)
        for _, start, end, first, last in reversed(matcher.get_opcodes()):
            paired = min(end - start, last - first)
            for n in reversed(range(start + paired, end)):
                del old[n]
            for n, item in enumerate(new[first:last], start):
                if n < start + paired:
                    old[n] = _patched(old[n], item, unquoted)
                else:
                    old.insert(n, _patched(None, item, unquoted))
        return old
    return _spelt(new, unquoted)


def _name(item: Any) -> str:
    """Enough of a list's item to know it again after its children have changed."""
    if isinstance(item, dict):
        return str([(key, v if isinstance(v, str) else None) for key, v in item.items()][:1])
    return str([(item, None)])


def _spelt(value: Any, unquoted: set[str]) -> Any:
    """New text that other programs would take for a number or a flag gets quotes."""
    if value is True:
        return "true"
    if type(value) is not str or value in unquoted or re.fullmatch(r"[1-9]\d*", value):
        return value
    tag = VersionedResolver((1, 1)).resolve(ScalarNode, value, (True, False))
    return value if str(tag).endswith(":str") else DoubleQuotedScalarString(value)
