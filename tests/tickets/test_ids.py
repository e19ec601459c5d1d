import pytest
from hypothesis import given
from hypothesis import strategies as st

from waypost.base.errors import Refused
from waypost.tickets.ids import Ids
from waypost.tickets.site import checked_site
from waypost.tickets.trackers import TRACKERS

PAGE = "0123456789abcdef" * 2


def ids_of(name, project=None, pattern=""):
    usual = {"github": "acme/shop", "gitlab": "acme/shop", "linear": "ENG"}.get(name, "")
    site = checked_site(name, TRACKERS[name].url or "tracker.test", usual if project is None else project)
    site.pattern = pattern
    return Ids(site)


@pytest.mark.parametrize(
    ("name", "project", "branch", "found"),
    [
        ("jira", "ABC,OPS", "feature/abc-12-utf-8", ["ABC-12"]),
        ("jira", "ABC", "XABC-12_ABC-13_x", ["ABC-13"]),
        ("jira", "", "fix/UTF-8-in-PAY-7-step-2", ["PAY-7"]),
        ("linear", None, "sam/eng-12-fix-login", ["ENG-12"]),
        ("github", None, "12-fix-404-page", ["#12"]),
        ("github", None, "fix/issue-12", ["#12"]),
        ("github", None, "notes/2027-01-04/2.1/3d-view", []),
        ("azure", None, "feature/AB#12-login", ["AB#12"]),
        ("clickup", None, "CU-86abc12_fix-login", ["CU-86abc12"]),
        ("shortcut", None, "sam/sc-12/patch12", ["sc-12"]),
        ("trello", None, "feature/trello-AbCd1234-redesign", ["AbCd1234"]),
        ("http", None, "feature/redesign", []),
    ],
)
def test_ids_in_branch_names(name, project, branch, found):
    assert ids_of(name, project).in_branch(branch) == found


@pytest.mark.parametrize(
    ("name", "message", "found"),
    [
        ("jira", "[PAY-7] Use SHA-256 (#3)\n\nSee https://tracker.test/browse/OPS-1.", ["PAY-7", "OPS-1"]),
        ("github", "Round (#40)\n\nFixes #12, &#39; and acme/api#3. ACME/shop#13", ["#12", "acme/api#3", "#13", "#40"]),
        ("gitlab", "See https://gitlab.com/acme/web/api/-/issues/5", ["acme/web/api#5"]),
        ("azure", "Fixes AB#12 in 3 places", ["AB#12"]),
        ("asana", "At 1700000000000, https://app.asana.com/0/7/1200000000012/f", ["1200000000012"]),
        ("notion", f"Revert {'f' * 32}: https://www.notion.so/acme/Fix-login-{PAGE}?pvs=4", [PAGE]),
    ],
)
def test_ids_in_commit_messages(name, message, found):
    assert ids_of(name).in_text(message) == found


def test_a_team_may_give_its_own_pattern():
    ids = ids_of("http", pattern=r"\bT(\d+)\b")
    assert (ids.in_branch("fix/T77-ABC-1"), ids.in_text("Closes T5")) == (["77"], ["5"])


@pytest.mark.parametrize("typed", ["../../admin", "../..#1", "12?x=1", "https://other.test/browse/ABC-12", "", "٣"])
@pytest.mark.parametrize("name", ["jira", "github", "http"])
def test_what_is_no_id_never_reaches_a_path(name, typed):
    with pytest.raises(Refused, match="Give"):
        ids_of(name).typed(typed)


@given(st.sampled_from([*TRACKERS]), st.lists(st.sampled_from([*"#/-_. 0aé", "AB", "12", "CU-", "sc", "ENG", PAGE])))
def test_whatever_is_found_is_an_id_in_its_usual_spelling(name, pieces):
    ids, text = ids_of(name), "".join(pieces)
    for key in (*ids.in_text(text), *ids.in_branch(text), ids.example()):
        assert ids.typed(key) == key
        assert ids.shape_of(key)
