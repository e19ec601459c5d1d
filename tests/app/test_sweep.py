import pytest

from tests.scratch import AGENT
from waypost.app.itinerary import sample_path


def outcomes(result):
    return {f"{each['method']} {each['route']}": each["outcome"] for each in result["results"]}


def test_every_route_is_sorted_and_only_safe_requests_are_sent(repo, api):
    result = repo.json("app", "sweep", env=AGENT, status=1)
    assert outcomes(result) == {
        "GET /orders/{order_id}": "server error",
        **dict.fromkeys(("GET /stock", "GET /export"), "bad request"),
        "GET /me": "needs auth",
        "GET /moved": "redirect",
        **dict.fromkeys(("GET /health", "GET /search", "GET /about"), "ok"),
        **dict.fromkeys(("DELETE /orders/{order_id}", "GET /logout"), "skipped"),
    }
    assert result["summary"].endswith("2 skipped, 3 ok, 1 redirect, 1 needs auth, 2 bad request, 1 server error.")
    assert len(result["proposed"]) == 1
    assert not {"DELETE /orders/1", "GET /logout"} & set(api.requests())

    changed = repo.json("app", "sweep", "--diff", "--param", "order_id=42", "--token", "marmalade")
    assert {each["route"]: (each["was"], each["outcome"]) for each in changed["results"]} == {
        "/orders/{order_id}": ("500 server error", "not found"),
        "/me": ("401 needs auth", "ok"),
    }


def test_a_person_may_sweep_a_list_with_unsafe_methods(repo, api):
    repo.write("smoke.txt", "\ufeff# by hand\r\n/health\r\n\r\ndelete /orders/:id\r\nPUT /health\r\n")
    result = repo.json("app", "sweep", "smoke.txt", "--unsafe")
    assert outcomes(result) == {"GET /health": "ok", "DELETE /orders/:id": "ok", "PUT /health": "method not allowed"}

    repo.write("smoke.txt", "/health\n")
    assert repo.json("app", "sweep", "smoke.txt", "--diff")["gone"] == ["DELETE /orders/:id", "PUT /health"]


def test_one_route_that_hangs_or_hangs_up_spoils_no_other(repo, site):
    found = outcomes(repo.json("app", "sweep", "site.js", "--timeout", 1, status=1))
    assert (found["GET /hangup"], found["GET /account"]) == ("no connection", "needs auth")
    assert found["GET /endless"] == found["GET /calendar/:day"] == "ok"


@pytest.mark.parametrize(
    ("route", "path"),
    [
        ("/users/<int:pk>/posts/<slug:slug>/", "/users/1/posts/sample/"),
        ("/a/<uuid:key>", "/a/00000000-0000-4000-8000-000000000001"),
        ("/photos/:id(.:format)", "/photos/1"),
        ("/docs/[[...slug]]", "/docs"),
        ("/shops/{shop}", "/shops/a%2Fb%3F"),
    ],
)
def test_a_parameter_gets_a_value_that_fits_and_stays_in_its_segment(route, path):
    assert sample_path(route, {"shop": "a/b?"}) == path
