"""`app audit`: crawling the app in a browser, and reporting what went wrong, grouped and by page."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import unquote, urldefrag

from waypost.app import browser_errors
from waypost.app.browser import browsing, installed_browser
from waypost.app.browser_errors import KINDS, WARNING, BrowserError, Sighting, cleaned, grouped
from waypost.app.client import checked_timeout, run_to_end
from waypost.app.fence import Fence
from waypost.app.login import Login, login_for, sign_in
from waypost.app.recording import Run, keep
from waypost.app.secrecy import Secrets
from waypost.app.target import looks_destructive
from waypost.base.budget import counted, first_few, paged
from waypost.base.caller import is_for_the_gateway
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.base.result import Result

if TYPE_CHECKING:
    from waypost.app.visit import Visit

_MOST_PAGES, _LONGEST_WAIT, _MOST_UNFINISHED = 500, 30, 3
_NOT_PAGES = (".pdf", ".zip", ".gz", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".mp4", ".mp3", ".csv")


class Bounds(Record):
    depth: int
    pages: int
    wait: float
    timeout: float


class Audited(Result):
    url: str
    status: int
    problems: dict[str, int]
    landed_on: str
    """Where it led, if that is another page."""

    def render(self) -> str:
        problems = ", ".join(counted(number, kind) for kind, number in self.problems.items())
        note = problems or "not opened: a download, or a blocked redirect" * (not self.status)
        return f"  {self.status or '---'}  {self.url}{self.landed_on and ' -> '}{self.landed_on}  {note}".rstrip()


class Audit(Run):
    results: Sequence[BrowserError]
    pages: list[Audited] = []
    avoided: list[str] = []
    """Links that look as if they log out or delete."""
    blocked: list[str] = []
    """What the pages asked for and the caller may not reach."""
    summary: str = ""

    def render(self) -> str:
        lines = [each.render() for each in self.results]
        lines += [f"({self.omitted} more; raise --limit to see them)"] * bool(self.omitted)
        lines += ["Pages:", *(each.render() for each in self.pages)]
        for title, urls in (("Not followed", self.avoided), ("Blocked", self.blocked)):
            lines += [f"{title}: {first_few(urls)}"] * bool(urls)
        return "\n".join([*lines, *self.closing_lines(), self.summary])

    def has_findings(self) -> bool:
        """An audit that opened no page has not passed."""
        return any(each.kind != WARNING for each in self.results) or not any(each.status for each in self.pages)


class Crawl:
    def __init__(self, fence: Fence, starts: Sequence[str], bounds: Bounds) -> None:
        self._fence, self._bounds = fence, bounds
        self.waiting = deque((url, 0) for url in dict.fromkeys(starts))
        self._seen = set(starts)
        self.visits: list[Visit] = []
        self.avoided: dict[str, None] = {}
        self.secrets = Secrets()
        fence.asked_for.update(urldefrag(url).url for url in starts)

    @property
    def is_stuck(self) -> bool:
        return sum(not each.is_finished for each in self.visits) >= _MOST_UNFINISHED

    async def run(self, program: str, login: Login | None) -> None:
        async with browsing(program, self._fence) as context:
            from waypost.app.visit import Visit

            if login:
                await sign_in(context, login, self.secrets, self._bounds.timeout)
            while self.waiting and len(self.visits) < self._bounds.pages and not self.is_stuck:
                url, depth = self.waiting.popleft()
                visit = Visit(self._fence, url)
                await visit.run(context, self._bounds.wait, self._bounds.timeout)
                self.visits.append(visit)
                self._seen.add(visit.landed_on)
                self.secrets.add_cookies(";".join(visit.cookies))
                for cookie in await context.cookies():
                    self.secrets.add_cookies(f"{cookie['name']}={cookie['value']}")
                if depth < self._bounds.depth:
                    self._follow(visit, depth + 1)

    def _follow(self, visit: Visit, depth: int) -> None:
        for link, words in visit.links:
            if not self._fence.target.holds(link):
                continue
            page, fragment = urldefrag(link)
            path = visit.short(link if fragment.startswith(("/", "!")) else page)  # `#/cart` is a page of its own
            url = self._fence.target.origin + path
            if url in self._seen or path.partition("?")[0].lower().endswith(_NOT_PAGES):
                continue
            self._seen.add(url)
            if looks_destructive(f"{unquote(path)} {words}"):
                self.avoided[path] = None
            else:
                self.waiting.append((url, depth))


def audit(
    project: Project, author: str, fence: Fence, starts: Sequence[str], bounds: Bounds, *, signs_in: bool, limit: int
) -> Audit:
    checked_timeout(bounds.timeout)
    if not (0 <= bounds.wait <= _LONGEST_WAIT and 0 < bounds.pages <= _MOST_PAGES and bounds.depth >= 0):
        raise Refused(f"--wait is 0 to {_LONGEST_WAIT} seconds, --max-pages 1 to {_MOST_PAGES}, and --depth 0 or more.")
    login = login_for(project, fence.target) if signs_in else None
    crawl = Crawl(fence, starts, bounds)
    run_to_end(crawl.run(installed_browser(), None if is_for_the_gateway() else login))
    secrets, counts, result = crawl.secrets, Counter[Sighting](), Audit([])
    for visit in crawl.visits:
        page, kinds = secrets.line(visit.short(visit.url), 200), Counter[str]()
        for (kind, message, place), count in visit.sightings.items():
            counts[cleaned((kind, message, place, page), secrets)] += count
            kinds[kind] += count
        problems = {kind: kinds[kind] for kind in KINDS if kinds[kind]}
        landed_on = secrets.line(visit.short(visit.landed_on), 200)
        result.pages.append(Audited(page, visit.status, problems, landed_on * (landed_on != page)))
    errors = sorted(grouped(counts.items()).values(), key=lambda each: (KINDS.index(each.kind), -len(each.pages)))
    result.results, result.omitted = paged(errors, 0, limit)
    if any(fence.stopped.values()):
        result.warnings.append("what was blocked may be why a script fails; a person can allow it with --remote")
    result.avoided, result.blocked = ([*map(secrets.line, each)] for each in (crawl.avoided, fence.stopped))
    if crawl.waiting:
        why = f"{_MOST_UNFINISHED} did not finish" if crawl.is_stuck else f"--max-pages is {bounds.pages}"
        result.warnings.append(f"{counted(len(crawl.waiting), 'more page')} not opened, since {why}")
    if login and is_for_the_gateway():
        result.warnings.append("it did not sign in, since a request in a file cannot post a form")
    signed_in = ", signed in" * bool(login and not is_for_the_gateway())
    pages = counted(len(result.pages), "page")
    result.summary = f"{counted(len(errors), 'problem')} on {pages} of {fence.target.origin}{signed_in}."
    browser_errors.save(project, "audit", counts, [each.url for each in result.pages])
    keep(project, author, "audit", [reply for visit in crawl.visits for reply in visit.replies], secrets, result)
    return result
