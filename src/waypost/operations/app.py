"""Checks on the running app. `app/target.py` decides who may reach what."""

from __future__ import annotations

from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.operations.spec import ANYONE, Call, Text, Words, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

COLLECTOR_PORT = 4747


@operation(callers=ANYONE, read_only=True)
def status(call: Call, *, offset: int = 0, limit: int = 50) -> Result:
    """Say whether the app is up, and what the last checks of it found. It sends no request.

    Args:
        offset: how many swept routes to pass over
        limit: how many swept routes, in JSON

    Example: waypost app status
    """
    from waypost.app.standing import standing

    return standing(call.project, offset, limit)


@operation(callers=ANYONE)
def audit(
    call: Call,
    urls: Sequence[str] = (),
    *,
    depth: int = 2,
    max_pages: int = 30,
    no_crawl: bool = False,
    wait: float = 0.3,
    timeout: float = 10.0,
    no_login: bool = False,
    remote: bool = False,
    limit: int = 50,
) -> Result:
    """Open the app's pages in a headless browser, and report console errors, exceptions and failed requests.

    Args:
        urls: paths of the project's app, or URLs of one origin; the default is /
        depth: how many links to go from the first pages
        max_pages: how many pages
        no_crawl: open only the pages given
        wait: seconds to watch each page after it has loaded
        timeout: seconds for a page to load
        no_login: do not use the login file
        remote: allow hosts that are not local (a person only)
        limit: how many problems

    Example: waypost app audit /cart --depth 1
    """
    from waypost.app.audit import Bounds, audit
    from waypost.app.fence import Fence
    from waypost.app.target import aim

    target, starts = aim(call.project, call.caller, urls or ["/"], remote=remote)
    fence = Fence(target, is_person=call.caller.is_person, remote=remote)
    bounds = Bounds(0 if no_crawl else depth, max_pages, wait, timeout)
    pages = [str(url.copy_with(host=target.base.host, raw_path=url.raw_path)) for url in starts]
    return audit(call.project, call.caller.client, fence, pages, bounds, signs_in=not no_login, limit=limit)


@operation(callers=ANYONE)
def test(
    call: Call,
    url: str,
    method: str = "GET",
    *,
    data: Text = "",
    xss: bool = False,
    cookie: Text = "",
    token: Text = "",
    timeout: float = 10.0,
    remote: bool = False,
) -> Result:
    """Send one request to the app, and report missing security headers, SQL errors, stack traces and versions.

    Args:
        url: a path of the project's app, or a URL
        method: the default is GET
        data: a body, in JSON or as a form
        xss: also put a harmless marker in each query parameter, and see if it comes back unescaped
        cookie: the Cookie header
        token: a bearer token
        timeout: seconds for the whole reply
        remote: allow a host that is not local (a person only)

    Example: waypost app test "/search?q=boots" --xss
    """
    from waypost.app.client import Client
    from waypost.app.probe import checked_method, probe
    from waypost.app.target import aim

    method = checked_method(method, xss=xss)
    target, (whole,) = aim(call.project, call.caller, [url], remote=remote)
    client = Client(target, cookie=cookie, token=token, timeout=timeout)
    return probe(call.project, call.caller.client, client, method, whole, data, xss)


@operation(callers=ANYONE)
def sweep(
    call: Call,
    file: str = "",
    *,
    url: str = "/",
    diff: bool = False,
    param: Sequence[str] = (),
    cookie: Text = "",
    token: Text = "",
    unsafe: bool = False,
    timeout: float = 10.0,
    remote: bool = False,
    limit: int = 50,
) -> Result:
    """Send a request to every route of the app, and sort the replies.

    Args:
        file: only the routes of this file or folder; or a .txt file with a path on each line
        url: where the app is, if not at the configured port, or a prefix for every route
        diff: show only what changed since the last sweep
        param: NAME=VALUE for a path parameter
        cookie: the Cookie header
        token: a bearer token
        unsafe: also send POST, PUT, PATCH and DELETE, and ask for routes that log out or delete (a person only)
        timeout: seconds for each reply
        remote: allow a host that is not local (a person only)
        limit: how many routes to show, the worst first

    Example: waypost app sweep --diff --param id=42
    """
    from waypost.app.client import Client
    from waypost.app.itinerary import values_in
    from waypost.app.sweep import sweep
    from waypost.app.target import aim

    if unsafe and not call.caller.is_person:
        raise Refused("only a person may sweep with --unsafe. Ask the user, or send one request with `app test`.")
    project, values = call.project, values_in(param)
    if not (scope := project.relative(file, call.cwd) if file else "."):
        raise Refused(f"{file} is outside the project. Name a file inside it.")
    target, (base,) = aim(project, call.caller, [url], remote=remote)
    client = Client(target, cookie=cookie, token=token, timeout=timeout)
    return sweep(project, call.caller.client, client, base, scope, values, unsafe=unsafe, diff=diff, limit=limit)


@operation(callers=ANYONE, read_only=True)
def history(call: Call, query: Words = "", *, limit: int = 20) -> Result:
    """Search the requests that were sent to the app and their replies, the newest first.

    Args:
        query: words of the URL or the reply, a method or a status
        limit: how many requests

    Example: waypost app history orders 500
    """
    from waypost.app.history import search

    return search(call.project, query, limit)


@operation(callers=ANYONE, writes_with=("clear", "listen"))
def errors(
    call: Call, *, clear: bool = False, listen: bool = False, port: int = COLLECTOR_PORT, limit: int = 20
) -> Result:
    """List browser errors from audits and from the development script, the newest first.

    Args:
        clear: forget them all
        listen: serve the development script and take its posts, until stopped (a person only)
        port: where to listen
        limit: how many errors

    Example: waypost app errors
    """
    from waypost.app import browser_errors

    if listen:  # the command line starts the server for a person, before it gets here
        raise Refused("only a person may start the collector. Ask the user to run it at a terminal.")
    return browser_errors.clear(call.project) if clear else browser_errors.latest(call.project, limit)
