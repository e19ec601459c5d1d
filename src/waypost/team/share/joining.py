"""`share join`: adopting what a host offers, and proposing to it what it lacks."""

from __future__ import annotations

import time

from waypost.base.budget import one_line
from waypost.base.clock import stamp
from waypost.base.drawer import Drawer
from waypost.base.errors import Refused
from waypost.base.git import git
from waypost.base.jsonlines import text_at
from waypost.base.project import Project
from waypost.base.redact import printable
from waypost.base.result import Result
from waypost.base.team_server import Denied, TeamServer
from waypost.code.sources import read_source
from waypost.memory import frontmatter
from waypost.memory.claim import Claim
from waypost.memory.library import Library
from waypost.memory.pages import Page, write_page
from waypost.memory.proposals import Draft, Proposals
from waypost.memory.synced.commits import ever_deleted
from waypost.memory.synced.item import Item, key_of
from waypost.memory.synced.overlay import parsed
from waypost.team.share.blocks import merged, news_in
from waypost.team.share.offering import PROJECT, Choice, described, offered
from waypost.team.sync.exchange import pull
from waypost.team.sync.proposals import item_of
from waypost.team.sync.withholding import fault_in

_AT_ONCE = 200
_MOST_WARNINGS = 10


class Joined(Result):
    """Each list has keys, such as `memory/ID` and `page/NAME`."""

    origin: str
    written: list[str] = []
    known: list[str] = []
    proposed: list[str] = []
    """They would replace a memory here, so they wait for review."""
    pushed: int | None = None
    warnings: list[str] = []

    def render(self) -> str:
        took = f"Took {described(self.written)}" if self.written else "Nothing new"
        lines = [f"{took} from {self.origin}." + f" {len(self.known):,} were here already." * bool(self.known)]
        lines += [f"{len(self.proposed):,} would replace a memory here; see `waypost review`."] * bool(self.proposed)
        lines += [f"New proposals for the host to review: {self.pushed}."] * (self.pushed is not None)
        lines += [f"warning: {each}" for each in self.warnings[:_MOST_WARNINGS]]
        return "\n".join(lines + ["(--json has more warnings)"] * (len(self.warnings) > _MOST_WARNINGS))


def join(project: Project, url: str, token: str, choice: Choice, *, push: bool) -> Joined:
    key, _, fingerprint = token.strip().partition(".")
    if url.strip().lower().startswith("https:") and not fingerprint:
        raise Refused("the token lacks the host's fingerprint, which follows a dot. Copy all of it.")
    host = TeamServer(url, PROJECT, key, fingerprint=fingerprint)
    about = _greet(host)
    if push and about.get("role") == "reader":
        raise Refused("this share is read-only. Join without --push, or ask the host for --allow-push.")
    name = one_line(printable(text_at(about, "name")), 80)
    report = Joined(f"{name} at {host.url}")
    theirs = _fetch(project, host, choice, report)
    choice.demand_among(list(theirs))
    origin = f"{report.origin}, {stamp(time.time())[:10]}"
    _adopt_memories(project, [each for each in theirs.values() if isinstance(each, Claim)], origin, report)
    _adopt_pages(project, [each for each in theirs.values() if isinstance(each, Page)], origin, report)
    if push:
        report.pushed = _push(project, host, choice, theirs, report)
    return report


def _greet(host: TeamServer) -> dict[str, object]:
    try:
        return host.post("/join")
    except Denied as refusal:
        if refusal.status in (401, 403):
            raise Refused("the host does not know that token. Each `share start` prints a new one.") from None
        raise


def _fetch(project: Project, host: TeamServer, choice: Choice, report: Joined) -> dict[str, Claim | Page]:
    items: dict[str, Item] = {}
    for arrival in pull(host):
        items |= {item.key: item for item in arrival.items if choice.takes(item.key)}
        report.warnings += arrival.problems
    found: dict[str, Claim | Page] = {}
    ours = {f"memory/{claim.id}": (claim, file) for claim, file in Library(project).all_stored()}
    for item in (each for each in items.values() if each.content is not None):
        claim, file = ours.get(item.key, (None, ""))
        if claim and _sourceless(read_source(project.root, file).text) == _sourceless(item.content or ""):
            found[item.key] = claim  # as for most in a second join, which then need no parsing
        elif isinstance(read := parsed(item), Refused) or (fault := fault_in(item, None)):
            report.warnings.append(f"{item.key} was left: {read if isinstance(read, Refused) else fault}")
        else:
            found[item.key] = read
    return found


def _sourceless(markdown: str) -> str:
    return frontmatter.updated(markdown, {"source": ""})


def _adopt_memories(project: Project, claims: list[Claim], origin: str, report: Joined) -> None:
    """Their commands are not trusted. What was forgotten here stays forgotten."""
    library = Library(project)
    ours = {claim.id: claim for claim, _ in library.select("WHERE type IN ('claim', 'superseded')")}
    gists = {claim.gist for claim in ours.values()}
    forgotten = {
        *map(key_of, ever_deleted(project)),
        *(key_of(n.partition("-")[2]) for n in Drawer(project, "trash").items()),
    }
    new, drafts = [], []
    for claim in claims:
        key, claim.source = f"memory/{claim.id}", f"shared by {origin}"
        if not claim.id.replace("-", "").replace("_", "").isalnum():
            report.warnings.append(f"{key} was left: its id cannot name a file.")
        elif claim.id in ours or claim.gist in gists or key in forgotten:
            report.known.append(key)
            if (own := ours.get(claim.id)) and (own.gist, own.refuted) != (claim.gist, claim.refuted):
                report.warnings.append(f"{key} differs from the host's, and stays as it is here.")
        elif claim.supersedes in ours:
            drafts.append(Draft(claim.id, "add", claim, "", f"person via {report.origin}", time.time()))
        else:
            new.append(claim)
    report.written += [f"memory/{claim.id}" for claim, _ in (library.add(new) if new else ())]
    report.proposed += [f"proposal/{key}" for key, status in Proposals(project).add(drafts) if status == "proposed"]


def _adopt_pages(project: Project, pages: list[Page], origin: str, report: Joined) -> None:
    library = Library(project)
    ours = {page.name: page for page in library.pages()}
    broken = [each.lower() for each in library.warnings()]
    for page in pages:
        key, old = f"page/{page.name}", ours.get(page.name)
        try:
            if any(f"/pages/{page.name}.md" in each for each in broken):
                raise Refused("the one here cannot be read. Mend it, then join again.")
            if old and not news_in(page.text, old.text):
                report.known.append(key)
            else:
                text = merged(old.text if old else "", page.text, origin)
                write_page(project, page.name, text, [] if old else page.paths, old)
                report.written.append(key)
        except Refused as error:
            report.warnings.append(f"{key} was left: {error}")


def _push(project: Project, host: TeamServer, choice: Choice, theirs: dict[str, Claim | Page], report: Joined) -> int:
    """Of pages, only those that the host offers too. A proposal is a claim, so each new paragraph becomes one."""
    items, warnings = offered(project, choice)
    report.warnings += warnings
    replaced, drafts = {each.supersedes for each in theirs.values() if isinstance(each, Claim)}, []
    for key, item in items.items():
        ours, other = parsed(item), theirs.get(key)
        if isinstance(ours, Claim) and not (other or ours.refuted or ours.id in replaced):
            drafts.append(Draft(ours.id, "add", ours, author="person"))
        elif isinstance(ours, Page) and isinstance(other, Page):
            blocks = (block for under in news_in(ours.text, other.text).values() for block in under)
            claims = (Claim("", "convention", each.words, ours.paths) for each in blocks)
            drafts += [Draft("", "add", claim, f"from the page {ours.name}", "person") for claim in claims]
    name, contents = git(project, "config", "user.name").strip()[:80], [item_of(each).content for each in drafts]
    batches = ({"name": name, "proposals": contents[at : at + _AT_ONCE]} for at in range(0, len(contents), _AT_ONCE))
    return sum(len(host.post("/proposals", batch).get("new", ())) for batch in batches)
