#!/usr/bin/env python3
"""Run a real coding client headless against the scripted model, with loopback only.

A script is a JSON list of steps, one per model turn:
  {"plan": [["text", "pending|in_progress|completed"], ...]}   {"read": "path"}
  {"edit": "path", "old": "whole line", "new": "line"}         {"shell": "command"}
  {"mcp": "server/tool", "input": {}}   {"tool": "NativeName", "input": {}}
  {"say": "text"} (alone it ends the turn)   {"status": 429, "body": {}}
Any step may add "say", and "tokens" (the reported input size, to provoke compaction).
A compaction request that offers tools (Claude Code, Codex, Copilot) uses up a step.
Arguments after "--" go to the client. Exit status: the client's, 137 if killed, 124 on timeout.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import tomllib
from contextlib import suppress
from pathlib import Path

import scripted_model

KEY = "dummy-key-for-the-mock"
CACHES = {"COPILOT_PKG_CACHE_HOME": "copilot", "NODE_COMPILE_CACHE": "node", "KF_RULE_CACHE_DIR": "kingfisher"}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def merge(path, values):
    lines = path.read_text().splitlines() if path.exists() else ["{}"]
    old = json.loads("".join(line for line in lines if not line.startswith("//")))
    write(path, json.dumps(old | values, indent=1))


def claude(run, url):
    if run.trust:
        merge(run.home / ".claude.json", {"projects": {str(run.repo): {"hasTrustDialogAccepted": True}}})
    env = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": KEY,
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    if any("plan" in s for s in run.steps):  # the default model has no todo tool
        env |= {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1", "CLAUDE_CODE_ENABLE_TASKS": "0"}
    servers = sorted({s["mcp"].split("/")[0] for s in run.steps if "mcp" in s})
    allow = ",".join(["Bash", "Read", "Edit", "Write", *(f"mcp__{s}" for s in servers)])
    return ["-p", run.prompt, "--allowedTools", allow, "--permission-mode", "default"], env


def codex(run, url):
    config = run.home / ".codex/config.toml"
    if not config.exists():
        write(config, "check_for_update_on_startup = false\n[analytics]\nenabled = false\n")
    provider = f'{{name="mock", base_url="{url}/v1", env_key="MOCK_KEY", wire_api="responses"}}'
    trust = ["--trust", "--dangerously-bypass-hook-trust"] if run.trust else []
    plan = ["-c", "tools.update_plan.enabled=true"] if any("plan" in s for s in run.steps) else []
    # Or it would not wait for a server to start, and the scripted model is quicker than any real one.
    servers = sorted({s["mcp"].split("/")[0] for s in run.steps if "mcp" in s})
    waiting = []
    for name in servers:
        entry = tomllib.loads((run.repo / ".codex/config.toml").read_text())["mcp_servers"][name]
        waiting += ["-c", f"mcp_servers.{name}={{required=true, command={json.dumps(entry['command'])}}}"]
    return [
        "exec",
        *plan,
        *waiting,
        "-c",
        "model_provider=mock",
        "-c",
        f"model_providers.mock={provider}",
        "-s",
        run.sandbox,
        *trust,
        run.prompt,
    ], {"MOCK_KEY": KEY}


def gemini(run, url):
    merge(
        run.home / ".gemini/settings.json",
        {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False},
        },
    )
    if run.trust:
        merge(run.home / ".gemini/trustedFolders.json", {str(run.repo): "TRUST_FOLDER"})
    model = run.model or "gemini-2.5-pro"  # has a todo tool, and naming a model skips the routing requests
    return ["-p", run.prompt, "--yolo", "-m", model], {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY}


def copilot(run, url):
    if run.trust:
        merge(run.home / ".copilot/config.json", {"trustedFolders": [str(run.repo)]})
    env = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_MODEL": run.model or "mock",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": KEY,
    }
    return ["-p", run.prompt, "--allow-all-tools"], env


def opencode(run, url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
        "models": {"mock": {"limit": {"context": 200000, "output": 8000}}},
    }
    config = {"provider": {"mock": provider}, "model": "mock/mock", "share": "disabled", "autoupdate": False}
    env = {f"OPENCODE_DISABLE_{x}": "1" for x in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")}
    env["npm_config_offline"] = "true"  # or start-up waits for an install of its plugin package
    write(run.home / "no-models.json", "{}")  # working through its own catalogue takes seconds
    env["OPENCODE_MODELS_PATH"] = str(run.home / "no-models.json")
    env |= {"BUN_JSC_useDFGJIT": "0", "BUN_JSC_useFTLJIT": "0"}  # a session is over before optimising could pay
    return ["run", run.prompt], {**env, "OPENCODE_CONFIG_CONTENT": json.dumps(config)}


CLIENTS = {f.__name__: f for f in (claude, codex, gemini, copilot, opencode)}


def native(run, step):
    """Turn a portable step into this client's own tool call."""
    client, repo = run.client, run.repo
    if "plan" in step:

        def items(key, **more):
            return [{key: text, "status": status, **more} for text, status in step["plan"]]

        rows = ", ".join(
            "('t{}', '{}', '{}')".format(i, t.replace("'", "''"), s.replace("completed", "done"))
            for i, (t, s) in enumerate(step["plan"])
        )
        calls = {
            "claude": ("TodoWrite", {"todos": items("content", activeForm="Working")}),
            "codex": ("update_plan", {"plan": items("step")}),
            "gemini": ("write_todos", {"todos": items("description")}),
            "copilot": (
                "sql",
                {"description": "Plan", "query": f"INSERT OR REPLACE INTO todos (id, title, status) VALUES {rows}"},
            ),
            "opencode": ("todowrite", {"todos": items("content", priority="medium")}),
        }
    elif "read" in step:
        path = str(repo / step["read"])
        calls = {
            "claude": ("Read", {"file_path": path}),
            "codex": ("exec_command", {"cmd": f"cat {step['read']}"}),
            "gemini": ("read_file", {"file_path": path}),
            "copilot": ("view", {"path": path}),
            "opencode": ("read", {"filePath": path}),
        }
    elif "edit" in step:
        path, old, new = str(repo / step["edit"]), step["old"], step["new"]
        lines = [f"-{x}\n" for x in old.splitlines()] + [f"+{x}\n" for x in new.splitlines()]
        patch = f"*** Begin Patch\n*** Update File: {step['edit']}\n@@\n{''.join(lines)}*** End Patch\n"
        change = {"file_path": path, "old_string": old, "new_string": new}
        calls = {
            "claude": ("Edit", change),
            "codex": ("apply_patch", patch),
            "gemini": ("replace", {**change, "instruction": "Edit"}),
            "copilot": ("edit", {"path": path, "old_str": old, "new_str": new}),
            "opencode": ("edit", {"filePath": path, "oldString": old, "newString": new}),
        }
    elif "shell" in step:
        command = {"command": step["shell"], "description": "Run a command"}
        calls = {
            "claude": ("Bash", command),
            "codex": ("exec_command", {"cmd": step["shell"]}),
            "gemini": ("run_shell_command", command),
            "copilot": ("bash", command),
            "opencode": ("bash", command),
        }
    elif "mcp" in step:
        server, tool = step["mcp"].split("/")
        name = {
            "claude": "mcp__{}__{}",
            "codex": "mcp__{}__{}",
            "gemini": "mcp_{}_{}",
            "copilot": "{}-{}",
            "opencode": "{}_{}",
        }[client].format(server, tool)
        calls = {client: (name, step.get("input", {}))}
    else:
        return step
    name, args = calls[client]
    if client == "codex" and run.model != "gpt-5.5":  # newer models reach their tools through JavaScript
        name, args = "exec", f"text(await tools.{name}({json.dumps(args)}));"
    elif client == "codex" and "mcp" in step:
        name, step = tool, {**step, "namespace": f"mcp__{server}"}
    return {**step, "tool": name, "input": args}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("client", choices=CLIENTS)
    parser.add_argument("repo", type=lambda s: Path(s).resolve())
    parser.add_argument("prompt")
    for name in ("--script", "--home", "--log"):
        parser.add_argument(name, type=lambda s: Path(s).resolve(), required=True)
    parser.add_argument("--caches", type=Path, help="a folder for what programs unpack or compile, shared by runs")
    parser.add_argument("--kill-after", type=int, metavar="N", help="kill when the client reports step N's result")
    parser.add_argument("--kill-delay", type=float, default=0, help="seconds to leave that request unanswered first")
    parser.add_argument("--signal", default="KILL", help="KILL (default), TERM, INT or HUP")
    parser.add_argument("--no-trust", dest="trust", action="store_false", help="do not trust the project")
    parser.add_argument("--model", help="model name; it decides which tools the client offers")
    parser.add_argument("--sandbox", default="danger-full-access", help="Codex's sandbox mode")
    parser.add_argument("--start-in", default=".", help="the subfolder that the client starts in")
    parser.add_argument("--env", action="append", default=[], metavar="K=V")
    parser.add_argument("--subcommand", action="store_true", help="give the client only the arguments after --")
    parser.add_argument("--timeout", type=float, default=120)
    cut = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    run, extra = parser.parse_args(sys.argv[1:cut]), sys.argv[cut + 1 :]
    binary = shutil.which(run.client) or sys.exit(f"{run.client} is not on PATH")
    net = os.readlink("/proc/self/ns/net")
    if os.environ.get("DRIVE_OUTER_NET", net) == net:
        user = [] if os.geteuid() == 0 else ["-r"]
        os.execvpe(
            "unshare",
            ["unshare", "-n", *user, sys.executable, "-B", *sys.argv],
            {"PATH": os.environ["PATH"], "DRIVE_OUTER_NET": net},
        )
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    (run.home / "tmp").mkdir(parents=True, exist_ok=True)
    run.log.write_text("")
    run.steps = json.loads(run.script.read_text())

    def stop(name):
        with suppress(ProcessLookupError):
            os.killpg(child.pid, getattr(signal, f"SIG{name}"))

    def before_step(index):
        if run.kill_after is None or index < run.kill_after:
            return True
        threading.Event().wait(run.kill_delay)
        stop(run.signal)
        child.wait()
        return False

    server = scripted_model.serve([native(run, s) for s in run.steps], run.log, before_step)
    args, env = CLIENTS[run.client](run, f"http://127.0.0.1:{server.server_port}")
    if run.model and run.client in ("claude", "codex"):
        args += ["--model", run.model]
    args = [] if run.subcommand else args
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(run.home),
        "LANG": "C.UTF-8",
        "TERM": "dumb",
        "SHELL": shutil.which("bash"),
        "PWD": str(run.repo / run.start_in),
        "TMPDIR": str(run.home / "tmp"),
        **{name: str(run.caches.resolve() / folder) for name, folder in CACHES.items() if run.caches},
        **env,
        **dict(x.split("=", 1) for x in run.env),
    }
    # Or Node would spend a second on optimising the WebAssembly of Gemini's shell parser.
    command = [*["node", "--liftoff-only"] * (run.client == "gemini"), binary, *args, *extra]
    child = subprocess.Popen(
        command, cwd=run.repo / run.start_in, env=env, stdin=subprocess.DEVNULL, start_new_session=True
    )
    try:
        code = child.wait(run.timeout)
    except subprocess.TimeoutExpired:
        code = 124
    finally:
        stop("KILL")
    return 128 - code if code < 0 else code


if __name__ == "__main__":
    sys.exit(main())
