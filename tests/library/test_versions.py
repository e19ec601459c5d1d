"""Lock files, and fetching through the real npm and pip from a registry on loopback."""

import json
import os
import shutil

import pytest

from tests.library.conftest import install, npm_files
from tests.scratch import AGENT

PACKAGE = '{"dependencies": {"waiter": "^1", "old": "npm:@a/b@^2", "ours": "workspace:*"}}'
PROJECT = '[project]\nname = "shop"\ndependencies = ["Pay.Till[fast] >=1 ; python_version > \'3\'"]\n'
NPM, PYTHON = {("waiter", "1.2.3"), ("@a/b", "2.0.0")}, {("pay-till", "1.2")}
LOCKED = '[[package]]\nname = "pay-till"\nversion = "1.2"\n{}\n[[package]]\nname = "indirect"\nversion = "9"\n'
BY_NPM = {"node_modules/waiter": {"version": "1.2.3"}, "node_modules/old": {"name": "@a/b", "version": "2.0.0"}}
PROJECTS = {
    "npm": {"package.json": PACKAGE, "package-lock.json": json.dumps({"packages": BY_NPM})},
    "npm 6": {
        "package.json": PACKAGE,
        "package-lock.json": '{"dependencies": {"waiter": {"version": "1.2.3"}, "old": {"version": "npm:@a/b@2.0.0"}}}',
    },
    "pnpm workspace": {
        "web/package.json": PACKAGE,
        "pnpm-lock.yaml": "importers:\n  web:\n    dependencies:\n      waiter:\n        version: 1.2.3(react@19.0.0)\n"
        "      old:\n        version: '@a/b@2.0.0'\npackages:\n  waiter@1.0.0: {}\n",
    },
    "pnpm 7": {
        "package.json": PACKAGE,
        "pnpm-lock.yaml": "dependencies:\n  waiter: 1.2.3_react@19.0.0\n  old: /@a/b/2.0.0\n",
    },
    "yarn 1": {
        "package.json": PACKAGE,
        "yarn.lock": 'waiter@^0:\n  version "0.1.0"\n\nwaiter@^1, waiter@^1.1:\n  version "1.2.3"\n\n'
        '"old@npm:@a/b@^2":\n  version "2.0.0"\n',
    },
    "yarn 4": {
        "package.json": PACKAGE,
        "yarn.lock": '"waiter@npm:^1":\n  version: 1.2.3\n\n"old@npm:@a/b@^2":\n  version: 2.0.0\n',
    },
    "uv": {"pyproject.toml": PROJECT, "uv.lock": LOCKED.format('source = { registry = "x" }')},
    "poetry": {
        "pyproject.toml": '[tool.poetry.dependencies]\npython = "^3"\nPay_Till = "^1"\n',
        "poetry.lock": LOCKED.format(""),
    },
    "poetry with no lock": {
        "pyproject.toml": '[tool.poetry.dependencies]\npay-till = "1.2"\nsix = { path = "../six" }\n'
    },
    "included files and markers": {
        "pyproject.toml": PROJECT,
        ".python-version": "3.12\n",
        "requirements.txt": "-c constraints.txt\n",
        "constraints.txt": 'pay-till==1.2; python_version >= "3.12"\npay-till==0.9; python_version < "3.12"\nx==1\n',
    },
    "a leftover lock file": {
        "package.json": '{"packageManager": "yarn@1.22.0", ' + PACKAGE[1:],
        "package-lock.json": '{"packages": {"node_modules/waiter": {"version": "1.0.0"}}}',
        "yarn.lock": 'waiter@^1:\n  version "1.2.3"\n"old@npm:@a/b@^2":\n  version "2.0.0"\n',
    },
    "requirements": {
        "pyproject.toml": PROJECT,
        "requirements.txt": "-i x\n# ours\nindirect==9\n    # via pay-till\n"
        "PAY-till == 1.2 \\\n    --hash=x\n    # via -r a.in\n",
    },
}


@pytest.mark.parametrize("name", PROJECTS)
def test_direct_dependencies_are_at_their_locked_versions(repo, name):
    for path, text in PROJECTS[name].items():
        repo.write(path, "\ufeff" + text.replace("\n", "\r\n"))

    found = {(each["name"], each["version"]) for each in repo.json("docs", "list")["results"]}

    assert found == (PYTHON if "pyproject.toml" in PROJECTS[name] else NPM)


def test_the_lock_file_wins_over_another_installed_version(repo, site):
    site.publish_wheel("1.2", **{"../escaped.md": "# Out", "/escaped.md": "# Out"})
    site.publish_wheel("2.0")
    install(repo, "pypi", "1.0")
    repo.write("requirements.txt", "pay-till==1.2\n")

    shown = repo.run("docs", "get", "pay-till", "charge", env=AGENT)

    assert "Take money, in version 1.2" in shown
    assert "version 1.0 is installed, and requirements.txt has 1.2" in shown
    assert not list(repo.root.parent.rglob("escaped.md"))
    site.asked.clear()
    assert (repo.json("docs", "sync")["results"][0]["action"], site.asked) == ("unchanged", [])
    repo.write("requirements.txt", "pay-till==1.0\n")
    assert (repo.json("docs", "get", "pay-till")["version"], site.asked) == ("1.0", [])


def test_a_source_archive_is_never_built_and_the_rest_goes_on(repo, site):
    site.publish_tarball("simple/raw/raw-1.0.tar.gz", {"setup.py": f"open({str(repo.home / 'ran')!r}, 'w')"})
    install(repo, "pypi", "1.0")
    repo.write("requirements.txt", "raw==1.0\npay-till==1.0\n")
    repo.write("package.json", "<<<<<<< HEAD")

    results = repo.json("docs", "sync", status=1)["results"]

    assert [each["action"] for each in results] == ["failed", "failed", "distilled"]
    assert ("merge conflict" in results[0]["note"], "Only wheels" in results[1]["note"]) == (True, True)
    assert not (repo.home / "ran").exists()


def test_an_archive_that_unpacks_past_the_limit_is_refused(repo, site):
    site.publish_wheel("1.0", **{f"till/part{each}.py": bytes(4_000_000) for each in range(53)})

    assert "over the limit" in repo.refusal("docs", "add", "pypi:pay-till==1.0")


def test_npm_fetches_with_the_users_settings_and_runs_no_script(repo, site):
    repo.env["PATH"] += os.pathsep + os.path.dirname(shutil.which("npm"))
    site.publish_tarball("waiter-1.2.3.tgz", npm_files("1.2.3"))
    release = json.loads(npm_files("1.2.3")["package.json"]) | {"dist": {"tarball": f"{site.url}/waiter-1.2.3.tgz"}}
    site.write(
        "waiter", json.dumps({"name": "waiter", "dist-tags": {"latest": "1.2.3"}, "versions": {"1.2.3": release}})
    )

    repo.session("a").edit(".waypost/in/q", "docs get npm:waiter")
    assert "may not use the network" in repo.read(".waypost/out/q.txt")
    repo.write(".npmrc", f"registry={site.url}/")
    assert "ask the user" in repo.refusal("docs", "add", "npm:waiter", env=AGENT)
    assert site.asked == []
    (repo.root / ".npmrc").unlink()
    repo.run("docs", "add", "npm:waiter", env=AGENT)

    assert "Since 1.2.3" in repo.run("docs", "get", "waiter", "wait")
    assert not (repo.home / "ran").exists()
