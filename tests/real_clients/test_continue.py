"""The five real clients, with their default settings, against a scripted model."""

import shutil

import pytest

CLIENTS = ["claude", "codex", "gemini", "copilot", "opencode"]
HOOK_FILES = {
    "gemini": ".gemini/settings.json",
    "copilot": ".github/hooks/waypost.json",
    "opencode": ".opencode/plugins/waypost.js",
}
REQUEST = "Add 20% tax to the cart total"
WORK = [
    {"read": "cart.py"},
    {"edit": "cart.py", "old": "    return sum(prices)", "new": "    return sum(prices) * 1.2"},
    {"shell": "echo rate=20 > tax.cfg"},
    {"say": "I expect a rounding problem and will switch to Decimal.", "shell": "python3 test_cart.py"},
]
KILL = ("--kill-after", str(len(WORK)), "--kill-delay", "0.7")
REPLY = [{"say": "On it."}]
RATE_LIMIT = {"type": "error", "error": {"type": "usage_limit_reached", "message": "Rate limit reached"}}


def assert_holds_the_task(text):
    for fact in (
        REQUEST,
        "cart.py (modified)",
        "tax.cfg (new)",
        "`python3 test_cart.py` failed (exit 3)",
        "FAIL: expected 3.6, got 3.5999",
        "will switch to Decimal",
    ):
        assert fact in text


def connect(repo, *clients):
    repo.run("init", "--yes", *(f"--agent={client}" for client in clients))


@pytest.mark.parametrize(("first", "second"), list(zip(CLIENTS, CLIENTS[1:] + CLIENTS[:1], strict=True)))
def test_another_client_continues_after_a_kill(plain_repo, drive, first, second):
    connect(plain_repo, *CLIENTS)
    plain_repo.remember("Floats lose cents here", "--path", "cart.py")

    before = drive(plain_repo, first, REQUEST, WORK, *KILL)
    after = drive(plain_repo, second, "continue", REPLY)

    assert [request.count("Floats lose cents") for request in before] == [0, 1, 1, 1, 1]
    assert_holds_the_task(after[0])
    assert after[0].count("Waypost handoff: task") == 1
    assert [task["title"] for task in plain_repo.json("status")["results"]] == [REQUEST]
    assert plain_repo.json("journal", "stats")["by_kind"]["prompt"] == 2


def leave_hooks_that_lead_nowhere(repo, client):
    """As a teammate without Waypost finds them."""
    connect(repo, client)
    shutil.rmtree(repo.root / ".waypost")
    hooks = repo.read(HOOK_FILES[client])
    repo.write(HOOK_FILES[client], hooks.replace('"waypost hook', '"absent hook').replace('["waypost"]', '["absent"]'))
    assert "absent" in repo.read(HOOK_FILES[client])
    repo.commit("Add the hooks")


@pytest.mark.parametrize("client", CLIENTS)
def test_a_user_without_waypost_is_not_blocked_and_can_install_it_after_the_crash(plain_repo, drive, client):
    if client in HOOK_FILES:
        leave_hooks_that_lead_nowhere(plain_repo, client)
    plan = {"plan": [["Add the tax", "completed"], ["Fix the rounding", "in_progress"]]}
    rule = "We never round twice, because it loses cents."
    drive(
        plain_repo,
        client,
        f"{REQUEST}. {rule}",
        [plan, *WORK],
        "--kill-after",
        str(len(WORK) + 1),
        "--kill-delay",
        "0.7",
    )

    assert (plain_repo.root / "tax.cfg").exists()
    assert not (plain_repo.root / ".git/waypost/queue").exists()

    brief = plain_repo.run("resume")

    assert_holds_the_task(brief)
    assert "[>] Fix the rounding" in brief
    assert [each["text"] for each in plain_repo.json("mine", "chats")["results"]] == [rule]


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_the_brief_says_that_a_rate_limit_ended_the_session(plain_repo, drive, client):
    connect(plain_repo, client)
    limit = {"status": 429, "body": RATE_LIMIT}
    drive(plain_repo, client, REQUEST, [*WORK, *[limit] * 9], "--env", "CLAUDE_CODE_MAX_RETRIES=0")

    brief = plain_repo.run("resume")

    assert_holds_the_task(brief)
    assert "it hit a rate or usage limit" in brief


def test_a_command_that_the_kill_cut_off_is_named(plain_repo, drive):
    connect(plain_repo, "claude")
    # The command stands in for the kill that arrives while it runs.
    migration = "echo migrating; kill -9 $CLAUDE_PID"
    drive(plain_repo, "claude", REQUEST, [{"shell": migration}])

    assert f"still runs):\n- `{migration}`" in plain_repo.run("resume")


def test_claude_started_in_a_subfolder_gets_the_brief(plain_repo, drive):
    connect(plain_repo, "claude")
    plain_repo.write("web/index.html", "")
    plain_repo.session("earlier", "codex").prompt(REQUEST)

    assert REQUEST in drive(plain_repo, "claude", "continue", REPLY, "--start-in", "web")[0]


def test_codex_in_its_sandbox_gets_the_brief_and_saves_notes(plain_repo, drive):
    connect(plain_repo, "codex")
    plain_repo.session("earlier").prompt(REQUEST)
    # Codex runs commands in a login shell, which resets PATH.
    (plain_repo.home / ".bash_profile").write_text(f"PATH='{plain_repo.env['PATH']}'\n")
    steps = [
        {"shell": "touch .git/probe; waypost checkpoint --dead-end 'round() drifts' && waypost propose 'Tax is 20%'"},
        {"shell": "waypost resume"},
    ]

    sent = drive(plain_repo, "codex", "continue", steps + REPLY, "--sandbox", "workspace-write")

    assert not (plain_repo.root / ".git/probe").exists()
    assert REQUEST in sent[0]
    assert "Dead end: round() drifts" in sent[2]
    assert "Dead end: round() drifts" in plain_repo.run("resume")
    assert "Tax is 20%" in plain_repo.run("review", "list")


def overflow(client):
    summary = [{"say": "<summary>Short.</summary>"}] if client in ("claude", "codex") else []  # the others ask aside
    return [WORK[3] | {"tokens": 990_000}, *summary, {"shell": "sleep 1"}, {"shell": "true"}]


def assert_has_the_brief_again(text):
    assert "before your context was compacted" in text
    assert "FAIL: expected 3.6" in text


@pytest.mark.parametrize("client", CLIENTS)
def test_each_client_can_checkpoint_through_mcp_and_is_nudged_once(plain_repo, drive, client):
    connect(plain_repo, client)
    nearly_full = {"claude": 820_000, "codex": 212_000, "gemini": 100, "copilot": 102_500, "opencode": 165_000}[client]
    steps = [
        {"mcp": "waypost/checkpoint", "input": {"next": "Switch to Decimal"}},
        *[{"shell": f"sleep 0.5; echo {word}", "tokens": nearly_full} for word in ("one", "two", "three")],
    ]
    compaction = overflow(client) if client in ("codex", "opencode") else []

    sent = drive(plain_repo, client, REQUEST, steps + compaction + REPLY)

    brief = plain_repo.run("resume")
    assert REQUEST in brief
    assert "Next: Switch to Decimal" in brief
    nudges = [row["times"] for row in plain_repo.json("tokens")["results"] if row["what"] == "nudge"]
    assert nudges == ([] if client == "gemini" else [1])  # Gemini does not report the size of its window
    assert any("% full" in request for request in sent[: len(steps) + 1]) == (client != "gemini")
    if compaction:
        assert_has_the_brief_again(sent[-1])


@pytest.mark.parametrize("client", ["claude", "copilot"])
def test_the_brief_comes_back_after_compaction(plain_repo, drive, client):
    """These need a session of their own, since they may begin to compact once the window is nearly full."""
    connect(plain_repo, client)

    sent = drive(plain_repo, client, REQUEST, WORK[:3] + overflow(client) + REPLY)

    assert_has_the_brief_again(sent[-1])


def test_doctor_notices_that_codex_skipped_untrusted_hooks(plain_repo, drive):
    connect(plain_repo, "codex")
    drive(plain_repo, "codex", REQUEST, REPLY, "--no-trust")

    assert "no hook fired" in plain_repo.run("doctor", status=1)
    assert REQUEST in plain_repo.run("resume")
