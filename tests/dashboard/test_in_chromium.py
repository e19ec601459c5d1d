"""A person's visits, in a real browser."""

import json
import re
import shutil
import sys

import httpx2
from playwright.sync_api import expect

from tests.app.conftest import APPS, Running
from tests.dashboard.busy_day import JOB
from tests.dashboard.running import Dashboard
from tests.loops.conftest import CopiedShop
from tests.loops.shop import JOB as SHOPS_JOB
from tests.loops.shop import TRACE
from tests.scratch import AGENT, Repo
from tests.tickets.conftest import Tracker
from waypost.dashboard.views import VIEWS

HOSTILE = """<img src=x onerror=alert(1)><script>alert(2)</script>"'"""
SHOWN = {
    "/": "Add VAT to Cart.total",
    "/review": "It gives a reason",
    "/review/doubts": "attempts = 3",
    "/memory": "Floats lose cents",
    "/memory/health": "shop/",
    "/memory/audit": "no evidence",
    "/memory/pages": "prices a basket",
    "/memory/sessions": "makes five attempts",
    "/memory/journal": "exit 1",
    "/code": "Search the code",
    "/code/symbols": "3 files",
    "/code/routes": "web/checkout.js",
    "/code/schema": "order_lines",
    "/app": "No request has been sent yet",
    "/app/sweep": "has not been swept",
    "/app/errors": "/errors.js",
    "/actions": "waypost mine commits",
    "/actions/tracker": "waypost ticket connect jira",
}


def visit(page, path):
    page.evaluate("async (path) => (await import('/static/scripts/navigation.js')).go(path)", path)
    expect(page.locator("[data-region=cause]")).to_have_count(0)


def press(page, *keys):
    for key in keys:
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        page.keyboard.press(key)


def enter(page, dashboard, path="/"):
    page.goto(dashboard.at(path))
    expect(page.locator("#connection")).to_have_text("Live")
    return page.locator("main")


def test_every_view_shows_in_both_themes_and_fits_a_phone(dashboard, page):
    page.goto(dashboard.origin)
    expect(page.locator("main")).to_contain_text("This tab has no session")
    main = enter(page, dashboard)
    assert page.url == f"{dashboard.origin}/" and SHOWN.keys() == VIEWS.keys()
    backgrounds = set()
    for width in (1280, 380):
        page.set_viewport_size({"width": width, "height": 800})
        for path, text in SHOWN.items():
            visit(page, path)
            expect(main).to_contain_text(text)
            assert page.evaluate("document.documentElement.scrollWidth") == width, path
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        press(page, "t")
    assert len(backgrounds) == 2


def test_a_new_project_is_told_what_to_do_next(plain_repo, page):
    with Dashboard(plain_repo) as dashboard:
        main = enter(page, dashboard)
        expect(main).to_contain_text("Nothing needs you now")
        for path in VIEWS.keys() - {"/actions", "/actions/tracker", "/code/symbols"}:
            visit(page, path)
            expect(main.locator(".empty p").first).not_to_be_empty()
        page.goto("about:blank")
    assert not plain_repo.git("status", "--porcelain") and not plain_repo.faults()


def test_the_queue_is_decided_by_key(dashboard, page):
    repo, main = dashboard.repo, enter(page, dashboard)
    claim = main.locator(".claim")
    press(page, "2")
    expect(claim).to_contain_text("idempotency_key")
    main.get_by_role("button", name="Approve").dblclick(delay=300)
    expect(main).to_contain_text("Contradicts")
    press(page, "r")
    expect(claim).to_contain_text("sandbox gateway")
    press(page, "e")
    page.get_by_label("Claim").fill("The sandbox gateway drops every tenth request, a reason to retry")
    page.keyboard.press("Control+Enter")
    expect(claim).to_contain_text("a reason to retry")
    press(page, "a")
    expect(main).to_contain_text("Nothing waits for review")
    texts = " ".join(each["text"] for each in repo.json("memory", "list")["results"])
    assert "idempotency_key" in texts and "a reason to retry" in texts and "can exceed" not in texts

    press(page, "]")
    expect(main.locator(".before-after")).to_contain_text(re.compile("attempts = 3.*attempts = 5", re.S))
    press(page, "e")
    page.get_by_label("Claim").fill("A charge makes 5 attempts")
    page.keyboard.press("Control+Enter")
    expect(main).to_contain_text("No memory is in doubt")
    repo.replace("shop/cart.py", '"50.00"', '"80.00"')
    repo.replace("shop/payments.py", "amount > order.total", "amount > order.paid")
    expect(main.locator(".row")).to_have_count(2)
    press(page, "r")
    page.get_by_label("What is true instead").fill("it is free from 80.00")
    page.keyboard.press("Control+Enter")
    expect(claim).to_contain_text("A refund")
    press(page, "c")
    expect(main).to_contain_text("No memory is in doubt")
    (retired,) = repo.json("memory", "list", "--status", "refuted")["results"]
    assert retired["reason"] == "it is free from 80.00"


def test_an_update_never_swaps_what_is_being_decided(dashboard, page):
    repo, main = dashboard.repo, enter(page, dashboard)
    repo.session("s-vat").shell("ruff check shop")
    expect(main.locator(".trail")).to_contain_text("ruff check shop")
    repo.replace(f"{JOB}/spec.md", "at 20%", "at 2%")
    repo.run("loop", "advance", env=AGENT)
    expect(main.locator(".gate")).to_contain_text("at 2%")
    expect(main.get_by_role("button", name="Approve")).to_be_disabled()
    press(page, "Shift+A")
    main.get_by_text("Read it afresh").click()
    expect(main.get_by_role("button", name="Approve")).to_be_enabled()
    press(page, "a", "Shift+R")
    page.get_by_label("What should change").fill("The rate is 20%")
    page.keyboard.press("Control+Enter")
    expect(main.locator(".gate")).to_have_count(0)
    assert repo.json("loop", "status")["feedback"] == "The rate is 20%"

    press(page, "2")
    expect(main.locator(".claim")).to_contain_text("idempotency_key")
    repo.run("review", "reject", page.url.rpartition("=")[2])
    expect(main).to_contain_text("That one has been decided")
    press(page, "a", "j")
    expect(main.locator(".claim")).to_contain_text("A refund")
    assert len(repo.json("review", "list")["results"]) == 2


def test_a_gate_in_another_worktree_is_shown_and_answered(storefront, page):
    storefront.git("worktree", "add", "-b", "docs", "../beside")
    with Dashboard(Repo(storefront.root.with_name("beside"), storefront.home)) as dashboard:
        main = enter(page, dashboard)
        main.get_by_text("Add tax to the cart, on vat").click()
        expect(main.locator(".gate")).to_contain_text("at 20%")
        press(page, "Shift+A")
        expect(page.locator("#toast")).to_contain_text("approved the spec")
        page.goto("about:blank")
    assert storefront.json("loop", "status")["loop"] == "plan"


def test_a_diff_is_read_and_approved_at_its_gate(repo, prepared, page):
    shop = CopiedShop(repo, prepared)
    shop.skip_to("validators")
    repo.write("rates.py", "".join(f"RATE_{number} = {number}\n" for number in range(450)))
    (repo.root / "rates.txt").symlink_to("rates.py")
    repo.write(f"{SHOPS_JOB}/trace.md", TRACE)
    shop.advance()
    with Dashboard(repo) as dashboard:
        gate = enter(page, dashboard).locator(".gate")
        expect(gate.locator(".line.added")).to_contain_text("* 6 // 5")
        press(page, "j")
        gate.get_by_label("Next page").click()
        expect(gate).to_contain_text("RATE_449")
        press(page, "j")
        expect(gate).to_contain_text("new: a link to rates.py")
        press(page, "Shift+A")
        expect(page.locator(".phases [aria-current]")).to_have_text("release")
        page.goto("about:blank")
    assert shop.record()["approvals"][-1]["via"] == "dashboard"


def test_memory_is_added_found_paged_and_restored(dashboard, page):
    lines = [json.dumps({"text": f"Warehouse {number} closes early", "kind": "gotcha"}) for number in range(120)]
    dashboard.repo.run("remember", "--from", "-", stdin="\n".join(lines))
    main = enter(page, dashboard, "/memory")
    press(page, "/")
    page.keyboard.type("warehouses")
    expect(main.locator(".pager")).to_contain_text("1\N{EN DASH}50 of 120")
    seen = set()
    for span in ("50", "100", "120"):
        expect(main.locator(".pager")).to_contain_text(f"{span} of 120")
        seen |= set(main.locator(".clamped").all_inner_texts())
        main.get_by_label("Next page").click(force=True)
    assert len(seen) == 120

    press(page, "n", "Control+Enter")
    page.get_by_role("textbox", name="Claim").fill("Prices include VAT")
    page.get_by_role("textbox", name="Files").fill("../elsewhere")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("elsewhere")
    page.get_by_role("textbox", name="Files").fill("shop\n\nweb ")
    page.keyboard.press("Control+Enter")
    expect(main.locator(".claim")).to_have_text("Prices include VAT")
    press(page, "e")
    page.get_by_role("textbox", name="Claim").fill("Prices exclude VAT")
    page.keyboard.press("Control+Enter")
    expect(main.locator(".claim")).to_have_text("Prices exclude VAT")
    main.get_by_role("button", name="Restore").click()
    expect(main.locator(".claim")).to_have_text("Prices include VAT")
    assert dashboard.repo.json("memory", "list", "VAT")["results"][0]["paths"] == ["shop", "web"]


def test_code_is_searched_browsed_and_drawn(dashboard, page):
    main = enter(page, dashboard, "/code")
    press(page, "/")
    page.keyboard.type("refund")
    expect(main.locator(".line.marked")).to_contain_text("def refund(")
    press(page, "Escape", "o")
    expect(main.locator(".row[aria-current]")).to_contain_text("refund")
    visit(page, "/code/symbols?file=shop/cart.py&line=17")
    press(page, "k", "u")
    expect(main.locator("table")).to_contain_text("shop/api.py")

    visit(page, "/code/routes")
    main.get_by_label("DELETE").check()
    expect(main.locator(".node")).to_have_text(
        [re.compile(each) for each in ("DELETE", "shop/api.py", "web/orders.js")]
    )

    visit(page, "/code/schema")
    svg = main.locator(".schema")
    x, y, width, _ = fitted = [float(each) for each in svg.get_attribute("viewBox").split()]
    press(page, "+")
    page.mouse.move(900, 700)
    page.mouse.down()
    page.mouse.move(500, 400)
    page.mouse.up()
    moved = [float(each) for each in svg.get_attribute("viewBox").split()]
    assert moved[0] > x + 200 and moved[1] > y + 200 and moved[2] < width
    press(page, "0")
    assert [float(each) for each in svg.get_attribute("viewBox").split()] == fitted
    svg.locator(".node", has_text="refunds").click()
    expect(svg.locator(".name")).to_have_text(["orders", "refunds"])


def test_the_app_is_tested_and_swept_and_chores_show_their_commands(dashboard, page, tmp_path):
    repo = dashboard.repo
    shutil.copy(APPS / "api.py", repo.root / "shop/api.py")
    with Running([sys.executable, APPS / "api.py", "127.0.0.1"], tmp_path / "log") as app:
        repo.run("config", "app.port", app.port)
        main = enter(page, dashboard, "/app")
        main.get_by_label("Path or URL").fill("/search?q=boots")
        main.get_by_label("Try reflected XSS").check()
        main.get_by_text("Body and credentials").click()
        main.get_by_label("Bearer token").fill("not-for-display")
        main.get_by_role("button", name="Send").click()
        expect(main.locator(".findings")).to_contain_text("reflected-xss")
        expect(main.locator(".run code")).to_have_text("waypost app test '/search?q=boots' GET --xss --token -")

        visit(page, "/app/sweep")
        press(page, "s")
        expect(main.locator("tr").first).to_contain_text("server error")
        main.get_by_label("Only what changed").check()
        main.get_by_text("Parameters and credentials").click()
        main.get_by_label("Path parameters").fill("order_id=42")
        main.get_by_role("button", name="Sweep").click()
        expect(main.locator("tr")).to_have_text([re.compile("404 not found.*was 500 server error", re.S)])

        visit(page, "/app/errors")
        error = {"kind": "exception", "message": HOSTILE, "place": "cart.js:3", "page": "/cart"}
        assert httpx2.post(f"{dashboard.origin}/errors", json=error, headers={"Origin": app.url}).status_code == 202
        expect(main.locator("tr")).to_contain_text(HOSTILE)
        main.get_by_role("button", name="Clear").click()
        expect(main).to_contain_text("None has been seen")

    visit(page, "/actions")
    main.get_by_label("Deep").check()
    for name, said in (("verify", "1 recheck"), ("mine commits", "commits"), ("context", "AGENTS.md")):
        main.get_by_label(f"Run {name}").click()
        expect(main.locator(f"[data-region='{name}'] .panel")).to_contain_text(said)
    expect(main.locator(".command").first).to_have_text("waypost verify --deep")
    assert "Floats lose cents" in repo.read("AGENTS.md")


def test_text_stays_text_everywhere(dashboard, page):
    repo = dashboard.repo
    links = "[a](javascript:alert(3)) ![b](http://tracker.example/b.png)\n\n[hidden]: http://x.example"
    markdown = f'{HOSTILE}\n\n{links}\n\n```html" onclick="alert(4)\n{HOSTILE}\n```'
    repo.run("remember", f"`{HOSTILE}` {HOSTILE}", "--kind", "architecture")
    repo.run("propose", HOSTILE, env=AGENT)
    repo.run("page", "about", "--set", markdown)
    repo.write("web/<b>.js", f"fetch('/me'); // needle {HOSTILE}\n")
    repo.write("db/odd.sql", 'CREATE TABLE "<img src=x>" ("<script>" int);')
    repo.write(f"{JOB}/spec.md", markdown)
    repo.session("s-vat").prompt(HOSTILE)
    repo.run("done", markdown)
    main = enter(page, dashboard)
    for path in ("/", "/review", "/memory", "/memory/audit", "/memory/pages", "/memory/sessions", "/memory/journal",
                 "/code?q=needle", "/code/schema?q=img", f"/memory?path={HOSTILE}"):  # fmt: skip
        visit(page, path)
        assert "<img src=x" in main.inner_text() + "".join(
            main.locator("input").evaluate_all("all => all.map(e => e.value)")
        )
        expect(main.locator("img, script, [onclick], [href^=javascript]")).to_have_count(0)
    visit(page, "/memory/pages")
    expect(main).to_contain_text("[hidden]: ")


def test_a_tracker_is_connected_and_then_the_teams_is_offered(storefront, sqlite_team, page, monkeypatch):
    monkeypatch.setenv("WAYPOST_SERVER_SECRET", "0123456789abcdef" * 2)
    jira = Tracker()
    jira.has_issue("ABC-12", HOSTILE)
    storefront.git("switch", "-c", "ABC-12-vat")
    storefront.run("propose", "Receipts round each line, because the auditors do", env=AGENT)
    with Dashboard(storefront) as dashboard:
        main = enter(page, dashboard, "/actions/tracker?tracker=jira-dc")
        for name, value in {"url": jira.url, "project": "ABC", "token": jira.token}.items():
            main.locator(f"[name={name}]").fill(value)
        main.get_by_role("button", name="Connect").click()
        expect(main).to_contain_text("with a token kept for this clone")
        assert jira.token not in page.content() + storefront.read(".waypost/config.toml")
        visit(page, "/review")
        main.get_by_text("Receipts round").first.click()
        expect(main.locator(".facts")).to_contain_text(f"ABC-12 {HOSTILE} Bug Open")

        sqlite_team.log_in(storefront, "admin", "root")
        storefront.run("ticket", "share")
        visit(page, "/actions")
        main.get_by_label("Run sync").click()
        expect(main.locator("[data-region=sync] .panel")).to_be_visible()
        visit(page, "/memory?q=refund")
        expect(main.locator(".facts")).to_contain_text("1 of 1 verifies it on ABC-12-vat")
        visit(page, "/actions/tracker")
        main.get_by_role("button", name="Disconnect").click()
        expect(main).to_contain_text("so you need no token")
        main.get_by_role("button", name="Connect").click()
        expect(main).to_contain_text("through the team's server")
        page.goto("about:blank")
    jira.stop()
