"""One question to a server that speaks the OpenAI chat protocol, and its reply."""

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from raytaxo.advisor.client import KEY_VARIABLE, Advisor
from raytaxo.advisor.questions import SYSTEM, Question
from raytaxo.errors import AdvisorError

if TYPE_CHECKING:
    from openai import OpenAI

RETRIES = 4


class Completion(NamedTuple):
    text: str
    tokens: int
    whole: bool = True


class _Body(BaseModel):
    """What is read of a reply. The client checks nothing, and servers leave out much else."""

    class Choice(BaseModel):
        class Message(BaseModel):
            content: str | None = None

        message: Message
        finish_reason: str | None = None

    class Usage(BaseModel):
        total_tokens: int | None = None

    choices: list[Choice] = Field(min_length=1)
    usage: Usage | None = None


class Dialect(NamedTuple):
    structured: bool
    cold: bool
    limit: str


# Hosted reasoning models refuse a temperature and `max_tokens`, and some servers a schema.
_DIALECTS = [
    Dialect(True, True, "max_tokens"),
    Dialect(True, False, "max_completion_tokens"),
    Dialect(False, True, "max_tokens"),
    Dialect(False, False, "max_completion_tokens"),
]


class Connection:
    def __init__(self, advisor: Advisor) -> None:
        self._advisor = advisor
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise AdvisorError(f"{KEY_VARIABLE} holds characters that no key has.")
        self._dialects = _DIALECTS

    @cached_property
    def _client(self) -> OpenAI:
        from openai import OpenAI, omit

        # Given no key, the client would send the user's OpenAI account to any server.
        account: dict[str, Any] = {"OpenAI-Organization": omit, "OpenAI-Project": omit}
        return OpenAI(
            base_url=self._advisor.url,
            api_key=self._key or "none",
            timeout=self._advisor.timeout,
            max_retries=RETRIES,
            default_headers=account,
        )

    def complete(self, question: Question, most_tokens: int | None) -> Completion:
        import openai

        try:
            body = self._post(question, most_tokens)
        except openai.APITimeoutError:
            problem = f"did not answer within {self._advisor.timeout:g} seconds."
        except openai.APIConnectionError:
            problem = "cannot be reached. Is its server running?"
        except openai.AuthenticationError, openai.PermissionDeniedError:
            problem = f"{'refused the key in' if self._key else 'needs a key in'} {KEY_VARIABLE}."
        except openai.APIStatusError as error:
            said = " ".join(self._without_key(error.response.text).split())
            problem = f"answered with status {error.status_code}: {said[:300]!r}"
            problem += " Check the model's name, and the /v1 in the URL." * (
                error.status_code == 404
            )
        else:
            return self._completion(question, body)
        # Raised out here so that the client's error, which holds the key, is not attached.
        raise AdvisorError(f"The advisor {self._advisor.model} {problem}")

    def _post(self, question: Question, most_tokens: int | None) -> str:
        from openai import BadRequestError, UnprocessableEntityError

        dialects, refusals = self._dialects, []
        for at, dialect in enumerate(dialects):
            options: dict[str, Any] = {"temperature": 0} if dialect.cold else {}
            if dialect.structured:
                form = {"name": "answer", "schema": question.schema()}
                options["response_format"] = {
                    "type": "json_schema",
                    "json_schema": form | {"strict": True},
                }
            if most_tokens is not None:
                options[dialect.limit] = most_tokens
            try:
                response = self._client.chat.completions.with_raw_response.create(
                    model=self._advisor.model,
                    messages=[
                        {"role": "system", "content": SYSTEM},
                        {"role": "user", "content": question.text},
                    ],
                    **options,
                )
            except (BadRequestError, UnprocessableEntityError) as refusal:
                refusals.append(refusal)
            else:
                self._dialects = dialects[at:]
                return response.text
        raise refusals[0]

    def _completion(self, question: Question, body: str) -> Completion:
        try:
            reply = _Body.model_validate_json(body)
        except ValidationError:
            return Completion("", question.tokens, whole=False)
        choice = reply.choices[0]
        return Completion(
            self._without_key(choice.message.content or ""),
            (reply.usage and reply.usage.total_tokens) or question.tokens,
            whole=choice.finish_reason != "length",
        )

    def _without_key(self, text: str) -> str:
        """A key as short as a local server's "1" is no secret, and replies are full of it."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text
