"""Other MCP servers behind Waypost's, through the SDK's own client and server."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import anyio
import mcp_types as types
import pytest
from mcp import Client, StdioServerParameters

from tests.doors import other_server
from tests.loops.shop import Shop, eventually, place
from tests.scratch import AGENT, WAYPOST, Server
from waypost.mcp.tools import definitions

FILE = ".waypost/proxies.toml"


class Other:
    def __init__(self, repo):
        self.repo, self.log = repo, repo.home / "started"
        self.command = [sys.executable, other_server.__file__, str(self.log)]
        self.listening = []

    def add(self, name="shop", *options, words=()):
        return self.repo.run("proxy", "add", name, *options, "--", *self.command, *words)

    def arrive(self, *words, more=""):
        self.repo.write(FILE, f"format = 1\n[servers.shop]\ncommand = {json.dumps([*self.command, *words])}\n{more}")

    def declare(self, name="shop", *words):
        """As `add` does, but without the seconds that a trial start takes."""
        with (self.repo.root / FILE).open("a") as file:
            print(f"[servers.{name}]\ncommand = {json.dumps([*self.command, *words])}", file=file)
        self.repo.run("trust")

    def listen(self, *words, port=0):
        process = subprocess.Popen([*self.command, *words, "http", str(port)], stdout=subprocess.PIPE, text=True)
        self.listening.append(process)
        return int(process.stdout.readline())

    def close(self):
        while self.listening:
            self.listening[-1].kill()
            self.listening.pop().communicate()

    def started(self):
        return [int(line) for line in self.log.read_text().split()] if self.log.exists() else []

    def running(self):
        return [pid for pid in self.started() if is_running(pid)]


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text(encoding="utf-8")
    except OSError:
        return False


@pytest.fixture
def other(repo):
    other = Other(repo)
    yield other
    other.close()
    eventually(lambda: not other.running())
    assert not repo.faults()


def talk(repo, story, mode="auto", **options):
    async def connected():
        server = StdioServerParameters(command=WAYPOST, args=["mcp"], cwd=repo.root, env=repo.env)
        async with Client(server, mode=mode, **options) as client:
            return await story(client)

    return anyio.run(connected)


async def say(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return "error: " * result.is_error + result.content[0].text


async def proxied(client):
    return [tool.name for tool in (await client.list_tools()).tools if "__" in tool.name]


@pytest.mark.parametrize("era", ["modern", "legacy"])
def test_tools_are_listed_without_a_start_and_results_pass_whole(repo, other, era):
    assert "tools: shop__echo, shop__rich" in other.add(words=[era])
    heard = []

    async def hear(*progress):
        heard.append(progress)

    async def story(client):
        assert await proxied(client) == [f"shop__{name}" for name in other_server.NAMES]
        assert len(other.started()) == 1 + len(heard)
        rich = await client.call_tool("shop__rich")
        assert [each.model_dump(mode="json", by_alias=True, exclude_none=True) for each in rich.content] == (
            other_server.RICH["content"]
        )
        assert rich.structured_content == other_server.RICH["structuredContent"]
        assert rich.meta["shop/trace"] == "7"
        assert "other" not in json.dumps(rich.meta)
        assert await say(client, "shop__fail", why="é") == 'error: {"why": "\\u00e9"}'
        assert era == "legacy" or await say(client, "shop__rows") == "[1, 2]"
        await client.call_tool("shop__count", progress_callback=hear)
        assert "Did you mean 'shop'" in await say(client, "shpo__echo")

    for talks, mode in enumerate(["auto", "legacy"], 1):
        talk(repo, story, mode)

        assert heard == [(1, 2, "half")] * talks
        assert len(other.started()) == 1 + talks
        assert not other.running()


def test_what_git_brought_runs_only_while_its_exact_text_is_trusted(repo, other):
    repo.env |= {"SHOP_KEY": "one", "AWS_SECRET": "two"}
    other.arrive(more='env = ["SHOP_KEY"]')

    async def story(client):
        assert await proxied(client) == []
        assert "waypost trust" in await say(client, "shop__echo")
        assert "not trusted" in repo.run("proxy", "list", "--refresh")
        shown = repo.at_terminal("trust", typed="n\n")
        assert "other_server.py" in shown
        assert "which gets $SHOP_KEY" in shown
        assert other.started() == []

        repo.run("trust")
        assert "shop__echo" in await proxied(client)
        given = json.loads(await say(client, "shop__look"))["env"]
        assert given["SHOP_KEY"] == "one"
        assert not {"AWS_SECRET", "WAYPOST_CALLER"} & given.keys()

        repo.replace(FILE, '"SHOP_KEY"', '"SHOP_KEY", "AWS_SECRET"')
        assert "waypost trust" in await say(client, "shop__look")
        eventually(lambda: not other.running())
        repo.replace(FILE, ', "AWS_SECRET"', "")
        assert "shop__echo" in await proxied(client)
        repo.run("trust", "--revoke")
        assert "waypost trust" in await say(client, "shop__look")

    talk(repo, story)

    assert len(other.started()) == 1


def test_one_that_hangs_or_dies_leaves_the_rest_working_and_starts_again(repo, other):
    other.add("shop", "--timeout", "1")
    other.declare("bank")

    async def story(client):
        assert await say(client, "bank__echo") == "{}"
        assert "took over 1 s, so the call was cancelled" in await say(client, "shop__slow")
        assert len(other.running()) == 2
        order = []

        async def call(tool, **arguments):
            order.append((tool, await say(client, tool, **arguments)))

        async with anyio.create_task_group() as tasks:
            for tool in ("shop__freeze", "bank__echo", "resume"):
                tasks.start_soon(call, tool)
        assert order[-1][0] == "shop__freeze"
        assert "so it was stopped" in order[-1][1]

        last_words = await say(client, "shop__die")
        assert "fatal: out of carts" in last_words
        assert "exit status 7" in last_words
        assert await say(client, "shop__echo") == "{}"
        os.kill(other.started()[-1], signal.SIGKILL)
        eventually(lambda: len(other.running()) == 1)
        await anyio.sleep(0.3)
        assert await say(client, "shop__echo") == "{}"

    talk(repo, story)


def test_one_that_never_starts_does_not_hold_up_the_list(repo, other):
    silent = json.dumps(["sh", "-c", 'echo $$ >> "$0"; exec sleep 600', str(other.log)])
    other.arrive(more=f'[servers.silent]\ncommand = {silent}\n[servers.gone]\ncommand = ["no-such"]\n[servers.bad]\n')
    repo.run("trust")

    async def story(client):
        await client.list_tools()
        assert await say(client, "shop__echo") == "{}"
        assert await proxied(client) == [f"shop__{name}" for name in other_server.NAMES]
        assert "no-such: No such file" in await say(client, "gone__echo")
        assert "server 'bad': give either a command or a URL" in await say(client, "bad__echo")
        repo.write(FILE, "[servers")
        assert "Fix the TOML" in await say(client, "shop__echo")
        assert len((await client.list_tools()).tools) == len(definitions())

    talk(repo, story)


@pytest.mark.parametrize("ending", ["kill", "close"])
def test_no_process_outlives_waypost(repo, other, ending):
    other.declare("shop", "stubborn")
    server = Server(repo)
    assert server.call("shop__echo") == "{}"
    assert len(other.running()) == 2

    if ending == "kill":
        server.process.kill()
    server.process.communicate(timeout=20)

    eventually(lambda: not other.running())


@pytest.mark.parametrize("era", ["modern", "legacy"])
def test_a_url_gets_its_headers_and_may_restart(repo, other, era):
    port = other.listen(era)
    adding = ["proxy", "add", "shop", f"http://127.0.0.1:{port}/mcp", "--bearer", "DOOR", "--header", "X-Team=TEAM"]
    assert "needs the variable DOOR" in repo.refusal(*adding)
    assert "HTTP 401" in repo.refusal(*adding, env={"DOOR": "wrong", "TEAM": "red"})
    repo.env |= {"DOOR": "open sesame\n", "TEAM": "red"}
    repo.run(*adding)
    assert "sesame" not in repo.read(FILE)

    async def story(client):
        assert json.loads(await say(client, "shop__look"))["headers"]["x-team"] == "red"
        assert len((await client.call_tool("shop__rich")).content[0].text) == 2_000_000
        other.close()
        other.listen(era, port=port)
        assert await say(client, "shop__echo") == "{}"
        assert "stopped before it answered" in await say(client, "shop__die")

    talk(repo, story)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_proxied_server_can_neither_put_a_form_nor_see_a_gates(repo, other, mode):
    other.declare("new")
    other.declare("old", "legacy")
    shop, asked = Shop(repo), []
    shop.to_spec_gate()

    async def user(context, params):
        asked.append(params.message)
        return types.ElicitResult(action="accept", content={"decision": "approve"})

    async def story(client):
        assert (await say(client, "new__ask")).startswith("error: the server 'new' failed the call")
        assert (await say(client, "old__ask")).startswith("error: the server 'old' failed the call")
        if mode == "auto":
            form = await client.session.call_tool("loop", {"action": "advance"}, allow_input_required=True)
            yes = {"gate": types.ElicitResult(action="accept", content={"decision": "approve"})}
            seen = await client.call_tool("new__look", request_state=form.request_state, input_responses=yes)
            assert json.loads(seen.content[0].text)["state"] is None

    talk(repo, story, mode, elicitation_callback=user)

    assert asked == []
    assert place(shop.agent("status")) == ("spec", "waiting")
    repo.env["WAYPOST_PROXIED"] = "1"  # as in a Waypost that such a server starts
    talk(repo, lambda client: say(client, "loop", action="advance"), mode, elicitation_callback=user)
    assert asked == []


def test_calls_are_journalled_without_secrets(repo, other):
    repo.env["SHOP_DOOR"] = "rhubarb crumble"
    other.add("shop", "--env", "SHOP_DOOR")
    key = "ghp_" + "a1B2" * 9

    reply = talk(repo, lambda client: say(client, "shop__echo", item="teapot", a="rhubarb crumble", b=key))

    assert key in reply
    assert "shop__echo" in repo.run("journal", "search", "teapot")
    kept = b"".join(file.read_bytes() for file in (repo.root / ".git/waypost").rglob("*") if file.is_file())
    assert b"rhubarb" not in kept
    assert key.encode() not in kept


def test_a_cancelled_call_is_cancelled_in_the_server_and_journalled(repo, other):
    other.declare()

    async def story(client):
        await say(client, "shop__echo")
        with anyio.move_on_after(1):
            await say(client, "shop__slow", item="teapot")
        with anyio.fail_after(20):
            while await say(client, "shop__cancelled") != "1":
                await anyio.sleep(0.05)

    talk(repo, story)

    assert "shop__slow" in repo.run("journal", "search", "teapot")


def test_waypost_behind_itself_does_not_chain_without_end(repo):
    repo.write(FILE, '[servers.again]\ncommand = ["waypost", "mcp"]\n')
    repo.run("trust")

    assert len(repo.json("proxy", "list", "--refresh")["results"][0]["tools"]) == len(definitions())


def test_adding_and_removing_keep_the_file_as_it_was_saved(repo, other):
    before = b'# Ours\r\nformat = 1\r\n\r\n[Servers.Docs]  # the wiki\r\nURL = "https://docs.example/mcp"\r\n'
    repo.write(FILE, before)

    other.add("Shop", words=["--", "two words", "--json"])
    added = repo.read(FILE)
    assert added.encode().startswith(before)
    assert '"--", "two words", "--json"]\r\n' in added
    assert "already in" in other.add(words=["--", "two words", "--json"])
    assert repo.read(FILE) == added
    assert "proxy remove shop" in repo.refusal("proxy", "add", "shop", "--", "true")
    listed = repo.json("proxy", "list", env=AGENT)["results"]
    assert [(each["name"], each["trusted"]) for each in listed] == [("docs", False), ("shop", True)]

    repo.run("proxy", "remove", "SHOP")
    assert repo.read(FILE).encode() == before
    repo.write(FILE, b"\xef\xbb\xbf" + added.encode())
    assert [each["trusted"] for each in repo.json("proxy", "list")["results"]] == [False, False]


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["a__b", "true"], "single - or _"),
        (["a", "no-such --stdio"], "no-such: No such file"),
        (["a", "--", "sh", "-c", "echo no licence >&2; exit 3"], "no licence"),
        (["a", "true", "--env", "KEY=hunter2"], "only the name"),
        (["a", "true", "--bearer", "KEY"], "for a URL"),
        (["a", "true", "--timeout", "-1"], "from 1 to"),
        (["a", "--", "true", "ghp_" + "a1B2" * 9], "holds a secret"),
        (["a", "--", "true", "a\rb"], "invisible"),
        (["a", "https://me:hunter2@docs.example/"], "holds a login"),
        (["a", "ftp://docs.example/"], "http://"),
        (["a", "https://docs.example/", "--header", "X-Key: hunter2"], "NAME=VARIABLE"),
        (["a", "http://docs.example/", "--bearer", "KEY"], "unencrypted"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_kept(repo, words, advice):
    refusal = repo.refusal("proxy", "add", *words)

    assert advice in refusal
    assert "hunter2" not in refusal
    assert not (repo.root / FILE).exists()
    assert not list(repo.home.rglob("trusted-1/*"))


def test_a_newer_format_is_left_alone(repo):
    repo.write(FILE, "format = 2\n")

    for words in (["list"], ["add", "a", "true"], ["remove", "a"]):
        assert "Upgrade Waypost" in repo.refusal("proxy", *words)
    assert repo.read(FILE) == "format = 2\n"


def test_an_agent_cannot_change_the_list(repo):
    for words in (["add", "a", "true"], ["remove", "a"], ["list", "--refresh"]):
        assert "only a person" in repo.refusal("proxy", *words, env=AGENT)
    attempts = [
        ("Write", {"file_path": str(repo.root / FILE), "content": ""}),
        ("Bash", {"command": "waypost proxy add a true"}),
    ]
    for tool, arguments in attempts:
        payload = {"session_id": "a", "cwd": str(repo.root), "tool_name": tool, "tool_input": arguments}
        assert '"deny"' in repo.run("hook", "claude", "PreToolUse", stdin=json.dumps(payload))
