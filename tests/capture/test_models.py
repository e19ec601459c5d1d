"""Mining with a model, against mock providers, and with the connected agent in its place."""

import json
import re

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.scratch import AGENT, WAYPOST

CLAIM = "`total` takes net prices, because tax is added at the checkout."
KEYS = {"OPENAI_API_KEY": "key-of-openai", "ANTHROPIC_API_KEY": "key-of-anthropic"}
REPLIES = {
    "openai": lambda text: {
        "choices": [{"message": {"content": text}}],
        "usage": {"prompt_tokens": 70, "completion_tokens": 7},
    },
    "anthropic": lambda text: {
        "content": [{"type": "thinking"}, {"type": "text", "text": text}],
        "usage": {"input_tokens": 70, "output_tokens": 7},
    },
    "ollama": lambda text: {"message": {"content": text}, "prompt_eval_count": 70, "eval_count": 7},
}


def claims_for(request, *claims):
    passage = json.loads(request["messages"][-1]["content"])[0]["id"]
    listed = [{"passage": passage, "text": text, "kind": "gotcha", "paths": paths} for text, *paths in claims]
    return json.dumps({"claims": listed})


def choose(repo, mock, provider="openai"):
    repo.write("AGENTS.md", "The cart works on net prices and leaves the tax to the checkout.")
    repo.write(".waypost/config.toml", f'[model]\nprovider = "{provider}"\nname = "small"\nurl = "{mock.url}/v1"\n')
    repo.env |= KEYS
    mock.answer = lambda _, request: REPLIES[provider](claims_for(request, [CLAIM, "cart.py"]))


@pytest.mark.parametrize(
    ("provider", "path", "header", "schema_at"),
    [
        ("openai", "chat/completions", "Authorization", ("response_format", "json_schema", "schema")),
        ("anthropic", "messages", "x-api-key", ("output_config", "format", "schema")),
        ("ollama", "api/chat", "", ("format",)),
    ],
)
def test_a_model_is_called_only_when_chosen_trusted_and_asked_for(repo, mock, provider, path, header, schema_at):
    choose(repo, mock, provider)

    assert repo.json("mine", "repo")["results"] == []
    assert "not trusted" in repo.refusal("mine", "repo", "--model")
    assert mock.url in repo.run("trust", "--yes")
    assert "only a person" in repo.refusal("mine", "repo", "--model", env=AGENT)
    assert mock.requests == []

    mined = repo.json("mine", "repo", "--model")

    assert [(each["text"], each["source"]) for each in mined["results"]] == [(CLAIM, "AGENTS.md:1")]
    assert (mined["tokens"], mined["spending"]) == (77, "small used 77 tokens (77 of today's 200,000).")
    ((asked_at, headers, schema),) = mock.requests
    assert (asked_at, schema["model"]) == (f"/v1/{path}", "small")
    assert [name for name, value in headers.items() if "key-of-" in value] == [header] * bool(header)
    for key in schema_at:
        schema = schema[key]
    assert schema["required"] == ["claims"]
    assert repo.json("mine", "repo", "--model")["tokens"] == 0


def test_a_key_alone_chooses_nothing(repo):
    assert "no model is chosen" in repo.refusal("mine", "commits", "--model", env=KEYS)


def test_a_claim_about_what_does_not_exist_is_dropped(repo, mock):
    choose(repo, mock)
    repo.run("trust", "--yes")
    made_up = [
        ["Tax is added in the checkout module.", "checkout.py"],
        ["`add_tax()` rounds down."],
        ["See lib/tax.py for rates."],
    ]
    mock.answer = lambda _, request: REPLIES["openai"](claims_for(request, [CLAIM], *made_up))

    mined = repo.json("mine", "repo", "--model")

    assert ([each["text"] for each in mined["results"]], mined["dropped"]) == ([CLAIM], 3)


@pytest.mark.parametrize(
    ("fault", "calls", "cause"),
    [
        (REPLIES["openai"]('{"claims": [{"te'), 1, "not JSON"),
        (REPLIES["openai"]('{"claims": [{"text": 7}]}'), 1, "does not follow the schema"),
        (
            REPLIES["openai"]('{"claims": [{"passage": "1", "text": "x", "kind": "gotcha", "paths": []}]}'),
            1,
            "not given",
        ),
        ({"choices": []}, 1, "not its own"),
        (({"error": "bad key-of-openai"}, 401, {}), 1, 'answered 401: {"error": "bad "}'),
        (({"error": {"code": "insufficient_quota"}}, 429, {}), 1, "insufficient_quota"),
        (({}, 529, {"x-should-retry": "false"}), 1, "answered 529"),
        (({}, 429, {"retry-after-ms": "5"}), 3, "answered 429"),
        (None, 3, "could not be reached"),
    ],
)
def test_a_failure_is_named_and_the_next_run_goes_on(repo, mock, fault, calls, cause):
    choose(repo, mock)
    repo.run("trust", "--yes")
    good, mock.answer = mock.answer, lambda *_: fault

    assert cause in repo.json("mine", "repo", "--model", status=1)["problems"][0]
    assert len(mock.requests) == calls
    mock.answer = good
    assert len(repo.json("mine", "repo", "--model")["results"]) == 1


def test_the_cap_stops_a_run_before_it_is_passed_and_what_was_done_is_kept(repo, mock):
    choose(repo, mock)
    repo.write("AGENTS.md", "\n".join(f"- The part number {number} is about topic {number}." for number in range(20)))
    repo.run("config", "model.daily_tokens", "9000")
    repo.run("trust", "--yes")
    good = mock.answer
    mock.answer = lambda *request: good(*request) | {"usage": {"prompt_tokens": 4500}}

    mined = repo.json("mine", "repo", "--model", status=1)

    assert (len(mock.requests), len(mined["results"])) == (1, 1)
    assert "today's cap of 9,000" in mined["problems"][0]
    assert "cap" in repo.run("mine", "repo", "--model", status=1)
    assert len(mock.requests) == 1


def test_config_sets_up_the_users_ollama(repo, mock):
    repo.write("AGENTS.md", "The cart works on net prices and leaves the tax to the checkout.")
    repo.env["OLLAMA_HOST"] = mock.url.removeprefix("http://")
    installed = [
        {"name": "nomic-embed-text", "size": 9},
        {"name": "qwen:latest", "size": 5},
        {"name": "tiny", "size": 1},
    ]
    mock.answer = lambda _, request: (
        REPLIES["ollama"](claims_for(request, [CLAIM])) if request else {"models": installed}
    )

    assert "qwen:latest" in repo.run("config", "--ollama")
    assert len(repo.json("mine", "repo", "--model")["results"]) == 1
    assert "Did you mean 'tiny'" in repo.refusal("config", "--ollama", "tiyn")


def test_the_connected_agent_can_do_the_reading(repo):
    repo.write("AGENTS.md", "The cart works on net prices and leaves the tax to the checkout.")
    repo.run("mine", "repo")

    async def story():
        async with Client(StdioServerParameters(command=WAYPOST, args=["mcp"], cwd=repo.root, env=repo.env)) as client:
            prompt = (await client.get_prompt("extract-memories")).messages[0].content.text
            assert "> The cart works on net prices" in prompt
            passage = re.search(r"Passage (\w+)", prompt)[1]
            notes = [
                {"operation": "mine note", "arguments": {"text": text, "passage": passage}}
                for text in ("`net_total()` is net.", CLAIM)
            ]
            return [(await client.call_tool("run", each)).is_error for each in notes]

    assert anyio.run(story) == [True, False]
    assert [(each["text"], each["source"]) for each in repo.json("review", "list")["results"]] == [
        (CLAIM, "AGENTS.md:1")
    ]
