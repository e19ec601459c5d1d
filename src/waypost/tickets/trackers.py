"""The trackers, as rows of data. What a row cannot say is in `apis/`."""

from __future__ import annotations

from waypost.base.errors import Refused, unknown
from waypost.base.record import Record
from waypost.tickets import shapes
from waypost.tickets.shapes import Shape

TEAM = "team"
"""Not a tracker, but a way to one: the team's server, which holds the credential."""


class Need(Record):
    """Something that `ticket connect` asks for. Its name is the argument's."""

    name: str
    label: str
    example: str = ""
    required: bool = True
    pattern: str = r"[!-~]{1,4000}"


class Tracker(Record):
    """In paths and patterns, `{url}` and `{project}` are the settings, and `{id}` is the core of a ticket's id."""

    name: str
    title: str
    needs: list[Need]
    shapes: list[Shape]
    url: str = ""
    """Where it is, unless the user says otherwise."""
    link: str = ""
    """Finds the id in a link to a ticket."""
    api: str = "{url}"
    headers: dict[str, str] = {"Authorization": "Bearer {token}"}
    """`{basic}` is the user and the token in base64."""
    probe: str = ""
    """A cheap request that only a good token gets through."""
    read: str = ""
    fields: dict[str, str] = {}
    """Where the reply has each of a ticket's fields."""
    code: str = "api.Api"
    writes: bool = False

    def need(self, name: str) -> Need | None:
        return next((each for each in self.needs if each.name == name), None)


def _fields(title: str, type_: str, status: str, description: str, url: str) -> dict[str, str]:
    return {"title": title, "type": type_, "status": status, "description": description, "url": url}


def _jira(name: str, title: str, authorization: str, *needs: Need) -> Tracker:
    """Cloud still serves version 2, which is all that Data Center has, and which gives text in place of a tree."""
    return Tracker(
        name,
        title,
        [*needs, PROJECT_KEYS],
        [shapes.KEYED],
        link=r"{url}/(?:browse/|\S*[?&]selectedIssue=)(\w+-\d+)",
        api="{url}/rest/api/2",
        headers={"Authorization": authorization},
        probe="myself",
        read="issue/{id}?fields=summary,issuetype,status,description",
        fields=_fields("fields.summary", "fields.issuetype.name", "fields.status.name", "fields.description", ""),
        code="jira.Jira",
        writes=True,
    )


_KEYS = rf"{shapes.KEY}(?:,{shapes.KEY}){{0,99}}"
PROJECT_KEYS = Need("project", "project keys", "ABC,OPS", False, _KEYS)
TEAM_KEYS = Need("project", "team keys", "ENG", True, _KEYS)
REPOSITORY = Need("project", "repository", "acme/shop", True, shapes.REPOSITORY)
_API_TOKEN, _ACCESS_TOKEN = Need("token", "API token"), Need("token", "personal access token")
_TOKEN_IF_PRIVATE = Need("token", "access token", required=False)

_ROWS = (
    _jira(
        "jira",
        "Jira Cloud",
        "Basic {basic}",
        Need("url", "address", "https://acme.atlassian.net"),
        Need("user", "account's email", "ann@example.com"),
        _API_TOKEN,
    ),
    _jira(
        "jira-dc",
        "Jira Data Center",
        "Bearer {token}",
        Need("url", "address", "https://jira.example.com"),
        _ACCESS_TOKEN,
    ),
    Tracker(
        "github",
        "GitHub",
        [Need("url", "address", "https://github.example.com", False), _TOKEN_IF_PRIVATE, REPOSITORY],
        [shapes.NUMBERED, shapes.IN_A_REPOSITORY],
        url="https://github.com",
        link=r"{url}/([\w.-]+/[\w.-]+)/issues/(\d+)",
        probe="repos/{project}",
        read="repos/{project}/issues/{id}",
        fields=_fields("title", "type.name", "state", "body", "html_url"),
        code="forges.GitHub",
        writes=True,
    ),
    Tracker(
        "gitlab",
        "GitLab",
        [Need("url", "address", "https://gitlab.example.com", False), _TOKEN_IF_PRIVATE, REPOSITORY],
        [shapes.NUMBERED, shapes.IN_A_REPOSITORY],
        url="https://gitlab.com",
        link=r"{url}/([\w./-]{1,500}?)/-/(?:issues|work_items)/(\d+)",
        api="{url}/api/v4",
        probe="projects/{project}",
        read="projects/{project}/issues/{id}",
        fields=_fields("title", "issue_type", "state", "description", "web_url"),
        code="forges.GitLab",
        writes=True,
    ),
    Tracker(
        "linear",
        "Linear",
        [Need("token", "API key"), TEAM_KEYS],
        [shapes.KEYED],
        url="https://api.linear.app",
        link=r"https://linear\.app/[\w-]+/issue/(\w+-\d+)",
        fields=_fields("title", "", "state.name", "description", "url"),
        code="linear.Linear",
        writes=True,
    ),
    Tracker(
        "azure",
        "Azure DevOps",
        [Need("url", "organisation's address", "https://dev.azure.com/acme"), _ACCESS_TOKEN],
        [shapes.WORK_ITEM],
        link=r"{url}/(?:[^/\s]+/)?_workitems/edit/(\d+)",
        api="{url}/_apis/wit",
        # Without the second, a bad token gets a page to sign in on.
        headers={"Authorization": "Basic {basic}", "X-TFS-FedAuthRedirect": "Suppress"},
        probe="fields/System.Title?api-version=7.1",
        read="workitems/{id}?api-version=7.1",
        fields=_fields(
            "fields.System.Title", "fields.System.WorkItemType", "fields.System.State", "", "_links.html.href"
        ),
        code="azure.Azure",
    ),
    Tracker(
        "clickup",
        "ClickUp",
        [_API_TOKEN, Need("project", "workspace's id, for custom ids", "9012345678", False, r"\d{1,20}")],
        [shapes.CLICKUP_TASK, shapes.KEYED],
        url="https://api.clickup.com",
        link=r"https://app\.clickup\.com/t/(?:\d+/)?([\w-]+)",
        api="{url}/api/v2",
        headers={"Authorization": "{token}"},
        probe="user",
        read="task/{id}?include_markdown_description=true",
        fields=_fields("name", "", "status.status", "markdown_description", "url"),
        code="boards.ClickUp",
    ),
    Tracker(
        "shortcut",
        "Shortcut",
        [_API_TOKEN],
        [shapes.STORY],
        url="https://api.app.shortcut.com",
        link=r"https://app\.shortcut\.com/[\w-]+/story/(\d+)",
        api="{url}/api/v3",
        headers={"Shortcut-Token": "{token}"},
        probe="member",
        read="stories/{id}",
        fields=_fields("name", "story_type", "", "description", "app_url"),
        code="boards.Shortcut",
    ),
    Tracker(
        "youtrack",
        "YouTrack",
        [Need("url", "address", "https://acme.youtrack.cloud"), Need("token", "permanent token"), PROJECT_KEYS],
        [shapes.KEYED],
        link=r"{url}/issue/(\w+-\d+)",
        api="{url}/api",
        probe="users/me?fields=login",
        read="issues/{id}?fields=idReadable,summary,description,resolved,customFields(name,value(name))",
        fields=_fields("summary", "", "", "description", ""),
        code="boards.YouTrack",
    ),
    Tracker(
        "asana",
        "Asana",
        [_ACCESS_TOKEN],
        [shapes.ASANA_TASK],
        url="https://app.asana.com",
        link=r"https://app\.asana\.com/(?:0/\d+|1/\d+(?:/project/\d+)?/task)/(\d+)",
        api="{url}/api/1.0",
        probe="users/me",
        read="tasks/{id}",
        fields=_fields("data.name", "data.resource_subtype", "", "data.notes", "data.permalink_url"),
        code="boards.Asana",
    ),
    Tracker(
        "trello",
        "Trello",
        [Need("user", "API key"), Need("token", "token")],
        [shapes.CARD],
        url="https://api.trello.com",
        link=r"https://trello\.com/c/(\w{8})\b",
        api="{url}/1",
        headers={"Authorization": 'OAuth oauth_consumer_key="{user}", oauth_token="{token}"'},
        probe="members/me?fields=username",
        read="cards/{id}?fields=name,desc,closed,shortUrl,labels&list=true",
        fields=_fields("name", "", "list.name", "desc", "shortUrl"),
        code="boards.Trello",
    ),
    Tracker(
        "notion",
        "Notion",
        [
            Need("token", "integration token"),
            Need("project", "data source's id, for ids such as TASK-12", "", False, r"[a-f\d-]{32,36}"),
        ],
        [shapes.NOTION_PAGE, shapes.KEYED],
        url="https://api.notion.com",
        link=r"https://(?:www\.|app\.)?notion\.(?:so|com)/(?:\S{1,500}[?&]p=|[^\s?]{0,500}?)([a-f\d]{32})\b",
        api="{url}/v1",
        headers={"Authorization": "Bearer {token}", "Notion-Version": "2025-09-03"},
        probe="users/me",
        read="pages/{id}",
        fields=_fields("", "", "", "", "url"),
        code="notion.Notion",
    ),
    Tracker(
        "http",
        "Custom endpoint",
        [
            Need("url", "address", "https://tools.example.com/tickets"),
            Need("token", "bearer token", required=False),
            PROJECT_KEYS,
        ],
        [shapes.KEYED, shapes.ANY_WORD],
        read="{id}",
        fields=_fields("title", "type", "status", "description", "url"),
    ),
)
TRACKERS = {each.name: each for each in _ROWS}
CHOICES = [*_ROWS, Tracker(TEAM, "The team's server", [], [])]
"""What a form offers."""
NO_TRACKER = Tracker("", "", [], [shapes.KEYED, shapes.NUMBERED])


def tracker_named(name: str) -> Tracker:
    spelt = "-".join(name.lower().replace("_", " ").split())
    if spelt.startswith("pivotal"):
        raise Refused("Pivotal Tracker shut down on 30 April 2025. Connect the tracker that your tickets moved to.")
    by_title = {each.title.lower().replace(" ", "-"): each for each in _ROWS}
    if found := TRACKERS.get(spelt) or by_title.get(spelt):
        return found
    raise unknown("tracker", name, [each.name for each in CHOICES])
