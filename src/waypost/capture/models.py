"""A language model that the user has chosen and trusted, asked for JSON within a daily number of tokens."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable
from typing import Any

import httpx2

from waypost.base import config, db
from waypost.base.clock import stamp
from waypost.base.errors import Refused, unknown
from waypost.base.jsonlines import dig
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.base.trust import is_trusted, trust
from waypost.base.web import Service, seconds_to_wait
from waypost.capture.ledger import Ledger

_LONGEST_REPLY = 4_000
_CHARACTERS_PER_TOKEN = 2
"""Fewer than in practice, so that the cap is kept to before a call and not after it."""


class Malformed(Refused):
    """The provider answered, and the answer is of no use."""


class Answer(Record):
    text: object
    is_cut: bool
    tokens: list[object]


class Provider(Record):
    url: str
    path: str
    key_variable: str
    headers: Callable[[str], dict[str, str]]
    request: Callable[[str, str, dict[str, Any]], dict[str, Any]]
    """From the instructions, the input and the schema."""
    answer: Callable[[Any], Answer]


def _chat(instructions: str, given: str) -> list[dict[str, str]]:
    return [{"role": "system", "content": instructions}, {"role": "user", "content": given}]


PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1",
        "chat/completions",
        "OPENAI_API_KEY",
        lambda key: {"Authorization": f"Bearer {key}"} if key else {},
        lambda instructions, given, schema: {
            "messages": _chat(instructions, given),
            "max_completion_tokens": _LONGEST_REPLY,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "claims", "schema": schema, "strict": True},
            },
        },
        lambda reply: Answer(
            reply["choices"][0]["message"]["content"],
            reply["choices"][0].get("finish_reason") == "length",
            [dig(reply, "usage", key) for key in ("prompt_tokens", "completion_tokens")],
        ),
    ),
    "anthropic": Provider(
        "https://api.anthropic.com/v1",
        "messages",
        "ANTHROPIC_API_KEY",
        lambda key: {"x-api-key": key, "anthropic-version": "2023-06-01"},
        lambda instructions, given, schema: {
            "system": instructions,
            "messages": _chat(instructions, given)[1:],
            "max_tokens": _LONGEST_REPLY,
            "output_config": {"format": {"type": "json_schema", "schema": schema}},
        },
        lambda reply: Answer(
            "".join(each["text"] for each in reply["content"] if each["type"] == "text"),
            reply.get("stop_reason") == "max_tokens",
            [dig(reply, "usage", key) for key in ("input_tokens", "output_tokens")],
        ),
    ),
    "ollama": Provider(
        "",
        "api/chat",
        "",
        lambda key: {},
        lambda instructions, given, schema: {
            "messages": _chat(instructions, given),
            "stream": False,
            "format": schema,
            "options": {"num_ctx": 16_384, "num_predict": _LONGEST_REPLY},  # the default context would cut the input
        },
        lambda reply: Answer(
            reply["message"]["content"],
            reply.get("done_reason") == "length",
            [reply.get(key) for key in ("prompt_eval_count", "eval_count")],
        ),
    ),
}


class Model:
    def __init__(self, ledger: Ledger) -> None:
        settings = config.load(ledger.project)
        kind, self.name, self._cap = (settings[f"model.{key}"] for key in ("provider", "name", "daily_tokens"))
        if not kind or not self.name:
            advice = "Set model.provider and model.name with `waypost config`, or run `waypost config --ollama`."
            raise Refused(f"no model is chosen. {advice}")
        if kind not in PROVIDERS:
            raise unknown("model.provider", kind, PROVIDERS)
        if not all(is_trusted(ledger.project, each) for each in to_trust(ledger.project)):
            raise Refused(f"sending text to {kind} is not trusted on this machine. See `waypost trust`.")
        self._ledger, self._provider, self._charged, self._unanswered = ledger, PROVIDERS[kind], 0, 0
        key = os.environ.get(self._provider.key_variable, "").strip() if self._provider.key_variable else ""
        if self._provider.key_variable and not key and not settings["model.url"]:
            raise Refused(f"{kind} needs a key. Set {self._provider.key_variable}.")
        patience = _patience_of_ollama if kind == "ollama" else _patience
        self._service = Service(kind, _url(settings), self._provider.headers(key), patience, timeout=600)

    def ask(self, instructions: str, given: str, schema: dict[str, Any]) -> Any:
        """The most that it can cost is set aside first, so that two runs at once cannot pass the cap."""
        most = len((instructions + given).encode()) // _CHARACTERS_PER_TOKEN + _LONGEST_REPLY
        with self._ledger.db:
            if self._spent_today() + most > self._cap:
                raise Refused(f"the next call could pass today's cap of {self._cap:,} tokens (model.daily_tokens).")
            self._spend(most)
        self._unanswered += most
        reply = self._service.ask(
            self._provider.path, {"model": self.name} | self._provider.request(instructions, given, schema)
        )
        self._unanswered -= most
        self._spend(0 if reply.is_success else -most)
        try:
            answer = self._provider.answer(self._service.json_in(reply))
        except (KeyError, IndexError, TypeError, AttributeError):
            raise Refused(f"{self._service.name} answered in a form that is not its own. Check model.url.") from None
        if counts := [each for each in answer.tokens if isinstance(each, int) and each >= 0]:
            self._spend(sum(counts) - most)
        try:
            return json.loads(str(answer.text).strip().removeprefix("```json").strip("`"))
        except (ValueError, RecursionError):
            raise Malformed(f"the model's reply {'was cut off' if answer.is_cut else 'is not JSON'}.") from None

    def spending(self) -> str:
        held = f", with {self._unanswered:,} set aside for a call that got no reply" * bool(self._unanswered)
        return f"{self.name} used {self.tokens:,} tokens ({self._spent_today():,} of today's {self._cap:,}{held})."

    @property
    def tokens(self) -> int:
        return self._charged - self._unanswered

    def _spent_today(self) -> int:
        return int(db.value(self._ledger.db, "SELECT tokens FROM spending WHERE day = ?", stamp(time.time())[:10]) or 0)

    def _spend(self, tokens: int) -> None:
        adding = "INSERT INTO spending VALUES (?1, ?2) ON CONFLICT DO UPDATE SET tokens = tokens + ?2"
        self._ledger.db.execute(adding, (stamp(time.time())[:10], tokens))
        self._charged += tokens


def to_trust(project: Project) -> list[str]:
    """Settings arrive through git, and these would send the project's text and a key to where they say."""
    settings = config.load(project)
    kind = settings["model.provider"]
    return [f"# send mined text to {kind} at {_url(settings)}"] if kind in PROVIDERS else []


def set_up_ollama(project: Project, wanted: str) -> dict[str, str]:
    """Choose a model that is installed already, by default the largest. Nothing is downloaded."""
    service = Service("Ollama", _ollama_url(), {}, _patience_of_ollama, timeout=10)
    try:
        listed = dig(service.json_in(service.ask("api/tags")), "models")
    except Refused as error:
        raise Refused(f"{error} Start it with `ollama serve`, or set OLLAMA_HOST.") from None
    # One that runs on Ollama's cloud takes no schema, and is not local.
    models = [each for each in listed or () if isinstance(each, dict) and not each.get("remote_host")]
    sizes = {
        str(each.get("name")): each.get("size") or 0
        for each in models
        if "bert" not in str(dig(each, "details", "family"))
    }
    sizes = {name: size for name, size in sizes.items() if "embed" not in name}
    if not sizes:
        raise Refused("Ollama has no chat model. Get one with `ollama pull`.")
    name = (
        next((each for each in sizes if wanted in (each, each.removesuffix(":latest"))), "")
        if wanted
        else max(sizes, key=sizes.__getitem__)
    )
    if not name:
        raise unknown("model", wanted, sizes)
    settings = {"model.provider": "ollama", "model.name": name, "model.url": ""}
    config.save(project, settings)
    for each in to_trust(project):
        trust(project, each)
    return settings


def _url(settings: dict[str, Any]) -> str:
    return str(settings["model.url"] or PROVIDERS[settings["model.provider"]].url or _ollama_url()).rstrip("/")


def _ollama_url() -> str:
    """As Ollama reads it, a bare host has its usual port. 0.0.0.0 is where it listens, and no address to call."""
    host = (os.environ.get("OLLAMA_HOST", "").strip() or "127.0.0.1").replace("0.0.0.0", "127.0.0.1")
    return host if "://" in host else f"http://{host}" + ":11434" * (":" not in host.rpartition("]")[2])


def _patience(reply: httpx2.Response) -> float | None:
    """OpenAI's and Anthropic's SDKs share these rules."""
    is_passing = reply.status_code in (408, 409, 429) or reply.is_server_error
    should_retry = {"true": True, "false": False}.get(reply.headers.get("x-should-retry", ""), is_passing)
    if not should_retry or "insufficient_quota" in reply.text:
        return None
    milliseconds = reply.headers.get("retry-after-ms", "")
    return int(milliseconds[:12]) / 1000 if milliseconds.isdecimal() else seconds_to_wait(reply) or 0


def _patience_of_ollama(reply: httpx2.Response) -> float | None:
    return 0 if reply.status_code in (429, 502, 503) else None
