"""Replies on disk, one file each, so that no question is paid for twice."""

import hashlib
import json
import logging
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from raytaxo.advisor.client import Advisor
from raytaxo.advisor.connection import Completion
from raytaxo.advisor.questions import SYSTEM, Question
from raytaxo.files import replacing, user_folder

_STORED = TypeAdapter(Completion)


class ReplyCache:
    def __init__(self, advisor: Advisor) -> None:
        place = user_folder() / "advisor" if advisor.cache is True else advisor.cache
        self._folder = Path(place).expanduser() if place else None
        self._source = [advisor.url.rstrip("/"), advisor.model, SYSTEM]

    def get(self, question: Question) -> Completion | None:
        if self._folder is None:
            return None
        try:
            return _STORED.validate_json((self._folder / self._name(question)).read_bytes())
        except OSError, ValidationError:
            return None

    def put(self, question: Question, completion: Completion) -> None:
        if self._folder is None:
            return
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self._folder / self._name(question)) as scratch:
                scratch.write_bytes(_STORED.dump_json(completion))
        except OSError as error:
            logging.getLogger(__name__).warning("The advisor's answer was not cached: %s", error)

    def _name(self, question: Question) -> str:
        asked = json.dumps([*self._source, question.text]).encode()
        return f"{hashlib.sha256(asked).hexdigest()}.json"
