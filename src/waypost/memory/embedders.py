"""What turns a text into a vector: the local model, or a provider that the user chose."""

from __future__ import annotations

import json
import os
import time
from functools import cache
from typing import Any

from waypost.base import config
from waypost.base.caller import is_for_the_gateway
from waypost.base.clock import DAY
from waypost.base.errors import Refused, unknown
from waypost.base.files import tail, write_atomically
from waypost.base.project import Project, user_state
from waypost.base.trust import is_trusted

LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2"
_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
# Provider -> its usual model and address.
_PROVIDERS = {
    "openai": ("text-embedding-3-small", "https://api.openai.com/v1"),
    "ollama": ("nomic-embed-text", "http://localhost:11434"),
    "bedrock": ("amazon.titan-embed-text-v2:0", ""),
}
_TIMEOUT = 20


class Unavailable(Exception):
    """Recall goes on with keywords. An empty message means that the user has been told."""


class Embedder:
    name: str
    batch = 1

    def vectors(self, texts: list[str]) -> list[Any]:
        raise NotImplementedError


def embedder_of(project: Project, *, retry: bool = False) -> Embedder:
    """With `retry`, a download that failed today is tried again."""
    settings = config.load(project)
    provider, model, url = (settings[f"embeddings.{key}"] for key in ("provider", "model", "url"))
    if provider == "off":
        raise Unavailable("")
    if provider == "local":
        return Local(model or LOCAL_MODEL, _folder_of(project, model or LOCAL_MODEL, retry))
    if provider not in _PROVIDERS:
        raise unknown("embeddings.provider", provider, ["local", "off", *_PROVIDERS])
    if not all(is_trusted(project, each) for each in to_trust(project)):
        raise Unavailable(f"{provider} is not trusted on this machine; see `waypost trust`")
    _insist_on_the_network()
    return Remote(provider, model or _PROVIDERS[provider][0], url or _PROVIDERS[provider][1])


def to_trust(project: Project) -> list[str]:
    """Settings arrive through git, and these would send claims and a key to where they say."""
    settings = config.load(project)
    provider = settings["embeddings.provider"]
    where = settings["embeddings.url"] or _PROVIDERS.get(provider, ("", ""))[1] or "AWS"
    return [f"# send memories and queries to {provider} at {where}"] * (provider in _PROVIDERS)


def _insist_on_the_network() -> None:
    if is_for_the_gateway():
        raise Unavailable("a request in a file may not use the network")


class Local(Embedder):
    def __init__(self, name: str, folder: str) -> None:
        self.name, self._folder = name, folder

    def vectors(self, texts: list[str]) -> list[Any]:
        """One at a time, since a quantised model's answer depends on the rest of its batch."""
        import numpy

        tokenizer, session = _loaded(self._folder)
        vectors = []
        for text in texts:
            ids = numpy.array([tokenizer.encode(text[:2000], padding=None).ids], dtype=numpy.int64)
            inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
            vectors.append(
                session.run(None, {each.name: inputs[each.name] for each in session.get_inputs()})[0][0].mean(0)
            )
        return vectors


@cache
def _loaded(folder: str) -> tuple[Any, Any]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer
    except ImportError:
        raise Unavailable("onnxruntime is not installed for this system") from None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    tokenizer, model = (os.path.join(folder, name) for name in _FILES)
    try:
        return Tokenizer.from_file(tokenizer).compile(), onnxruntime.InferenceSession(
            model, options, ["CPUExecutionProvider"]
        )
    except Exception as error:  # both libraries raise plain exceptions
        raise Unavailable(f"the model in {folder} cannot be loaded ({str(error)[:100]})") from None


def _folder_of(project: Project, model: str, retry: bool) -> str:
    """Where it was fetched to is noted, since importing the hub's client takes longer than loading the model."""
    note = os.path.join(user_state(), "models", "".join(each if each.isalnum() else "-" for each in model[-200:]))
    for folder in (os.path.join(project.root, os.path.expanduser(model)), os.fsdecode(tail(note, 4096))):
        if folder and all(os.path.isfile(os.path.join(folder, name)) for name in _FILES):
            return folder
    if not retry and os.path.exists(note) and not os.path.getsize(note) and time.time() - os.path.getmtime(note) < DAY:
        raise Unavailable("")
    _insist_on_the_network()
    os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_VERBOSITY": "error"}
    try:
        from huggingface_hub import hf_hub_download

        folder = os.path.dirname([hf_hub_download(model, name) for name in _FILES][0])  # noqa: RUF015
    except Exception as error:  # the hub's client passes on its HTTP library's errors too
        folder, cause = "", type(error).__name__
    try:  # noqa: SIM105
        write_atomically(note, os.fsencode(folder))
    except OSError:
        pass  # a sandbox; the hub's own cache is asked each time
    if not folder:
        raise Unavailable(f"{model} could not be fetched ({cause}); `waypost index` tries again")
    return folder


class Remote(Embedder):
    def __init__(self, provider: str, model: str, url: str) -> None:
        self.name, self.batch = f"{provider} {url} {model}", 1 if provider == "bedrock" else 64
        self._provider, self._model, self._url = provider, model, url.rstrip("/")

    def vectors(self, texts: list[str]) -> list[Any]:
        try:
            if self._provider == "bedrock" or not texts:
                return [self._from_bedrock(text) for text in texts]
            if self._provider == "ollama":
                vectors = list(self._post("/api/embed", texts, "")["embeddings"])
            else:
                answers = self._post("/embeddings", texts, os.environ.get("OPENAI_API_KEY", ""))["data"]
                vectors = [each["embedding"] for each in sorted(answers, key=lambda each: each["index"])]
            return [[float(number) for number in vector] for vector, _ in zip(vectors, texts, strict=True)]
        except Refused:
            raise
        except Exception as error:  # whatever a provider does, keywords still answer
            raise Unavailable(
                f"{self._provider} did not answer ({type(error).__name__} {getattr(error, 'code', '')})"
            ) from None

    def _post(self, path: str, texts: list[str], key: str) -> Any:
        from urllib.request import Request, urlopen

        body = json.dumps({"model": self._model, "input": texts}).encode()
        request = Request(self._url + path, body, {"Content-Type": "application/json"})
        if key:
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        with urlopen(request, timeout=_TIMEOUT) as reply:
            return json.load(reply)

    def _from_bedrock(self, text: str) -> Any:
        reply = _bedrock(self._url).invoke_model(modelId=self._model, body=json.dumps({"inputText": text}))
        return json.load(reply["body"])["embedding"]


@cache
def _bedrock(url: str) -> Any:
    try:
        import boto3  # type: ignore[import-untyped]
    except ImportError:
        raise Refused("Bedrock needs an extra. Run `pip install 'waypost[bedrock]'`.") from None
    return boto3.client("bedrock-runtime", endpoint_url=url or None)
