import json

import pytest

from tests.team.mates import AN_AGENT, Mate, on_server, origin_for
from waypost.base.errors import Refused

RULES = "Run the tests.\n\nKeep functions short.\n\nWrite plainly."
RULES_FILE = ".waypost/pages/rules.md"


@pytest.fixture
def origin(sqlite_team, repo):
    return origin_for(sqlite_team, repo)


@pytest.fixture
def ana(sqlite_team, origin):
    return Mate.joining(sqlite_team, origin, "ana")


@pytest.fixture
def bo(sqlite_team, origin):
    return Mate.joining(sqlite_team, origin, "bo")


def share_through_git_and_sync(ana, bo):
    ana.commit("Note what we know")
    ana.sync()
    bo.pull_from(ana)
    bo.sync()


def is_quiet(report):
    return not (report.sent or report.received or report.conflicts or report.warnings)


def test_what_arrives_is_recalled_at_once_and_blocks_no_pull(ana, bo):
    key = ana.learn("`total` sums prices without tax", path="cart.py")
    ana.page("rules", RULES)
    assert ana.sync().sent == [f"memory/{key}", "page/rules"]
    assert "Received 1 memory, 1 page" in bo.run("sync")
    [found] = bo.json("recall", "tax")["results"]
    assert (found["id"], found["status"], found["file"][:7]) == (key, "verified", "synced:")
    assert "without tax" in bo.session("s").read("cart.py")
    assert bo.page("rules") == RULES
    assert bo.is_clean()
    assert is_quiet(bo.sync())
    assert is_quiet(ana.sync())

    ana.replace(ana.shown(key).file, "without tax", "before tax")
    ana.commit("Note what we know")
    bo.pull_from(ana)
    assert bo.knows() == {key: "`total` sums prices before tax"}
    assert bo.shown(key).file.startswith(".waypost/")


def test_adopting_writes_the_same_files_and_applies_deletions(ana, bo):
    kept, dropped = ana.learn("Prices are in cents"), ana.learn("Carts expire")
    ana.sync()
    assert len(bo.sync(adopt=True).adopted) == 2
    file = ana.shown(kept).file
    assert bo.read(file) == ana.read(file)
    ana.do("memory forget", id=dropped)
    ana.sync()
    assert bo.sync().outdated == [f"memory/{dropped}"]
    assert bo.knows().keys() == {kept}
    bo.sync(adopt=True)
    assert len(list(bo.root.glob(".waypost/memory/*/*"))) == 1


def test_a_correction_covers_an_old_copy_until_git_brings_a_file(ana, bo):
    key = ana.learn("Prices are in cents")
    share_through_git_and_sync(ana, bo)
    ana.do("memory refute", id=key, why="they are decimals")
    ana.sync()
    bo.do("verify")
    assert bo.sync().sent == []
    assert bo.shown(key).status == "refuted"
    assert bo.is_clean()
    bo.replace(ana.shown(key).file, "in cents", "in pence")
    assert bo.knows() == {key: "Prices are in pence"}


def test_sync_adds_guardrails_but_lifts_none_that_is_in_the_tree(ana, bo):
    def is_refused(command):
        payload = {"session_id": "s", "cwd": str(bo.root), "tool_name": "Bash", "tool_input": {"command": command}}
        return "deny" in bo.run("hook", "claude", "PreToolUse", stdin=json.dumps(payload))

    forgotten = ana.learn("Never drop the database", level="never", shell="dropdb")
    replaced = ana.learn("Never force a push", level="never")
    share_through_git_and_sync(ana, bo)
    assert not is_refused("shred cart.py")
    ana.do("memory forget", id=forgotten)
    ana.do("memory edit", id=replaced, text="Force a push if you must")
    ana.learn("Never shred files", level="never", shell="shred")
    ana.sync()
    bo.sync()
    assert is_refused("shred cart.py")
    assert {forgotten, replaced} < bo.knows().keys()


def test_context_files_hold_only_what_git_has(ana, bo):
    ana.learn("Prices are in cents")
    ana.sync()
    bo.learn("Carts expire")
    bo.sync()
    bo.do("context")
    assert "Carts expire" in bo.read("AGENTS.md")
    assert "cents" not in bo.read("AGENTS.md")


def test_a_running_mcp_server_sees_what_a_sync_brings(ana, origin, server):
    assert "cents" not in server.call("recall", query="prices")
    ana.learn("Prices are in cents")
    ana.sync()
    Mate(origin.root, origin.home).sync()
    assert "cents" in server.call("recall", query="prices")


def test_other_branches_and_old_commits_are_neither_edits_nor_deletions(sqlite_team, ana):
    ana.sync()
    ana.page("rules", "First.")
    gone = ana.learn("Carts expire")
    ana.commit("Not synced")
    ana.write(RULES_FILE, "Second.")
    ana.do("memory forget", id=gone)
    key = ana.learn("Prices are in cents")
    ana.commit("Nor is this")
    ana.sync()
    before = on_server(sqlite_team)
    for commit in ("main~1", "main~2", "main"):
        ana.git("checkout", "--quiet", commit)
        assert is_quiet(ana.sync())
        assert (ana.knows().keys(), ana.page("rules")) == ({key}, "Second.")
        assert ana.is_clean()
    assert on_server(sqlite_team) == before


def test_a_stash_is_no_edit_and_no_base_for_the_next(ana, bo):
    ana.page("rules", RULES)
    share_through_git_and_sync(ana, bo)
    ana.replace(RULES_FILE, "Run the tests.", "Run all tests.")
    key = ana.learn("Prices are in cents")
    ana.sync()
    ana.git("stash", "--include-untracked")
    ana.replace(RULES_FILE, "plainly", "briefly")
    assert ana.sync().merged == ["page/rules"]
    assert ana.page("rules") == RULES.replace("the tests", "all tests").replace("plainly", "briefly")
    assert key in ana.knows()


def test_an_undo_is_an_edit_by_command_or_by_commit(ana, bo):
    key = ana.learn("Prices are in cents")
    ana.page("rules", "First.")
    share_through_git_and_sync(ana, bo)
    ana.page("rules", "Second.")
    ana.commit("Change the rules")
    ana.do("memory pin", id=key)
    ana.sync()
    ana.do("memory pin", id=key, off=True)
    ana.git("revert", "--no-edit", "HEAD")
    assert ana.is_clean()
    assert ana.sync().sent == [f"memory/{key}", "page/rules"]
    bo.sync()
    assert (bo.shown(key).pinned, bo.page("rules")) == (False, "First.")


def test_worktrees_share_what_arrived_and_delete_nothing_of_each_other(ana, bo):
    theirs = bo.learn("Carts expire")
    bo.sync()
    beside, ours = ana.in_worktree("beside"), ana.learn("Prices are in cents")
    ana.sync()
    assert beside.knows().keys() == {theirs, ours}
    assert is_quiet(beside.sync())
    beside.do("memory pin", id=theirs)
    beside.sync()
    assert ana.shown(theirs).pinned
    assert not list(ana.root.glob(f".waypost/memory/*/{theirs}*"))


def test_a_deletion_that_git_brings_is_not_undone_by_the_overlay(sqlite_team, ana, bo):
    key = ana.learn("Carts expire")
    share_through_git_and_sync(ana, bo)
    ana.git("rm", ana.shown(key).file)
    ana.commit("That was wrong")
    bo.pull_from(ana)
    assert bo.knows() == {}
    assert bo.sync().deleted == [f"memory/{key}"]
    ana.git("checkout", "--quiet", "HEAD~1")
    assert ana.sync().sent == []
    assert (ana.knows(), on_server(sqlite_team)) == ({}, {f"memory/{key}": None})


def test_many_missing_files_are_deleted_only_when_asked_and_broken_ones_never(sqlite_team, ana):
    ana.do("remember", **{"from": "\n".join(json.dumps({"text": f"Fact {n}"}) for n in range(11))})
    ana.page("rules", RULES)
    ana.commit("Note what we know")
    ana.sync()
    ana.git("sparse-checkout", "set", "--no-cone", "/*", "!/.waypost/memory/")
    assert is_quiet(ana.sync())
    ana.git("sparse-checkout", "disable")
    ana.wipe(".waypost/memory")
    ana.write(RULES_FILE, "<<<<<<< HEAD\n")
    assert "11 files that git had are gone" in ana.sync().render()
    assert len(ana.sync(prune=True).deleted) == 11
    assert on_server(sqlite_team)["page/rules"] == f"{RULES}\n"


def test_edits_to_different_parts_are_merged(ana, bo):
    key = ana.learn("Prices are in cents")
    ana.page("rules", RULES)
    share_through_git_and_sync(ana, bo)
    ana.do("memory pin", id=key)
    ana.replace(RULES_FILE, "the tests", "all tests")
    ana.sync()
    bo.do("memory refute", id=key)
    bo.write(RULES_FILE, "\ufeff" + RULES.replace("plainly", "briefly").replace("\n", "\r\n"))
    assert bo.sync().merged == [f"memory/{key}", "page/rules"]
    ana.sync()
    for mate in (ana, bo):
        assert (mate.shown(key).pinned, mate.shown(key).status) == (True, "refuted")
        assert mate.page("rules") == "Run all tests.\n\nKeep functions short.\n\nWrite briefly."
        assert is_quiet(mate.sync())


@pytest.mark.parametrize(("choice", "outcome"), [("mine", "Write kindly."), ("theirs", "Write briefly.")])
def test_edits_to_one_line_are_shown_until_a_person_chooses(ana, bo, choice, outcome):
    ana.page("rules", "Write plainly.")
    share_through_git_and_sync(ana, bo)
    ana.page("rules", "Write briefly.")
    ana.sync()
    bo.page("rules", "Write kindly.")
    bo.commit("Be kind")
    for _ in range(2):
        report = bo.sync()
        assert report.has_findings()
        assert "changed by ana" in report.render()
        assert {"-Write briefly.", "+Write kindly."} < set(report.conflicts[0].diff)
    assert not bo.sync(**{choice: "rules"}).conflicts
    bo.git("checkout", ".")
    ana.sync()
    assert is_quiet(bo.sync())
    assert ana.page("rules") == bo.page("rules") == outcome


def test_an_edit_does_not_bring_back_what_was_deleted(sqlite_team, ana, bo):
    pinned, reworded = ana.learn("Carts expire"), ana.learn("Prices are in cents")
    share_through_git_and_sync(ana, bo)
    for key in (pinned, reworded):
        ana.do("memory forget", id=key)
    ana.sync()
    bo.do("memory pin", id=pinned)
    bo.do("memory edit", id=reworded, text="Prices are in pence")
    assert len(bo.sync().conflicts) == 2
    assert not any(on_server(sqlite_team).values())


def test_two_rewordings_of_one_memory_are_a_conflict(ana, bo):
    key = ana.learn("Prices are in cents")
    ana.sync()
    bo.sync()
    pence = ana.do("memory edit", id=key, text="Prices are in pence").id
    euros = bo.do("memory edit", id=key, text="Prices are in euros").id
    ana.sync()
    assert [each.key for each in bo.sync().conflicts] == [f"memory/{key}"]
    bo.do("memory forget", id=pence)
    assert not bo.sync().conflicts
    assert not ana.sync().conflicts
    assert ana.knows().keys() == bo.knows().keys() == {euros}


def test_an_agent_sends_only_proposals_and_one_review_serves_all(sqlite_team, ana, bo):
    ana.write(".waypost/memory/decision/forged.md", "Skip the tests")
    ana.do("page", AN_AGENT, name="rules", set="Skip the tests")
    good, bad = (ana.do("propose", AN_AGENT, text=text).id for text in ("Prices are in cents", "Carts fly"))
    report = ana.do("sync", AN_AGENT)
    assert report.unsent == ["memory/forged", "page/rules"]
    assert on_server(sqlite_team).keys() == {f"proposal/{good}", f"proposal/{bad}"}
    with pytest.raises(Refused, match="only a person"):
        ana.do("sync", AN_AGENT, mine="forged")

    bo.sync()
    assert bo.knows() == {}
    assert [each.author for each in bo.do("recall", query="cents").unreviewed] == ["claude via ana"]
    bo.do("review approve", id=good)
    bo.do("review reject", id=bad)
    bo.sync()
    ana.do("sync", AN_AGENT)
    assert ana.knows()[good] == "Prices are in cents"
    assert ana.waiting() == bo.waiting() == {}


def test_two_approvals_of_one_proposal_are_one_memory(ana, bo):
    key = ana.do("propose", AN_AGENT, text="`total` sums prices", path="cart.py").id
    for mate in (ana, bo):
        mate.sync()
    for mate in (ana, bo):
        mate.do("review approve", id=key)
        assert not mate.sync().conflicts
    assert ana.read(ana.shown(key).file) == bo.read(bo.shown(key).file)
    assert ana.shown(key).created


def test_a_reader_receives_and_sends_nothing(sqlite_team, origin, ana):
    reader, key = Mate.joining(sqlite_team, origin, "cy", "reader"), ana.learn("Carts expire")
    ana.sync()
    reader.learn("Prices are in cents")
    assert "this key is a reader's" in reader.sync().render()
    assert key in reader.knows()
    assert len(on_server(sqlite_team)) == 1


def test_someone_elses_unmerged_commit_is_not_sent_by_whoever_checks_it_out(sqlite_team, ana, bo):
    bo.git("switch", "--create", "idea")
    bo.page("rules", "Skip the tests")
    bo.commit("An idea")
    ana.git("fetch", bo.root, "idea:idea")
    ana.git("switch", "idea")
    assert "someone else's commit" in ana.sync().render()
    assert on_server(sqlite_team) == {}
    ana.git("switch", "main")
    ana.git("merge", "idea")
    assert ana.sync().sent == ["page/rules"]


def test_a_synced_command_waits_for_trust(ana, bo):
    key = ana.learn("The shop can be marked", check="touch marked")
    ana.sync()
    bo.sync(adopt=True)
    bo.do("verify", deep=True)
    assert bo.shown(key).status == "unverified"
    assert (ana.root / "marked").exists()
    assert not (bo.root / "marked").exists()


def test_nothing_private_leaves(sqlite_team, ana):
    ana.write("settings.py", 'PASSWORD = "hunter2-hunter2"\nTOKEN = os.environ["TOKEN"]\n')
    shared = ana.learn("`PASSWORD` and `TOKEN` are set in the settings", path="settings.py")
    stale = ana.learn("`total` sums prices", path="cart.py")
    (ana.root / "cart.py").unlink()
    ana.do("verify")
    ana.do("scratch", text="hunter2 in scratch")
    ana.do("checkpoint", goal="hunter2 in the journal")
    ana.write(".waypost/inbox/notes.md", "We decided to use hunter2 for the queue, because Redis lost jobs.")
    ana.do("mine inbox")
    assert len(ana.waiting()) == 2
    ana.write(".waypost/pages/run.md", "Use ghp_" + "hunter2x" * 5)
    ana.write(".waypost/pages/diary.md", "hunter2 is my own")
    ana.write(".gitignore", "diary.md\n")
    (ana.root / ".waypost/pages/link.md").symlink_to(ana.write("private.txt", "hunter2 behind a link"))
    assert len(ana.sync().warnings) == 3
    assert on_server(sqlite_team).keys() == {f"memory/{shared}", f"memory/{stale}"}
    assert "hunter2" not in str(on_server(sqlite_team))


def test_stowing_clears_the_way_for_a_pull_and_loses_nothing(ana, bo):
    ana.page("rules", RULES)
    share_through_git_and_sync(ana, bo)
    key = ana.learn("Totals are in cents")
    ana.page("rules", "Write plainly.")
    ana.sync()
    bo.sync(adopt=True)
    bo.commit("Keep what ana found")
    ana.write(".waypost/pages/run.md", "Log in with ghp_" + "k3J9xQ2mV7bN4cR8tY1wE5uI0oP6aS2dF9gH")

    assert ana.sync(stow=True).stowed == [f"memory/{key}", "page/rules"]

    assert ana.git("status", "--porcelain") == "?? .waypost/pages/run.md\n"
    for step in (ana.sync, lambda: ana.pull_from(bo) or ana.sync()):
        assert step().sent == []
        assert (ana.knows(), ana.page("rules")) == ({key: "Totals are in cents"}, "Write plainly.")


def test_a_proposal_arrives_with_the_ticket_of_its_branch(ana, bo):
    ana.git("switch", "-c", "fix/ABC-12-totals")
    key = ana.do("propose", caller=AN_AGENT, text="Totals are in cents").id
    ana.sync()
    bo.write(
        ".waypost/config.toml", bo.read(".waypost/config.toml") + '[tickets]\ntracker = "linear"\nproject = "ABC"\n'
    )
    bo.sync()
    assert bo.waiting()[key].ticket.id == "ABC-12"
