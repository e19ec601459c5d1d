"""Connecting clients changes only what it says, and can be undone to the byte."""

import json
import tomllib

from tests.scratch import SYSTEM_PATH
from waypost.agents.clients import CLIENTS

EVERY_CLIENT = [f"--agent={name}" for name in CLIENTS]
HAND_WRITTEN = {
    "CLAUDE.md": "# Ours\r\nBe brief.",
    "GEMINI.md": "",
    ".claude/settings.json": '{\n\t"hooks": {\n\t\t"Stop": [{"hooks": [{"type": "command", "command": "ok"}]}]\n\t}\n}',
    ".gemini/settings.json": '\ufeff{\r\n  // theme\r\n  "ui": {}, /* more */\r\n  "hooks": {} // none\r\n}\r\n',
    ".mcp.json": "{}",
    ".codex/config.toml": '# ours\nmodel = "x"',
    "opencode.jsonc": '{\n  "mcp": {\n    "other": {"type": "local"},\n  },\n}\n',
}


def actions(report):
    return {change["path"]: change["action"] for change in report["results"]}


def test_bare_touches_only_its_own_folder(plain_repo):
    before = plain_repo.tree()
    plain_repo.run("init", "--bare")

    assert plain_repo.tree() == before
    assert plain_repo.git("status", "--porcelain") == "?? .waypost/\n"


def test_a_dry_run_lists_what_the_real_one_does(plain_repo):
    planned = plain_repo.json("init", *EVERY_CLIENT, "--dry-run")
    assert plain_repo.git("status", "--porcelain", "--ignored") == ""

    done = plain_repo.json("init", *EVERY_CLIENT)

    assert planned["results"] == done["results"]
    written = {path for path in actions(done) if not path.startswith((".waypost/", ".git/hooks/"))}
    assert written == set(plain_repo.tree()) - {"cart.py", "test_cart.py"}
    assert any("trust the folder and then each hook" in step for step in done["next_steps"])
    assert not any(str(plain_repo.root.parent).encode() in content for content in plain_repo.tree().values())


def test_hand_written_files_survive_twice_and_come_back_to_the_byte(plain_repo):
    for path, content in HAND_WRITTEN.items():
        plain_repo.write(path, content)
    before = plain_repo.tree()

    plain_repo.run("init", *EVERY_CLIENT)
    assert set(actions(plain_repo.json("init", *EVERY_CLIENT)).values()) == {"unchanged"}
    assert len(json.loads(plain_repo.read(".claude/settings.json"))["hooks"]["Stop"]) == 2
    assert '"hooks": {\r\n' in plain_repo.read(".gemini/settings.json")
    assert tomllib.loads(plain_repo.read(".codex/config.toml"))["mcp_servers"]["waypost"]["args"] == ["mcp"]
    assert "instructions are in `CLAUDE.md`" in plain_repo.read("AGENTS.md")
    plain_repo.remember("Totals are in cents")
    plain_repo.run("uninstall", "--yes")

    assert plain_repo.tree() == before
    assert not (plain_repo.root / ".cursor").exists()
    assert "in cents" in plain_repo.run("recall", "cents")


def test_uninstall_keeps_what_the_user_added_since(plain_repo):
    plain_repo.write("AGENTS.md", "Ours.\n")
    plain_repo.run("init", "--agent", "claude")
    plain_repo.write("AGENTS.md", plain_repo.read("AGENTS.md") + "Later.\n")
    settings = json.loads(plain_repo.read(".claude/settings.json")) | {"model": "opus"}
    plain_repo.write(".claude/settings.json", json.dumps(settings))

    plain_repo.run("uninstall", "--yes")

    assert plain_repo.read("AGENTS.md") == "Ours.\nLater.\n"
    assert json.loads(plain_repo.read(".claude/settings.json")) == {"model": "opus"}


def test_a_file_that_cannot_be_parsed_is_named_and_left_alone(plain_repo, tmp_path):
    plain_repo.write(".claude/settings.json", '{\n"hooks": oops}')
    (tmp_path / "outside.json").write_text("{}")
    (plain_repo.root / ".mcp.json").symlink_to(tmp_path / "outside.json")

    report = plain_repo.run("init", "--agent", "claude", status=1)

    assert "skipped   .claude/settings.json (line 2 is not valid JSON" in report
    assert "leads outside the project" in report
    assert plain_repo.read(".claude/settings.json") == '{\n"hooks": oops}'
    assert (tmp_path / "outside.json").read_text() == "{}"


def test_a_linked_context_file_gets_one_block_and_stays_a_link(plain_repo):
    plain_repo.write("AGENTS.md", "Ours.\n")
    (plain_repo.root / "CLAUDE.md").symlink_to("AGENTS.md")

    plain_repo.run("init", "--agent", "claude", "--agent", "codex")

    assert plain_repo.read("AGENTS.md").count("waypost:begin") == 1
    assert (plain_repo.root / "CLAUDE.md").is_symlink()


def test_only_clients_in_use_are_connected(plain_repo):
    (plain_repo.home / ".codex").mkdir()

    plain_repo.run("init", "--yes")

    assert (plain_repo.root / ".codex/hooks.json").exists()
    assert not (plain_repo.root / ".cursor").exists()
    assert "Did you mean 'codex'" in plain_repo.refusal("init", "--agent", "codx")


def test_the_uvx_form_replaces_the_plain_one_and_is_remembered(plain_repo):
    source = "git+https://example.com/waypost@v1"
    plain_repo.run("init", "--agent", "codex")
    plain_repo.run("init", "--agent", "codex", "--uvx", source)
    plain_repo.run("init", "--agent", "codex")

    (group,) = json.loads(plain_repo.read(".codex/hooks.json"))["hooks"]["Stop"]

    assert group["hooks"][0]["command"].endswith(f"--from {source} waypost hook codex Stop || true")
    assert "URL" in plain_repo.refusal("init", "--uvx", "x; rm -rf ~")


def test_doctor_follows_a_client_from_untrusted_to_firing(plain_repo):
    plain_repo.run("init", "--agent", "gemini")
    assert "does not trust the folder" in plain_repo.run("doctor", status=1)

    (plain_repo.home / ".gemini").mkdir()
    (plain_repo.home / ".gemini/trustedFolders.json").write_text(json.dumps({str(plain_repo.root): "TRUST_FOLDER"}))
    assert "no hook has fired" in plain_repo.run("doctor")

    plain_repo.session("a", "gemini").start()
    assert "a hook last fired just now" in plain_repo.run("doctor")
    assert "not on PATH" in plain_repo.run("doctor", status=1, env={"PATH": SYSTEM_PATH})


def test_a_ruby_project_gets_its_test_command(plain_repo):
    plain_repo.write("Rakefile", "Rake::TestTask.new(:test)\n")
    assert plain_repo.json("init", "--bare")["stack"]["commands.test"] == "bundle exec rake test"

    plain_repo.write(".rspec", "")
    assert "bundle exec rspec" in plain_repo.run("config", "--detect")


def test_the_stack_is_what_the_manifests_show(plain_repo):
    plain_repo.write(
        "pyproject.toml", '[project]\ndescription = "no flask"\ndependencies = ["Django>=5", "psycopg[c]"]\n'
    )
    plain_repo.write("manage.py", "")
    plain_repo.write("web/package.json", json.dumps({"dependencies": {"react": "19"}}))
    plain_repo.write("api/package.json", "{oops")

    report = plain_repo.json("init", "--bare")

    assert report["stack"] == {
        "stack.languages": ["python", "javascript"],
        "stack.frameworks": ["django", "react"],
        "stack.databases": ["postgresql"],
        "commands.test": "python manage.py test",
        "commands.dev": "python manage.py runserver",
    }
    assert "api/package.json" in report["warnings"][0]


def test_detecting_again_keeps_the_users_own_commands(repo):
    repo.run("config", "commands.test", "./check")
    repo.write("package.json", json.dumps({"scripts": {"test": "vitest", "dev": "vite --port 5199"}}))
    repo.write("pnpm-lock.yaml", "")

    repo.run("config", "--detect")

    settings = {setting["key"]: setting["value"] for setting in repo.json("config")["results"]}
    assert (settings["commands.test"], settings["commands.dev"], settings["app.port"]) == (
        "./check",
        "pnpm run dev",
        5199,
    )


def test_doctor_says_when_a_login_shell_would_not_find_waypost(plain_repo):
    plain_repo.run("init", "--agent", "codex")
    (plain_repo.home / ".profile").write_text("PATH=/usr/bin:/bin\n")
    assert "login shell" in plain_repo.call("doctor", env={"SHELL": "/bin/sh"}).stdout

    (plain_repo.home / ".profile").write_text(f"PATH='{plain_repo.env['PATH']}'\n")
    assert "login shell" not in plain_repo.call("doctor", env={"SHELL": "/bin/sh"}).stdout
