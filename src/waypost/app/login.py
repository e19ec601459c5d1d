"""Signing in through the app's own form, with the values in a private file."""

from __future__ import annotations

import json
import os
import re
import tomllib
from typing import TYPE_CHECKING

import httpx2

from waypost.app.secrecy import Secrets
from waypost.app.target import Target
from waypost.base.errors import Refused, unknown
from waypost.base.files import read_text
from waypost.base.project import Project
from waypost.base.record import Record

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext

_KEYS = ("url", "fields", "submit")


class Login(Record):
    file: str
    url: str
    fields: dict[str, str]
    submit: str


def login_for(project: Project, target: Target) -> Login | None:
    """Its values go to one origin: the configured app, or the one that its URL names."""
    file = os.path.join(project.private, "login.toml")
    if not os.path.exists(file):
        return None
    try:
        stated = tomllib.loads(read_text(file, file))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refused(f"{file}: {error}. Fix the TOML.") from None
    for key in stated.keys() - set(_KEYS):
        raise Refused(f"{file}: {unknown('key', key, _KEYS)}")
    url, fields, submit = stated.get("url"), stated.get("fields"), stated.get("submit", "")
    texts = [url, submit, *fields.values()] if isinstance(fields, dict) and fields else [None]
    if not all(isinstance(each, str) for each in texts) or not re.match("/|https?://", str(url)):
        raise Refused(f'{file} needs url = "/login", and a [fields] table with each value in quotes.')
    whole = target.origin + str(url) if str(url).startswith("/") and target.is_configured else str(url)
    if not target.holds(whole):
        return None
    # A cookie that is set for 127.0.0.1 is not sent to localhost.
    return Login(file, str(httpx2.URL(whole).copy_with(host=target.base.host)), stated["fields"], submit)


async def sign_in(context: BrowserContext, login: Login, secrets: Secrets, timeout: float) -> None:
    from playwright.async_api import Error

    page = await context.new_page()
    page.set_default_timeout(timeout * 1000)
    statuses: list[int] = []
    page.on("response", lambda reply: statuses.extend([reply.status] * (reply.request.method == "POST")))
    # Playwright's own messages may quote a value, so only the step is named.
    failure = "the login page did not load"
    try:
        await page.goto(login.url, wait_until="domcontentloaded")
        for name, value in login.fields.items():
            failure = f"the login page has no field {name!r}"
            is_a_name = re.fullmatch(r"[\w-]+(?:\[\w+\])*", name) and not name.startswith("input[")
            field = page.locator(f"[name={json.dumps(name)}], [id={json.dumps(name)}]" if is_a_name else name).first
            await field.fill(value)
            if len(value) >= 8 or await field.get_attribute("type") == "password":
                secrets.add(value)
        failure = "the login form could not be sent"
        await (page.locator(login.submit).first.click() if login.submit else field.press("Enter"))
        failure = "the login form was still there after it was sent"
        await field.wait_for(state="hidden")
        await page.wait_for_load_state("domcontentloaded")
    except Error:
        raise Refused(f"{failure}. Check {login.file}, or use --no-login.") from None
    finally:
        await page.close()
    if statuses and min(statuses) >= 400:
        raise Refused(f"the app answered the login with {statuses[0]}. Check {login.file}, or use --no-login.")
