"""`mine prs`, against mock forges."""

import time

import pytest

RULE = "We never use floats for money, because `sum` loses cents."
OTHER_RULE = "Could it be shorter?\n\nOur handlers always return `Result` objects."
PULLS = "/api/v3/repos/acme/shop/pulls"


def pull(number, **more):
    return {"number": number, "merged_at": "x", "updated_at": "1", "user": {"login": "ann"}} | more


def comment(key, body, by="bob", line=None, **more):
    about = {"path": "cart.py", "line": line, "original_line": 2, "html_url": f"https://forge.test/c/{key}"}
    return {"id": key, "body": body, "user": {"login": by, "type": "Bot" if "[" in by else "User"}} | about | more


@pytest.fixture
def github(repo, mock):
    repo.git("remote", "add", "origin", mock.url.replace("//", "//ann:hunter2@") + "/acme/shop.git")
    repo.env |= {"GH_HOST": mock.url, "GH_ENTERPRISE_TOKEN": "for-this-host", "GITHUB_TOKEN": "for-github"}
    mock.pages = {
        PULLS: ([pull(3, merged_at=None), pull(2)], 200, {"Link": f'<{mock.url}/api/v3/second>; rel="next"'}),
        "/api/v3/second": [pull(1)],
        f"{PULLS}/2/comments": [
            comment(1, f"@ann {RULE}\n```suggestion\nx\n```"),
            comment(2, "We always log in JSON here, because Loki parses it.", line=2),
            comment(3, "We never call Stripe twice, because it charges again."),
            comment(4, "I disagree", by="ann", in_reply_to_id=3),
            comment(5, "Always pin Docker images, because tags move.", by="lint[bot]"),
            comment(6, "Rename this to `amount`."),
        ],
        f"{PULLS}/1/comments": [comment(7, OTHER_RULE, line=2), comment(8, "Done", by="ann", in_reply_to_id=7)],
    }
    mock.answer = lambda path, _: mock.pages[path.partition("?")[0]]
    return mock


def test_threads_that_led_to_a_change_are_proposed_once(repo, github):
    results = repo.json("mine", "prs")["results"]

    assert [(each["text"], each["source"][-3:], each["paths"]) for each in results] == [
        (RULE, "c/1", ["cart.py"]),
        ("Our handlers always return `Result` objects.", "c/7", ["cart.py"]),
    ]
    assert {headers["Authorization"] for _, headers, _ in github.requests} == {"Bearer for-this-host"}
    assert github.requests[0][1]["User-Agent"].startswith("waypost/")
    github.requests.clear()
    assert repo.json("mine", "prs")["results"] == []
    assert not [path for path, _, _ in github.requests if "comments" in path]


@pytest.mark.parametrize("fault", ["limit", "drop"])
def test_a_long_rate_limit_or_a_dropped_connection_keeps_what_was_read(repo, github, fault):
    headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 1800)}
    last, good = f"{PULLS}/1/comments", github.pages[f"{PULLS}/1/comments"]
    github.pages[last] = ({"message": "API rate limit exceeded"}, 403, headers) if fault == "limit" else None

    first = repo.json("mine", "prs", status=1)
    github.pages[last] = good

    assert [each["text"] for each in first["results"]] == [RULE]
    assert ("no request for 30 min" if fault == "limit" else "could not be reached") in first["problems"][0]
    assert repo.json("mine", "prs")["read"] == "1 pull request"


def test_a_short_rate_limit_is_waited_out(repo, github):
    limits, answer = [({}, 429, {"Retry-After": "1"})], github.answer
    github.answer = lambda *request: limits.pop() if limits else answer(*request)

    assert repo.json("mine", "prs")["read"] == "2 pull requests"


@pytest.mark.parametrize("header", ["Link", "Location"])
def test_the_token_goes_to_no_other_host(repo, github, new_mock, header):
    other = new_mock()
    github.pages[PULLS] = (
        ([], 200, {"Link": f'<{other.url}/x>; rel="next"'}) if header == "Link" else ({}, 301, {"Location": other.url})
    )

    assert "another host" in repo.refusal("mine", "prs")
    repo.git("remote", "set-url", "origin", f"{other.url}/acme/shop")
    assert "set GH_HOST" in repo.refusal("mine", "prs")
    assert other.requests == []


def test_a_repository_that_cannot_be_seen_says_what_to_set(repo, github):
    github.pages[PULLS] = ({"message": "Not Found"}, 404, {})

    assert "Set GH_ENTERPRISE_TOKEN" in repo.refusal("mine", "prs")
    repo.git("remote", "remove", "origin")
    assert "no git remote" in repo.refusal("mine", "prs")


def test_gitlab(repo, mock):
    repo.git("remote", "add", "origin", f"{mock.url}/acme/web/shop.git")
    note = {"id": 5, "body": RULE, "author": {"username": "bob"}, "position": {"new_path": "cart.py"}}
    changed = {"system": True, "body": "changed this line in [version 2 of the diff](/x)"}
    requests = "/api/v4/projects/acme%2Fweb%2Fshop/merge_requests"
    pages = {
        requests: [{"iid": 4, "id": 900, "author": {"username": "ann"}, "web_url": "https://forge.test/4"}],
        f"{requests}/4/discussions": [
            {"notes": [note, changed]},
            {"notes": [note | {"body": OTHER_RULE}]},
            {"notes": None},
        ],
    }
    mock.answer = lambda path, _: pages[path.partition("?")[0]]

    (proposal,) = repo.json("mine", "prs", env={"GITLAB_HOST": mock.url, "GITLAB_TOKEN": "for-gitlab"})["results"]

    assert (proposal["text"], proposal["source"]) == (RULE, "https://forge.test/4#note_5")
    assert mock.requests[0][1]["Authorization"] == "Bearer for-gitlab"


@pytest.mark.parametrize(
    ("reply", "is_agreed"),
    [("No, I haven't changed this: it is slow.", False), ("Fixed, it won't happen again.", True)],
)
def test_the_authors_reply_decides(repo, github, reply, is_agreed):
    github.pages[f"{PULLS}/1/comments"][1]["body"] = reply

    assert len(repo.json("mine", "prs")["results"]) == 1 + is_agreed
