"""The docs at a URL: one page, or an `llms.txt` and the pages of its own site that it lists."""

from __future__ import annotations

import re
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2

from waypost import __version__
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE
from waypost.library.contents import Contents

_MOST_PAGES, _LARGEST_PAGE, _MOST_REDIRECTS, _AT_ONCE = 300, 32 * MEGABYTE, 5, 4
_SECONDS, _SECONDS_OF_SILENCE = 120, 20


def pages_at(address: str) -> tuple[Contents, list[str]]:
    """Also what could not be had."""
    contents, missed, deadline = Contents(), [], time.monotonic() + _SECONDS
    with httpx2.Client(headers={"User-Agent": f"waypost/{__version__}"}, timeout=_SECONDS_OF_SILENCE) as client:

        def take(url: httpx2.URL) -> tuple[httpx2.URL, str]:
            url, name, text = _page(client, url, deadline)
            contents.wants(name, len(text))
            contents[name] = text
            return url, text

        start, text = take(_checked(address))
        links = re.findall(r"\]\(<?([^()<>\s#]+)[)#>\s]", text) if start.path.lower().endswith("/llms.txt") else []
        listed = list(dict.fromkeys(url for link in links if (url := _on_site(start, link)) and url != start))
        with ThreadPoolExecutor(_AT_ONCE) as threads:
            for url, done in [(url, threads.submit(take, url)) for url in listed[:_MOST_PAGES]]:
                missed += [f"{url.path} was left out: {error}" for error in [done.exception()] if error]
    more = [f"only the first {_MOST_PAGES} of its {len(listed):,} pages were read"] * (len(listed) > _MOST_PAGES)
    return contents, missed[:5] + [f"{len(missed) - 5} more pages were left out"] * (len(missed) > 5) + more


def _checked(address: str) -> httpx2.URL:
    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL:
        raise Refused("that is not a valid URL.") from None
    if url.userinfo:
        raise Refused("the URL holds a login, which would be stored. Save the docs to a folder, and add that.")
    return url


def _on_site(url: httpx2.URL, link: str) -> httpx2.URL | None:
    """None for another origin, unless it is the same host over HTTPS."""
    try:
        other = url.join(link)
    except (httpx2.InvalidURL, ValueError):
        return None
    return other if (other.host, other.port) == (url.host, url.port) and other.scheme in (url.scheme, "https") else None


def _page(client: httpx2.Client, url: httpx2.URL, deadline: float) -> tuple[httpx2.URL, str, str]:
    """Where it was in the end, a file's name for it, and its text."""
    for _ in range(_MOST_REDIRECTS):
        try:
            _keep_to(deadline, 0)
            with client.stream("GET", url) as reply:
                if reply.has_redirect_location:
                    if not (onward := _on_site(url, reply.headers["location"])):
                        raise Refused(f"it leads to another site, {reply.headers['location'][:200]!r}. Add that URL.")
                    url = onward
                    continue
                kind = reply.headers.get("content-type", "text/plain").lower()
                if not reply.is_success or not (
                    "text/" in kind or "html" in kind or url.path.endswith((".md", ".txt"))
                ):
                    raise Refused(f"it answered {reply.status_code} with {kind[:40]!r}, and not with a page of text.")
                pieces, size = [], 0
                for piece in reply.iter_text():
                    pieces.append(piece)
                    _keep_to(deadline, size := size + len(piece))
        except httpx2.HTTPError as error:
            raise Refused(f"it could not be reached ({type(error).__name__}).") from None
        name, ending = url.path.strip("/") or "index", ".html" if "html" in kind else ".md"
        text = "".join(pieces).removeprefix("\ufeff").replace("\r\n", "\n")
        return url, name + ending * (not name.endswith((ending, ".txt"))), text
    raise Refused("it redirects without end.")


def _keep_to(deadline: float, size: int) -> None:
    if size > _LARGEST_PAGE or time.monotonic() > deadline:
        raise Refused(f"it is over the limit of {_LARGEST_PAGE // MEGABYTE} MB a page, or {_SECONDS} s in all.")
