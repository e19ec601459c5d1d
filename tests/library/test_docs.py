"""`docs`, on installed copies, folders and URLs."""

import json
import shutil

import pytest

from tests.library.conftest import install
from tests.scratch import AGENT, Repo

SIGNATURES = """
class Json:
    def set(self, path): ...
    def drop(self): ...
class Keys:
    def set(self, token: OAuth2Token, password: "bytes | None", secret="Zq81mmPx7Tr2Zq81"): ...
class Core(Keys): ...
class Client(Core): ...
connect = Client
"""


def titles(repo, *words):
    return [each["title"] for each in repo.json("docs", "get", *words)["results"]]


def test_a_python_package_is_distilled_on_demand_and_never_run(repo):
    install(repo, "pypi", "1.0")
    repo.write("requirements.txt", "Pay_Till>=1\n")

    shown = repo.run("docs", "get", "till", "till.charge", env=AGENT)

    assert shown.startswith("pay-till 1.0 (installed)")
    assert '>     token: _Token = None,\n>     note: str = ")",\n> ) -> str:\n>     """Take money' in shown
    assert "the body" not in shown
    assert set(titles(repo, "pay-till", "api")) == {"charge", "Till", "Till.open"}
    assert "limit: int = 100" in repo.run("docs", "get", "pay-till", "Till")
    assert titles(repo, "pay-till", "how long do refunds take")[0] == "Till > FAQ"
    assert [titles(repo, "pay-till", each) for each in ("config", "examples", "faq", "install", "changelog")] == [
        ["TillConfig"],
        ["charge"],
        ["Till > FAQ"],
        ["Install", "Till > Setup"],
        [],
    ]
    assert not list(repo.root.rglob("ran"))


def test_an_npm_package_is_read_from_its_declarations(repo, server):
    install(repo, "npm", "2.0.0")

    assert "/** Since 2.0.0. */\n> export declare function wait(" in server.call("docs", name="waiter", query="wait")
    assert "(ms: number) => void" in repo.run("docs", "get", "waiter", "pause")
    assert [titles(repo, "waiter", each) for each in ("types", "testing", "changelog")] == [
        ["Options"],
        ["waiter > Testing"],
        ["2.0.0"],
    ]


def test_each_folder_gets_its_own_version_and_an_upgrade_is_followed(repo):
    for folder, version in (("web", "1.0.0"), ("api", "2.0.0")):
        repo.write(f"{folder}/package.json", '{"dependencies": {"waiter": "*"}}')
        install(repo, "npm", version, folder)

    assert [repo.json("docs", "get", "waiter", cwd=each)["version"] for each in ("web", "api")] == ["1.0.0", "2.0.0"]
    assert repo.json("docs", "get", "waiter")["warnings"] == ["web uses version 1.0.0"]
    install(repo, "npm", "3.0.0", "api")
    assert "Since 3.0.0" in repo.run("docs", "get", "waiter", "wait", cwd="api")
    assert [(each["version"], each["action"]) for each in repo.json("docs", "list")["results"]] == [
        ("1.0.0", "used here"),
        ("2.0.0", ""),
        ("3.0.0", "used here"),
    ]


@pytest.mark.parametrize("budget", [600, 1000, 4000])
def test_an_answer_keeps_to_its_budget_and_shows_the_part_asked_for(repo, budget):
    install(repo, "npm", "1.0.0")
    fields = "".join(f"  option{each}?: string;\n" for each in range(500))
    repo.write("node_modules/waiter/more.d.ts", f"export interface Many {{\n{fields}  patience?: number;\n}}\n")

    shown = repo.run("docs", "get", "waiter", "patience", "--budget", budget)

    assert len(shown) <= budget + 1
    assert "patience?: number" in shown


def test_a_damaged_cache_is_made_again(repo):
    install(repo, "npm", "1.0.0")
    before = repo.run("docs", "get", "waiter", "wait")
    for file in repo.home.glob(".cache/waypost/docs-*/*/*/meta.json"):
        file.write_text("damaged")

    assert repo.run("docs", "get", "waiter", "wait") == before


def test_a_folder_is_refreshed_only_when_it_changed_and_stays_in_its_project(repo, tmp_path):
    repo.write("guide/a.md", "\ufeff# Keys\r\nUse `API_KEY=Zq81mmPx7Tr2Zq81mmPx7` for the ledger.\r\n")
    repo.write("guide/node_modules/b.md", "# Foreign\nThe ledger.")
    (repo.root / "guide/c.md").symlink_to(repo.home / ".gitconfig")
    repo.run("docs", "add", "guide", env=AGENT)

    shown = repo.json("docs", "get", "guide", "readme")["results"]
    assert [(each["title"], "Zq81" in each["text"]) for each in shown] == [("Keys", False)]
    assert repo.json("docs", "refresh")["results"][0]["action"] == "unchanged"
    repo.write("guide/a.md", "# Rates\nTwenty.")
    assert repo.json("docs", "refresh")["results"][0]["action"] == "distilled"
    assert titles(repo, "guide") == ["Rates"]
    assert Repo.create(tmp_path / "other", repo.home).json("docs", "list")["results"] == []


def test_an_llms_txt_brings_its_own_pages_and_is_refreshed_after_30_days(repo, site):
    site.write(
        "llms.txt", "# Pay\n- [Cards](/cards.md)\n- [Web](web.html)\n- [Gone](gone.md)\n- [X](http://x.invalid/)"
    )
    site.write("cards.md", "# Cards\nVisa only.")
    site.write("web.html", "<nav>Menu</nav><h1>Webhooks</h1><p>Signed &amp; sent.</p><script>track()</script>")

    (warning,) = repo.json("docs", "add", f"{site.url}/llms.txt", "--name", "pay")["warnings"]

    assert "/gone.md was left out: it answered 404" in warning
    assert repo.json("docs", "get", "pay", "webhooks")["results"][0]["text"] == "Signed & sent."
    site.write("cards.md", "# Cards\nAmex too.")
    assert "Visa only" in repo.run("docs", "get", "pay", "cards")
    (volume,) = repo.home.glob(".cache/waypost/docs-*/*/volume.json")
    volume.write_text(json.dumps(json.loads(volume.read_text()) | {"checked": 0}))
    assert "Amex too" in repo.run("docs", "get", "pay", "cards")
    volume.write_text(json.dumps(json.loads(volume.read_text()) | {"checked": 0}))
    shutil.rmtree(site.folder)
    assert all(each in repo.run("docs", "get", "pay", "cards") for each in ("Amex too", "could not be refreshed"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["get", "nothing"], "does not use"),
        (["get", "../../home dir"], "does not use"),
        (["get", "waiter", "--branch", "apy"], "Did you mean 'api'"),
        (["add", "waiter"], "npm:NAME"),
        (["add", "npm:--registry=x"], "not a package"),
        (["add", "npm:a@github:b/c"], "not a package"),
        (["add", "npm:a@b.tgz"], "not a package"),
        (["add", "pypi:a@./b"], "not a package"),
        (["add", "http://docs.invalid/llms.txt"], "only a person"),
        (["add", "../home dir"], "only a person"),
        (["sync"], "names a dependency"),
    ],
)
def test_bad_input_is_refused_with_its_cause(repo, words, cause):
    assert cause in repo.refusal("docs", *words, env=AGENT)


def test_one_projects_patch_is_not_shown_to_another(repo, tmp_path):
    other = Repo.create(tmp_path / "other", repo.home)
    for each in (repo, other):
        install(each, "npm", "1.0.0")
    repo.replace("node_modules/waiter/index.d.ts", "wait(", "waitLonger(")

    assert ["waitLonger" in titles(each, "waiter", "api") for each in (repo, other, repo)] == [True, False, True]


def test_a_name_is_found_through_its_bases_and_keeps_its_types(repo):
    repo.write("lib/db.py", SIGNATURES)
    repo.run("docs", "add", "lib")

    shown = repo.run("docs", "get", "lib", "Client.set")

    assert shown.split("\n")[1].startswith("Keys.set")
    assert 'token: OAuth2Token, password: "bytes | None", secret="[redacted]"' in shown
    assert "nothing here is named Client.drop" in repo.run("docs", "get", "lib", "Client.drop")
    assert titles(repo, "lib", "connect")[:2] == ["connect", "Client"]
