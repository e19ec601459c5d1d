"""The manual's shell examples and links."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from waypost.cli.services import COMMANDS, load_command
from waypost.operations.command_line import parse

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WRITTEN = [page for page in PAGES if page.name != "commands.md"]

# What needs more than a repository is only parsed here. The tests of its own area run it.
NEEDS_MORE = {
    "a running app": ("app audit", "app test", "app sweep"),
    "a registry or an installed package": ("docs get", "docs add", "docs sync"),
    "a model": ("config --ollama", "mine commits --model"),
    "a team server": ("login", "sync", "shelf", "server"),
    "a tracker": ("ticket", "branch"),
    "another machine": ("share start", "share join", "resume --shared", "handoff apply"),
    "another tool's store": ("import",),
    "a server to proxy": ("proxy add", "proxy remove"),
    "a person at a gate": ("loop approve", "loop gate"),
    "an id": ("review reject",),
    "to be stopped": ("ui",),
}
FILES = {
    "cart.py": "import os\n\nRETRIES = 3\n\n\nclass Cart:\n    def total(self):\n        return 0\n\n\n"
    "def legacy_total():\n    return 0\n",
    "new_total.py": "def total(self):\n    return 1\n",
    "src/checkout.py": "def pay(cart):\n    return cart.total()\n",
    "tests/test_cart.py": "\n" * 40 + "assert make().total()\n",
    "src/upload.py": "RETRIES = 3\n",
    "src/api/models.py": "",
    "src/api/migrations/first.py": "",
    "notes.md": "The API is versioned by path.\n",
    "logo.svg": '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8"><circle cx="4" cy="4" r="3"/></svg>',
}


def examples(page):
    """Each line that calls Waypost, without its comment."""
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(), re.S)
    lines = (re.sub(r"\s+# .*", "", line) for block in blocks for line in block.splitlines())
    return [line for line in lines if re.search(r"(?:^|[|=]\S* )waypost ", line)]


@pytest.mark.parametrize("page", WRITTEN, ids=lambda page: page.name)
def test_each_example_is_a_command_that_exists(page):
    for call in (each for line in examples(page) for each in re.findall(r"\bwaypost (.*?)(?: && | < |$)", line)):
        words = ["review", "list"] if call == "review" else shlex.split(call)
        name = next(name for name in (" ".join(words[:2]), words[0]) if name in COMMANDS)
        assert "json" in parse(name, load_command(name), words[len(name.split()) :], str)


def runnable(page):
    needy = [f"waypost {start}" for starts in NEEDS_MORE.values() for start in starts]
    return [line for line in examples(page) if not any(each in line for each in needy)]


@pytest.mark.parametrize("page", [page for page in WRITTEN if runnable(page)], ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(repo, page):
    for path, text in FILES.items():
        repo.write(path, text)
    repo.commit("Add what the manual names")
    repo.git("clone", "--bare", ".", "../origin.git")
    repo.git("remote", "add", "origin", "../origin.git")
    repo.git("fetch")
    (repo.home / ".claude").mkdir()
    for at, line in enumerate(runnable(page)):
        if "checkpoint" in line:
            repo.session(f"agent-{at}").prompt("Add tax to the cart")
        options = {"cwd": repo.root, "env": repo.env, "stdin": subprocess.DEVNULL, "capture_output": True}
        done = subprocess.run(["sh", "-c", line], text=True, **options)
        assert done.returncode in (0, 1) and done.stdout, f"{line}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_readme_names_every_page():
    named = set(re.findall(r"\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert named == {page.name for page in PAGES[1:]}
