"""From a preset, a YAML file and `key=value` words to a checked `TrainConfig`."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any, cast, get_origin

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from raytaxo.errors import InputError
from raytaxo.training.config import TrainConfig

PRESETS = Path(__file__).with_name("presets")

type Options = dict[str, Any]
"""Settings by dotted key, such as {"warm_start.steps": 100}."""


_OVERRIDE = re.compile(r"[\w.-]+=.*", re.DOTALL)


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.yaml"))


def parse(words: Sequence[str]) -> Options:
    """Presets, YAML files, a taxonomy file and overrides. Later words win."""
    options: Options = {}
    overrides: Options = {}
    for word in words:
        if not Path(word).is_file() and _OVERRIDE.fullmatch(word):
            overrides |= parse_override(word)
        else:
            options |= _source(word)
    return options | overrides


def parse_override(word: str) -> Options:
    if not _OVERRIDE.fullmatch(word):
        raise InputError(f"'{word}' is not of the form key=value.")
    with _reading(word):
        return flatten(_plain(OmegaConf.from_dotlist([word])))


def configure(options: Options) -> TrainConfig:
    """Only the given `policy` keys count as set, so that the rest can come from `start_from`."""
    known = dict(fields(TrainConfig()))
    values = flatten({"reinforce": TrainConfig().reinforce.model_dump()})
    for key, value in options.items():
        if key not in known:
            raise InputError(_unknown(key, list(known)))
        is_list = get_origin(known[key][0].annotation) is list
        values[key] = [value] if is_list and isinstance(value, str) else value
    config = validated(TrainConfig, nested(values))
    if config.output:
        _check_output(Path(config.output).expanduser().resolve())
    return config


def validated[Model: BaseModel](model: type[Model], values: Mapping[str, Any]) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()]
        raise InputError(f"Bad setting. {'; '.join(faults)}.") from None


def read_mapping(path: Path) -> dict[str, Any]:
    with _reading(str(path)):
        values = yaml.safe_load(path.read_bytes()) or {}
    if not isinstance(values, dict):
        raise InputError(f"{path} should hold 'key: value' lines.")
    return values


def flatten(values: Mapping[str, Any], prefix: str = "") -> Options:
    flat: Options = {}
    for key, value in values.items():
        if isinstance(value, dict):
            flat |= flatten(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def nested(options: Options) -> dict[str, Any]:
    config = OmegaConf.create()
    for key, value in options.items():
        with _reading(key):
            OmegaConf.update(config, key, value)
    return _plain(config)


def fields(settings: BaseModel, prefix: str = "") -> Iterator[tuple[str, tuple[FieldInfo, Any]]]:
    """Each dotted key with its field and value."""
    for name, field in type(settings).model_fields.items():
        value = getattr(settings, name)
        if isinstance(value, BaseModel):
            yield from fields(value, f"{prefix}{name}.")
        else:
            yield prefix + name, (field, value)


def describe(config: BaseModel) -> str:
    """A line for each setting: its key, value and help."""
    return "\n".join(
        f"  {f'{key}={json.dumps(value, default=str)}':<38} {field.description or ''}".rstrip()
        for key, (field, value) in fields(config)
    )


def _source(word: str) -> Options:
    path = Path(word)
    if word in preset_names():
        return flatten(read_mapping(PRESETS / f"{word}.yaml"))
    if not path.is_file():
        raise InputError(
            f"'{word}' is not a file, a KEY=VALUE or a preset ({', '.join(preset_names())})."
        )
    if path.suffix.lower() in (".yaml", ".yml"):
        return flatten(read_mapping(path))
    return _source("fine-tune") | {"data.taxonomy": str(path.resolve())}


def _check_output(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"Cannot write the output {folder}: {nearest} is not a writable folder.")


def _plain(config: DictConfig) -> dict[str, Any]:
    """`${...}` stays text: a run's settings are recorded, so they must not draw in secrets."""
    return cast("dict[str, Any]", OmegaConf.to_container(config, resolve=False))


@contextmanager
def _reading(origin: str) -> Iterator[None]:
    try:
        yield
    except yaml.YAMLError as error:
        raise InputError(f"{origin} is not valid YAML: {error}") from None
    except OmegaConfBaseException as error:
        raise InputError(f"Bad setting {origin}: {str(error).splitlines()[0]}.") from None


def _unknown(key: str, known: list[str]) -> str:
    near = [each for each in known if each.startswith(f"{key}.") or each.endswith(f".{key}")]
    near = near or get_close_matches(key, known, n=2)
    hint = f"Did you mean {' or '.join(near)}?" if near else "--help lists them all."
    return f"There is no setting '{key}'. {hint}"
