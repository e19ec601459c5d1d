import json
import os
import subprocess
from urllib.parse import quote

import httpx2
import pytest

from tests.scratch import AGENT, WAYPOST

LOGIN = 'url = "/login"\n[fields]\nuser = "ann"\npin = "{}"\n'


def page_of(html):
    return f"/html?is={quote(html)}"


def problems(result):
    return {(each["kind"], each["message"]): each["pages"] for each in result["results"]}


def test_a_crawl_finds_each_planted_fault_and_neither_logs_out_nor_deletes(repo, site, browser):
    result = repo.json("app", "audit", env=AGENT, status=1)
    assert problems(result) == {
        ("exception", "ReferenceError: cart is not defined"): ["/cart"],
        ("rejection", "Error: no coupon"): ["/cart"],
        ("failed request", "GET /missing.png answered 404"): ["/cart"],
        ("failed request", "GET /api/total answered 500"): ["/cart"],
        ("console error", "no total"): ["/cart"],
        ("console warning", "old widget"): ["/", "/cart", "/help"],
    }
    assert [each["url"] for each in result["pages"]] == ["/", "/cart", "/help", "/out", "/calendar/1"]
    assert not {"GET /logout", "GET /items/3"} & set(site.requests())
    (proposal,) = repo.json("review", "list")["results"]
    assert proposal["text"].startswith("`GET /api/total` answers 500 with `TypeError`")
    assert problems(repo.json("app", "errors")) == problems(result)


def test_nothing_on_a_page_takes_the_gateway_to_another_origin_or_posts_for_it(repo, site, browser, bystander):
    ways = f"""<img src="{bystander.url}/image"><iframe src="{bystander.url}/frame"></iframe><script>
        new WebSocket("{bystander.url}/socket"); open("{bystander.url}/popup");
        setTimeout(() => location = "{bystander.url}/script", 50)</script>"""
    ways += "<script>fetch('/login', {method: 'POST'})</script>"
    pages = (f"/out?to={bystander.url}/redirect", page_of(ways))
    done = repo.call("app", "audit", *pages, "--json", env=AGENT | {"WAYPOST_OFFLINE": "1"})
    assert f"http://localhost:{site.port}/login" in json.loads(done.stdout)["blocked"]
    assert "POST /login" not in site.requests()
    assert f"{bystander.url}/redirect" in json.loads(done.stdout)["blocked"]
    assert not bystander.was_reached()


def test_for_a_person_a_page_may_call_a_local_api_but_not_go_there(repo, site, browser, running_api):
    running_api.requests()
    other = running_api.url
    ways = f"""<img src="{other}/health" onerror="open('{other}/me'); location = '/out?to={other}/about'">"""
    result = repo.json("app", "audit", page_of(ways), "--wait", 1, status=1)
    assert [each["kind"] for each in result["results"]] == ["failed request"]  # JSON is no image
    assert running_api.requests() == ["GET /health"]


def test_endless_pages_end_with_their_cause(repo, site, browser):
    pages = ["/endless", page_of("<script>for (;;);</script>"), "/calendar/1"]
    result = repo.json("app", "audit", *pages, "--timeout", 1, "--wait", 0, "--max-pages", 2, status=1)
    assert [len(each["pages"]) for each in result["results"] if each["kind"] == "unfinished page"] == [2]
    assert result["warnings"] == ["1 more page not opened, since --max-pages is 2"]


def test_it_signs_in_from_the_private_file_and_keeps_no_secret(repo, site, browser, stored):
    file = repo.write(".git/waypost/login.toml", LOGIN.format("opensesame"))
    result = repo.json("app", "audit", "/account", "--no-crawl", status=1)
    assert problems(result) == {("console error", "saw [redacted] and [redacted]"): ["/account"]}

    file.write_text(LOGIN.format("wrong"))
    assert "still there" in repo.refusal("app", "audit", "--timeout", 3)
    assert b"opensesame" not in stored()
    assert b"chocolatechip" not in stored()


def test_a_missing_browser_is_named(repo, site):
    assert "no Chrome, Edge, Brave or Chromium" in repo.refusal("app", "audit", env={"PATH": os.path.dirname(WAYPOST)})


@pytest.fixture
def script(repo, site):
    command = [WAYPOST, "app", "errors", "--listen", "--port", "0"]
    with subprocess.Popen(command, cwd=repo.root, env=repo.env, stdout=subprocess.PIPE, text=True) as collector:
        yield collector.stdout.readline().strip()
        collector.kill()


def test_the_script_reports_from_a_real_page(repo, site, browser, script):
    page = page_of(f"{script}<script>console.error('low', {{stock: 0}}); fetch('/nothing'); boom()</script>")
    repo.run("app", "audit", page, "--wait", 1, status=1)
    posted = [each for each in repo.json("app", "errors")["results"] if "script" in each["sources"]]
    assert {each["message"] for each in posted} == {
        'low {"stock":0}',
        "GET /nothing answered 404",
        "ReferenceError: boom is not defined",
    }


def test_the_collector_takes_only_a_few_small_posts_from_the_app(repo, site, script, stored):
    url, error = script.split('"')[1].removesuffix(".js"), {"kind": "exception", "message": "password=hunter22"}
    with httpx2.Client(headers={"Origin": site.url}, trust_env=False) as client:
        assert client.post(url, json=error).status_code == 202
        assert client.post(url, json=error, headers={"Origin": "http://shop.invalid"}).status_code == 403
        assert client.post(url, json=error, headers={"Host": "shop.invalid"}).status_code == 403
        assert client.post(url, json=error | {"page": "x" * 20_000}).status_code == 413
        assert [client.post(url, json=[]).status_code for _ in range(120)] == [400] * 118 + [429] * 2
    assert b"hunter22" not in stored()
    assert repo.json("app", "errors", "--clear") == {"cleared": 1}


def test_nothing_logs_out_by_preloading_or_by_an_icon(repo, site, browser):
    rules = {
        "prefetch": [{"source": "list", "urls": ["/logout"]}],
        "prerender": [{"source": "list", "urls": ["/help"]}],
    }
    page = f"""<script type="speculationrules">{json.dumps(rules)}</script><link rel="prefetch" href="/logout?a">
        <img src="/logout?b"><a href="/items/3"><img alt="Delete"></a>
        <script>new Worker(URL.createObjectURL(new Blob(["throw new Error('in a worker')"])))</script>"""

    result = repo.json("app", "audit", page_of(page), "--wait", 1, status=1)

    assert [each for each in site.requests() if not each.startswith(("GET /html", "GET /favicon"))] == []
    assert [message for _, message in problems(result)] == ["Error: in a worker"]
