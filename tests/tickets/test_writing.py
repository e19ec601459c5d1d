"""Creating, commenting and moving, against mocks."""

import pytest

from waypost.base.errors import Refused

ISSUE = "/rest/api/2/issue"
DONE = (b"", 204, {})


def transition(key, name, status, category):
    return {"id": key, "name": name, "to": {"name": status, "statusCategory": {"key": category}}}


def test_jira(do, jira):
    moves = [
        transition("1", "Give up", "Won't Do", "done"),
        transition("2", "Ship it", "Released", "done"),
        transition("3", "Begin", "Coding", "indeterminate"),
        transition("4", "Ask for review", "In Review", "indeterminate"),
    ]
    jira.pages |= {
        f"POST {ISSUE}": {"key": "ABC-13"},
        f"POST {ISSUE}/ABC-12/comment": {"id": "1"},
        f"GET {ISSUE}/ABC-12/transitions": {"transitions": moves},
        f"POST {ISSUE}/ABC-12/transitions": DONE,
    }

    created = do("ticket create", title="Add\ntax", description="Why", type="bug", as_agent=True)
    do("ticket comment", id="ABC-12", text="Fixed\r\nin 1.4")
    moved = [do("ticket transition", id="ABC-12", status=each) for each in ("in-review", "begin", "done", "open")]

    assert created.render() == f"Created ticket ABC-13 > Add tax (Bug)\n{jira.url}/browse/ABC-13"
    assert [(each.action, each.ticket.status) for each in moved] == [
        ("moved", "In Review"),
        ("moved", "Coding"),
        ("moved", "Released"),
        ("unchanged", "Open"),
    ]
    fields = {"project": {"key": "ABC"}, "issuetype": {"name": "Bug"}, "summary": "Add tax", "description": "Why"}
    assert [body for _, body in jira.changes] == [
        {"fields": fields},
        {"body": "Fixed\nin 1.4"},
        *({"transition": {"id": key}} for key in "432"),
    ]
    with pytest.raises(Refused, match=r"Choose from: Coding, In Review\."):
        do("ticket transition", id="ABC-12", status="started")


def test_github(do, tracker, connect):
    connect("github", "acme/shop")
    issues, issue = "/api/v3/repos/acme/shop/issues", {"number": 7, "title": "Add tax", "state": "open"}
    tracker.pages = {
        f"POST {issues}": issue,
        f"GET {issues}/7": issue,
        f"GET {issues}/8": issue | {"pull_request": {}},
        f"POST {issues}/7/comments": {},
        f"PATCH {issues}/7": lambda change: issue | change,
    }

    assert do("ticket create", title="Add tax", type="bug").ticket.id == "#7"
    do("ticket comment", id="#7", text="Soon")
    statuses = [do("ticket transition", id="7", status=each).ticket.status for each in ("done", "won't fix", "open")]
    with pytest.raises(Refused, match="is a pull request"):
        do("ticket transition", id="8", status="done")

    assert statuses == ["closed", "not planned", "open"]
    assert [body for _, body in tracker.changes] == [
        {"title": "Add tax", "body": "", "labels": ["bug"]},
        {"body": "Soon"},
        {"state": "closed", "state_reason": "completed"},
        {"state": "closed", "state_reason": "not_planned"},
    ]


def test_gitlab_takes_no_line_as_a_command(do, tracker, connect):
    connect("gitlab", "acme/shop")
    issues, issue = "/api/v4/projects/acme%2Fshop/issues", {"id": 900, "iid": 7, "title": "Add tax", "state": "opened"}
    tracker.pages = {
        f"POST {issues}": issue,
        f"GET {issues}/7": issue,
        f"POST {issues}/7/notes": {},
        f"PUT {issues}/7": issue | {"state": "closed"},
    }

    assert do("ticket create", title="Add tax", description="/assign @eve").ticket.id == "#7"
    do("ticket comment", id="7", text="See a/b\n```\n/usr/bin\n```\n/close")
    assert do("ticket transition", id="7", status="Closed").ticket.status == "closed"

    assert [body for _, body in tracker.changes] == [
        {"title": "Add tax", "description": "\\/assign @eve", "labels": ""},
        {"body": "See a/b\n```\n /usr/bin\n```\n\\/close"},
        {"state_event": "close"},
    ]


def test_linear(do, tracker, connect):
    connect("linear", "ENG")
    states = [{"id": "s1", "name": "Todo", "type": "unstarted"}, {"id": "s2", "name": "Shipped", "type": "completed"}]
    issue = {
        "id": "u7",
        "identifier": "ENG-7",
        "title": "Tax",
        "state": states[0],
        "team": {"states": {"nodes": states}},
    }
    answers = {
        "teams": {"nodes": [{"id": "t1"}]},
        "issueLabels": {"nodes": [{"id": "l0", "team": {"id": "t0"}}, {"id": "l1", "team": None}]},
        "issue": issue,
        "issueCreate": {"success": True, "issue": issue},
        "issueUpdate": {"success": True, "issue": issue | {"state": states[1]}},
        "commentCreate": {"success": True},
    }
    tracker.pages["POST /graphql"] = lambda asked: {
        "data": {name: answer for name, answer in answers.items() if f"{{{name}(" in asked["query"]}
    }

    assert do("ticket create", title='Tax"}', type="bug").ticket.id == "ENG-7"
    do("ticket comment", id="7", text="Soon")
    assert do("ticket transition", id="7", status="done").ticket.status == "Shipped"

    assert [body["variables"] for _, body in tracker.changes if body["query"].startswith("mutation")] == [
        {"input": {"teamId": "t1", "title": 'Tax"}', "description": "", "labelIds": ["l1"]}},
        {"input": {"issueId": "u7", "body": "Soon"}},
        {"id": "u7", "input": {"stateId": "s2"}},
    ]
    answers["commentCreate"] = {"success": False}
    with pytest.raises(Refused, match="did not make the change"):
        do("ticket comment", id="7", text="Soon")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (None, "may have made the change"),
        (({}, 502, {}), "may have made the change"),
        (({}, 301, {"Location": f"{ISSUE}/ABC-12"}), "has moved"),
    ],
)
def test_a_write_in_doubt_is_neither_repeated_nor_called_done(do, jira, answer, cause):
    jira.pages[f"POST {ISSUE}/ABC-12/comment"] = answer
    with pytest.raises(Refused, match=cause):
        do("ticket comment", id="ABC-12", text="Fixed")
    assert len(jira.changes) == 1


def test_what_should_not_be_sent_is_not(do, jira, connect):
    for text, cause in (("use ghp_" + "a1B2" * 9, "hold a secret"), (" \n", "is empty"), ("x" * 32_001, "is over")):
        with pytest.raises(Refused, match=cause):
            do("ticket comment", id="ABC-12", text=text)
    connect("youtrack")
    with pytest.raises(Refused, match="only reads from YouTrack"):
        do("ticket create", title="Add tax")
    assert jira.requests == []
