import json
import time

import pytest

from tests.importing.stores import TOKEN, Dimag, imported, kept
from tests.scratch import AGENT, Repo

DB = ".aidimag/memory.db"


@pytest.fixture
def dimag(repo):
    return Dimag(repo)


def file_of(repo, outcome):
    return repo.read(repo.json("memory", "show", outcome["target"])["file"])


def test_a_memory_keeps_what_was_known_about_it(repo, dimag):
    head = repo.git("rev-parse", "HEAD").strip()
    evidence = [("COMMIT_REF", head), ("TICKET_REF", "PAY-7"), ("EXEC_TRACE", r"cat v :: 1\.2"), ("HUMAN_ATTESTED", "")]
    dimag.remember(
        "a", "Rounding drifted", ["cart.py"], evidence, kind="FAILED_APPROACH", pinned=1, applies_when='["eu"]'
    )
    dimag.remember("b", "Orders are in Mongo", status="REFUTED", kind="DECISION")
    dimag.remember("c", "Never log cards", kind="GUARDRAIL", guardrail_level="never")
    dimag.remember("d", "Finish refunds", kind="TODO_CONTEXT")
    before = repo.tree()
    found = imported(repo)
    text = file_of(repo, found[f"{DB}#a"])
    for expected in ("failed-approach", "cart.py", "2025-03-01T10:00:00Z", "pinned: true", head, "PAY-7", '"1.2"', DB):
        assert expected in text
    assert "Applies when: eu." in text
    assert repo.status_of(found[f"{DB}#b"]["target"]) == "refuted"
    assert "level: never" in file_of(repo, found[f"{DB}#c"])
    assert "Finish refunds" in repo.run("page", "todo")
    assert repo.tree() == before
    assert before[f"{DB}-wal"]


def test_a_closed_store_gets_no_files_beside_it(repo, dimag):
    dimag.remember("a", "Prices are in cents")
    dimag.db.close()
    before = repo.tree()
    assert imported(repo)[f"{DB}#a"]["action"] == "imported"
    assert repo.tree() == before


def test_commands_wait_for_trust(repo, dimag):
    dimag.remember("a", "The marker can be made", evidence=[("STATIC_CHECK", "touch ran")])
    key = imported(repo)[f"{DB}#a"]["target"]
    assert "not trusted" in repo.run("verify", "--deep")
    assert repo.status_of(key) == "unverified"
    assert not (repo.root / "ran").exists()


def test_only_pending_proposals_are_proposed(repo, dimag):
    dimag.insert("proposals", id="a", claim="Totals skip tax", paths=json.dumps(["cart.py"]), rationale="seen twice")
    dimag.insert("proposals", id="b", claim="Tabs are better", status="REJECTED")
    assert imported(repo)[f"{DB}#b"]["action"] == "left"
    [proposal] = repo.json("review", "list")["results"]
    assert (proposal["text"], proposal["paths"], proposal["note"]) == ("Totals skip tax", ["cart.py"], "seen twice")
    assert not repo.json("memory", "list")["results"]


def test_todays_code_vouches_only_for_what_was_checked_against_it(repo, dimag):
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    dimag.remember("fresh", "`total` sums the prices", ["cart.py"], verified_at=now)
    dimag.remember("old", "`total` adds tax to the prices", ["cart.py"])
    dimag.remember(
        "stale", "`total` rounds prices", ["cart.py"], [("HUMAN_ATTESTED", "")], status="STALE", verified_at=now
    )
    dimag.remember("gone", "It has the rates", ["rates.py"])
    statuses = {source.partition("#")[2]: repo.status_of(each["target"]) for source, each in imported(repo).items()}
    assert statuses == {"fresh": "verified", "old": "unverified", "stale": "unverified", "gone": "stale"}
    assert "found this stale" in repo.run("recall", "rounds")


def test_a_second_run_brings_back_nothing_in_any_clone(repo, dimag, tmp_path):
    dimag.remember("a", "Prices are in cents")
    dimag.remember("b", "Carts expire")
    dimag.insert("proposals", id="c", claim="Totals skip tax")
    found = imported(repo)
    repo.run("memory", "forget", found[f"{DB}#a"]["target"])
    repo.run("memory", "edit", found[f"{DB}#b"]["target"], "Carts expire in a day")
    repo.run("review", "reject", found[f"{DB}#c"]["target"])
    before = kept(repo)
    dimag.db.execute("UPDATE memories SET claim = 'Carts never expire' WHERE id = 'b'")
    again = imported(repo)
    assert {each["action"] for each in again.values()} == {"unchanged"}
    assert "changed there" in again[f"{DB}#b"]["notes"][0]
    assert not repo.json("review", "list")["results"]
    dimag.db.close()
    repo.commit("Import")
    repo.git("clone", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone", repo.home)
    clone.run("import")
    assert kept(repo) == kept(clone) == before


def test_a_run_that_was_killed_before_its_ledger_makes_no_copies(repo, dimag):
    dimag.remember("a", "Prices are in cents")
    repo.run("import")
    before = kept(repo)
    (repo.root / ".waypost/imported.txt").unlink()
    assert imported(repo)[f"{DB}#a"]["action"] == "unchanged"
    assert kept(repo) == before


def test_an_agent_may_only_look(plain_repo):
    Dimag(plain_repo).remember("a", "Prices are in cents")
    assert "only a person" in plain_repo.refusal("import", env=AGENT)
    assert "Would import 1 memory" in plain_repo.run("import", "--dry-run", env=AGENT)
    assert not (plain_repo.root / ".waypost").exists()
    assert not (plain_repo.root / ".git/waypost").exists()


def test_bad_rows_are_named_and_the_rest_is_imported(repo, dimag):
    dimag.remember("secret", f"Deploy with {TOKEN}", evidence=[("STATIC_CHECK", f"deploy {TOKEN}")])
    dimag.remember("kind", "Something", kind="RUMOUR")
    dimag.remember("away", "Never edit it", ["../other"], kind="GUARDRAIL")
    dimag.remember("regex", "It has a version", evidence=[("EXEC_TRACE", r"cat v :: \d+")])
    dimag.remember("long", "Step after step. " * 400, kind="SKILL")
    found = imported(repo, status=1)
    assert [source for source, each in found.items() if each["action"] == "failed"] == [f"{DB}#kind", f"{DB}#away"]
    assert "evidence is left out" in found[f"{DB}#regex"]["notes"][0]
    assert found[f"{DB}#long"]["what"] == "page"
    assert "Deploy with" in str(kept(repo))
    assert TOKEN not in str([kept(repo), found])


def test_a_critical_area_is_protected_even_if_the_database_is_damaged(repo):
    repo.write(DB, "not a database" * 100)
    repo.write(".aidimag/critical-areas.yml", "areas:\n  - label: Totals\n    paths: [cart.py]\n    owners: ['@pay']\n")
    found = imported(repo, status=1)
    assert "damaged" in found[DB]["notes"][0]
    text = file_of(repo, found[".aidimag/critical-areas.yml#1"])
    assert all(each in text for each in ("ask-first", "protect: all", "@pay"))
