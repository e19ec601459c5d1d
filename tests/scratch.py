"""A scratch repository in which tests run the installed `waypost` program, as users and clients do."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

WAYPOST = shutil.which("waypost", path=sysconfig.get_path("scripts"))
SYSTEM_PATH = os.pathsep.join([os.path.dirname(shutil.which("git")), os.defpath.removeprefix(".;")])
# Few programs start on Windows without these.
OF_WINDOWS = {name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP") if name in os.environ}
AGENT = {"WAYPOST_CALLER": "", "CLAUDECODE": "1"}
# What programs would otherwise compile or unpack in each scratch home, which takes them seconds.
CACHES = Path(__file__).parents[1] / ".pytest_cache/programs"
GIT_CONFIG = "[user]\nname = Test\nemail = test@example.com\n[maintenance]\nauto = false\n"

CART = "def total(prices):\n    return sum(prices)\n"
CART_TEST = """\
import sys
from cart import total

if total([1, 2]) != 3.6:
    print(f"FAIL: expected 3.6, got {total([1, 2])}")
    sys.exit(3)
"""


def require(is_there, what):
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def home_variables(home):
    if os.name != "nt":
        return {"HOME": str(home)}
    folders = {"APPDATA": str(home / "AppData/Roaming"), "LOCAL_APPDATA": str(home / "AppData/Local")}
    overrides = {f"WIN_PD_OVERRIDE_{name}": folder for name, folder in folders.items()}  # platformdirs asks Windows
    return OF_WINDOWS | overrides | {"HOME": str(home), "USERPROFILE": str(home)}


def delete(folder):
    for file in folder.rglob(".git/objects/*/*") if os.name == "nt" else ():
        file.chmod(0o666)  # git makes them read-only, and Windows then keeps them
    shutil.rmtree(folder)


class Repo:
    def __init__(self, root, home):
        self.root, self.home = root, home
        self.env = {
            "PATH": os.pathsep.join([os.path.dirname(WAYPOST), SYSTEM_PATH]),
            **home_variables(home),
            "LANG": "C.UTF-8",
            "WAYPOST_CALLER": "person",
            "HF_HUB_OFFLINE": "1",
            "KF_RULE_CACHE_DIR": str(CACHES / "kingfisher"),
        }

    @classmethod
    def empty(cls, root, home):
        root.mkdir(parents=True)
        home.mkdir(exist_ok=True)
        (home / ".gitconfig").write_text(GIT_CONFIG)
        return cls(root, home)

    @classmethod
    def create(cls, root, home):
        repo = cls.empty(root, home)
        repo.git("init", "--initial-branch=main")
        repo.write("cart.py", CART)
        repo.write("test_cart.py", CART_TEST)
        repo.commit("Open the shop")
        return repo

    def become(self, other):
        """Become a copy of another repository. What was trusted there is not trusted here."""
        delete(self.root)
        shutil.copytree(other.root, self.root, symlinks=True, copy_function=shutil.copy)
        self.git("update-index", "-q", "--refresh")
        return self

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.root, env=self.env, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    def commit(self, message):
        self.git("add", "-A")
        self.git("commit", "-m", message)

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def replace(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def tree(self):
        """Every file outside `.git` and `.waypost`, with its bytes."""
        files = (file for file in self.root.rglob("*") if file.is_file())
        relative = ((file.relative_to(self.root), file) for file in files)
        ours = (".git", ".waypost")
        return {path.as_posix(): file.read_bytes() for path, file in relative if path.parts[0] not in ours}

    def call(self, *arguments, stdin="", env=None, cwd="."):
        return subprocess.run(
            [WAYPOST, *map(str, arguments)],
            input=stdin,
            cwd=self.root / cwd,
            env=self.env | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=60,
        )

    def run(self, *arguments, status=0, **options):
        done = self.call(*arguments, **options)
        assert done.returncode == status, done.stdout + done.stderr + self.faults()
        return done.stdout

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options))

    def refusal(self, *arguments, **options):
        done = self.call(*arguments, **options)
        assert done.returncode == 2, done.stdout + done.stderr + self.faults()
        assert done.stderr.count("\n") == 1
        return done.stderr

    def at_terminal(self, *arguments, typed="", env=None):
        if os.name == "nt":
            pytest.skip("Windows has no pseudo-terminal to type into")
        keyboard, terminal = os.openpty()
        os.write(keyboard, typed.encode())
        options = {"cwd": self.root, "env": self.env | {"WAYPOST_CALLER": ""} | (env or {}), "encoding": "utf-8"}
        done = subprocess.run([WAYPOST, *arguments], stdin=terminal, capture_output=True, timeout=60, **options)
        os.close(keyboard)
        os.close(terminal)
        return done.stdout + done.stderr

    def remember(self, text, *options):
        return self.json("remember", text, *options)["id"]

    def status_of(self, key):
        return self.json("memory", "show", key)["status"]

    def faults(self):
        log = self.root / ".git/waypost/faults.log"
        return log.read_text() if log.exists() else ""

    def session(self, name, client="claude"):
        return Session(self, name, client)


def add_waypost(repo):
    repo.run("init", "--bare")
    repo.commit("Add Waypost")


class Session:
    """Sends the hooks of Claude Code, or of Codex, which has the same shapes."""

    def __init__(self, repo, name, client):
        self.repo, self.name, self.client = repo, name, client
        self.common = {"session_id": name, "cwd": str(repo.root)}

    def hook(self, event, **payload):
        """The context that the hook adds."""
        reply = self.repo.run("hook", self.client, event, stdin=json.dumps(self.common | payload))
        assert not self.repo.faults()
        return json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply else ""

    def start(self, source="startup"):
        return self.hook("SessionStart", source=source)

    def prompt(self, text):
        return self.hook("UserPromptSubmit", prompt=text)

    def tool(self, name, response="", **arguments):
        return self.hook("PostToolUse", tool_name=name, tool_input=arguments, tool_response=response)

    def read(self, path):
        return self.tool("Read", file_path=str(self.repo.root / path))

    def edit(self, path, content="changed\n"):
        return self.tool("Edit", file_path=str(self.repo.write(path, content)))

    def begin(self, command):
        return self.hook("PreToolUse", tool_name="Bash", tool_input={"command": command})

    def shell(self, command, output="", status=0):
        if not status:
            return self.tool("Bash", {"stdout": output, "stderr": ""}, command=command)
        error = f"Exit code {status}\n{output}"
        return self.hook("PostToolUseFailure", tool_name="Bash", tool_input={"command": command}, error=error)

    def stop(self, words=""):
        return self.hook("Stop", last_assistant_message=words)


class Server:
    """`waypost mcp`, called one request at a time so that a test can change files in between."""

    def __init__(self, repo):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self.process = subprocess.Popen([WAYPOST, "mcp"], cwd=repo.root, env=repo.env, **pipes)

    def call(self, tool, **arguments):
        return self.request(tool, arguments, {})["content"][0]["text"]

    def request(self, tool, arguments, capabilities, **more):
        keys = {"protocolVersion": "2026-07-28", "clientCapabilities": capabilities}
        meta = {f"io.modelcontextprotocol/{key}": value for key, value in keys.items()}
        params = {"name": tool, "arguments": arguments, "_meta": meta, **more}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())["result"]
