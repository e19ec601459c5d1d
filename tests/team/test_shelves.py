import pytest

from tests.team.machines import Machine, remote_of
from tests.team.mates import AN_AGENT
from tests.team_rig import Team
from waypost.base.project import Project
from waypost.base.team_server import Denied
from waypost.guard.protected import why_ours
from waypost.loops.definitions import Definitions

LOOP = "name: audit\nskills: [house-style]\nvalidators:\n  - licensed\n  - {name: lint, run: touch ran}\n"
SKILL = "---\r\ndescription: Write as we do.\r\n---\r\nPrefer plain words.\r\n"


@pytest.fixture
def machines(repo, sqlite_team):
    """The organisation's own repository, and a project that takes from it."""
    remote = remote_of(repo)
    hub, shop = Machine.clone(remote, "ana"), Machine.clone(remote, "bo")
    sqlite_team.log_in(hub, "admin")
    Team(sqlite_team.running).log_in(shop, "reader")
    hub.write(".waypost/loops/Audit.yml", LOOP)
    hub.write(".waypost/validators/licensed.py", "def validate(context):\n    return {'pass': True}\n")
    hub.write(".waypost/skills/house-style/SKILL.md", SKILL)
    hub.write(".waypost/pages/rules.md", "Write tests first.\n")
    return hub, shop, sqlite_team.project


def test_a_pinned_shelf_works_with_no_server_and_its_commands_wait_for_trust(machines):
    hub, shop, name = machines
    hub.do("remember", text="Never use eval", level="never", absent="eval($X)")
    hub.do("shelf publish", shelf=f"{name}@1.0")
    assert "only a person" in shop.refuses("shelf pin", shelf=name, caller=AN_AGENT)
    assert "`waypost trust`: licensed, lint" in shop.do("shelf pin", shelf=name.upper()).render()
    shop.git("checkout", ".waypost/config.toml")
    shop.commit("Pin the shelf")
    shop.git("push")

    cy = Machine.clone(hub.home.parent / "remote.git", "cy", "--config", "core.autocrlf=true")
    assert cy.do("skills show", name="house-style").text == "Prefer plain words."
    assert "Write tests first." in cy.do("resume").text
    cy.git("switch", "-c", "audit")
    cy.do("loop start", name="audit")
    assert "waypost trust" in cy.do("loop advance").render() and not (cy.root / "ran").exists()
    cy.write("cart.py", "eval(input())\n")
    cy.git("add", "cart.py")
    assert "Never use eval" in cy.do("check").render()
    project = Project(str(cy.root))
    assert why_ours(project, str(cy.root / f".waypost/shelves/{name}/loops/audit.yaml"))
    cy.write(".waypost/loops/audit.yaml", "name: audit\ndescription: lax\n")
    assert Definitions(project).loops["audit"].validators == []
    assert len(Definitions(project, "main").loops["audit"].validators) == 2


def test_a_project_stays_on_its_version_until_it_pins_another(machines):
    hub, shop, name = machines
    old = hub.do("remember", text="Never use eval", level="never").id
    hub.do("shelf publish", shelf=f"{name}@1.0")
    shop.do("shelf pin", shelf=name)
    hub.do("memory edit", id=old, text="Never use exec")
    (hub.root / ".waypost/pages/rules.md").unlink()
    hub.do("shelf publish", shelf=f"{name}@2.0")
    assert f"{name}  pinned at 1.0; published: 1.0, 2.0" in shop.do("shelf list").render()
    assert "unknown version" in shop.refuses("shelf pin", shelf=f"{name}@3.0")

    shop.replace(f".waypost/shelves/{name}/loops/audit.yaml", "touch ran", "true")
    assert "differs from what was pinned" in shop.refuses("loop start", name="audit")
    assert shop.do("shelf list").has_findings()
    shop.do("shelf pin", shelf=name)
    brief = shop.do("resume").text
    assert "Never use exec" in brief and "eval" not in brief and "tests first" not in brief
    shop.replace(f".waypost/shelves/{name}/pin.json", '"sha256": "', '"sha256": "0')
    assert "another hash" in shop.refuses("shelf pin", shelf=name)
    shop.do("shelf unpin", shelf=name)
    assert shop.git("status", "--porcelain") == " M .waypost/config.toml\n"


def test_unpinning_takes_the_rules_from_those_who_sync(machines, sqlite_team):
    hub, shop, name = machines
    hub.do("shelf publish", shelf=f"{name}@1.0")
    sqlite_team.log_in(shop)
    shop.do("shelf pin", shelf=name)
    shop.sync()
    hub.sync()
    assert f"rules-of-{name}" in hub.pages()
    shop.do("shelf unpin", shelf=name)
    shop.sync()
    hub.sync()
    assert list(hub.pages()) == ["rules"]


def test_what_is_broken_or_secret_is_not_published(machines):
    hub, _, name = machines
    assert "give the version" in hub.refuses("shelf publish", shelf=name)
    hub.write(".waypost/loops/Audit.yml", "name: audit\nvalidator: []\n")
    assert "Did you mean 'validators'" in hub.refuses("shelf publish", shelf=f"{name}@1")
    hub.write(".waypost/loops/Audit.yml", LOOP.replace("ran", "ghp_" + "k3J9xQ2mV7bN4cR8tY1wE5uI0oP6aS2dF9gH"))
    assert "audit.yaml:5 seems to hold a secret" in hub.refuses("shelf publish", shelf=f"{name}@1")


def test_a_version_never_changes_and_a_name_is_its_projects(team):
    def edition(files, version="1"):
        return {"edition": {"name": team.project, "version": version, "files": files}}

    admin, first = team.client("admin"), {"pages/rules.md": "One.\n"}
    admin.post("/shelves", edition(first))
    admin.post("/shelves", edition(first))
    for client, body, cause in (
        (admin, edition({"pages/rules.md": "Two.\n"}), "never changes"),
        (admin, edition({"../config.toml": ""}, "2"), "is not a loop"),
        (team.client(), edition(first, "2"), "admin role"),
        (Team(team.running).client("admin"), edition(first, "2"), "another project"),
    ):
        with pytest.raises(Denied, match=cause):
            client.post("/shelves", body)
    assert Team(team.running).client("reader").get(f"/shelves/{team.project}/1")["files"] == first


def test_a_publisher_gets_no_second_copy_of_its_rules_and_publishes_none_that_sync_brought(machines, sqlite_team):
    hub, _, name = machines
    member = Machine.clone(hub.home.parent / "remote.git", "cy")
    sqlite_team.log_in(member, name="cy")
    member.learn("Never use tabs", level="never")
    member.sync()
    hub.learn("Never use eval", level="never", absent="eval($X)")
    hub.sync()

    assert sum("guardrail/" in each for each in hub.do("shelf publish", shelf=f"{name}@1.0").files) == 1
    hub.do("shelf pin", shelf=name)
    assert sorted(hub.knows().values()) == ["Never use eval", "Never use tabs"]
    assert list(hub.pages()) == ["rules"]
