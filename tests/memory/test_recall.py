"""Recall by meaning, with the real local model and with mock providers; and what is volunteered."""

import json
import os
import re
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import apsw
import pytest

HUB = {key: value for key, value in os.environ.items() if re.match("HF_|SSL_|.*_PROXY$", key, re.IGNORECASE)}
ONLINE = {"HF_HOME": str(Path.home() / ".cache/huggingface")} | HUB | {"HF_HUB_OFFLINE": "0"}
MEMORIES = {
    "Amounts are stored as integer cents, never floats": "convention",
    "The payment webhook can arrive twice, so its handler checks the event id": "gotcha",
    "Images are resized by a background worker": "architecture",
}


@pytest.fixture
def shop(repo):
    lines = (json.dumps({"text": text, "kind": kind}) for text, kind in MEMORIES.items())
    repo.run("remember", "--from", "-", stdin="\n".join(lines))
    return repo


@pytest.fixture
def provider():
    """It speaks all three protocols, and puts texts about money on one axis and the rest on another."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append((self.path, self.headers["Authorization"]))
            texts = body.get("input") or [body["inputText"]]
            vectors = [[1, 0] if re.search("cents|money", text) else [0, 1] for text in texts]
            data = [{"index": at, "embedding": each} for at, each in enumerate(vectors)][::-1]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"data": data, "embeddings": vectors, "embedding": vectors[0]}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def test_other_words_for_the_same_thing_are_understood(shop):
    found = shop.json("recall", "how do we represent money", env=ONLINE)

    assert found["results"][0]["text"].startswith("Amounts are stored")
    assert found["warnings"] == []
    assert shop.json("recall", "duplicate billing notifications")["results"][0]["kind"] == "gotcha"


def test_a_server_makes_vectors_unasked_and_sees_hand_edits(shop, request):
    shop.env |= ONLINE
    server = request.getfixturevalue("server")
    assert "Amounts are stored" in server.call("recall", query="how do we represent money").partition("\n")[0]

    file = shop.write(".waypost/memory/decision/new.md", "Parcels go by courier\n")
    assert "Parcels" in server.call("recall", query="shipping").partition("\n")[0]
    file.write_text("Parcels go by drone\n")
    assert "drone" in server.call("recall", query="parcels")

    shop.remember("Logs are kept for a year")
    cache = apsw.Connection(str(next((shop.root / ".waypost/cache").rglob("memory-*.db"))))
    deadline = time.monotonic() + 30
    while cache.execute("SELECT 1 FROM files WHERE digest NOT IN (SELECT digest FROM vectors)").fetchall():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_offline_it_says_so_once_and_uses_keywords(shop):
    assert shop.json("recall", "webhook")["warnings"] == []

    first, second = (shop.json("recall", "resized thumbnails") for _ in range(2))

    assert "keywords only" in first["warnings"][0]
    assert second["warnings"] == []
    assert [each["kind"] for each in second["results"]] == ["architecture"]


@pytest.mark.parametrize(
    ("name", "path"), [("openai", "/embeddings"), ("ollama", "/api/embed"), ("bedrock", "/model/amazon.titan")]
)
def test_a_provider_is_sent_nothing_until_it_is_trusted(shop, provider, name, path):
    url, requests = provider
    shop.run("config", "embeddings.provider", name)
    shop.run("config", "embeddings.url", url)
    shop.env |= {"OPENAI_API_KEY": "k", "AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "b"}
    shop.env |= {"AWS_DEFAULT_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true"}

    assert "not trusted" in shop.json("recall", "money")["warnings"][0]
    assert requests == []

    assert url in shop.run("trust", "--yes")
    assert [each["kind"] for each in shop.json("recall", "money")["results"]] == ["convention"]
    assert requests[0][0].startswith(path)
    assert (requests[0][1] == "Bearer k") == (name == "openai")


def test_pages_and_session_summaries_are_covered(shop):
    shop.run("page", "run", "--set", "Start it with make.\n\nThe webhook needs a tunnel.")
    shop.run("done", "Moved the webhook to a queue")

    found = shop.json("recall", "webhooks")

    assert found["pages"] == [{"file": ".waypost/pages/run.md", "text": "The webhook needs a tunnel."}]
    assert [(each["kind"], each["text"]) for each in found["unreviewed"]] == [
        ("session summary", "Moved the webhook to a queue")
    ]


def test_scope_trust_and_use_break_ties(repo):
    repo.write("gone.py", "")
    stale = repo.remember("Pricing rounds up", "--path", "gone.py")
    plain, scoped = repo.remember("Pricing rounds down"), repo.remember("Pricing rounds off", "--path", "cart.py")
    (repo.root / "gone.py").unlink()

    def ranked(*options):
        return [each["id"] for each in repo.json("recall", "pricing", *options)["results"]]

    assert ranked()[-1] == stale
    assert ranked("--path", "cart.py") == [scoped, plain]
    other = repo.remember("Pricing rounds out")
    repo.run("memory", "show", other)
    assert ranked()[0] == other
    for _ in range(2):
        repo.run("memory", "show", plain)
    assert ranked()[0] == plain


def test_a_prompt_gets_a_strong_match_once_and_a_weak_one_never(shop):
    session = shop.session("a")

    assert session.prompt("Add a page that lists images") == ""
    assert "can arrive twice" in session.prompt("Fix the bug in the payment webhook")
    assert session.prompt("The payment webhook is still broken") == ""


def test_the_brief_has_what_matches_its_task(shop):
    shop.session("a").prompt("Fix the bug in the payment webhook")

    assert "Known about this task:\n- [gotcha] The payment webhook" in shop.run("resume")
