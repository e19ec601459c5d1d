"""`waypost ticket connect` at a terminal: asking for what was not typed, and for the token without showing it."""

from __future__ import annotations

from typing import Any

import click

from waypost.base.project import Project
from waypost.tickets.connecting import settled_site, token_at_hand, usual_project
from waypost.tickets.site import Site, checked_address
from waypost.tickets.trackers import CHOICES, TEAM, Need, tracker_named


def completed(project: Project, arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        return _asked(project, dict(arguments))
    except click.Abort:
        raise KeyboardInterrupt from None


def _asked(project: Project, given: dict[str, Any]) -> dict[str, Any]:
    """What the settings say is offered, so that the person sees it before a token goes there."""
    before = settled_site(project)
    if not given["tracker"]:
        click.echo("\n".join(f"  {each.name:<10}{each.title}" for each in CHOICES), err=True)
        given["tracker"] = click.prompt("Tracker", before.tracker.name or None, err=True)
    if given["tracker"].strip().lower() == TEAM:
        return given
    tracker = tracker_named(given["tracker"])
    usual = before.url if before.tracker is tracker else tracker.url
    if not given["url"] and (tracker.need("url") or usual != tracker.url):
        given["url"] = _ask(tracker.need("url") or Need("url", "address"), usual)
    site = Site(tracker, checked_address(given["url"]) if given["url"] else tracker.url)
    for name in ("project", "user"):
        if (need := tracker.need(name)) and not given[name]:
            given[name] = _ask(need, usual_project(project, site) if name == "project" else "")
    if (need := tracker.need("token")) and not given["token"]:
        otherwise = token_at_hand(project, site) or ("" if need.required else "none")
        question = f"{_capitalised(need.label)} for {site.url}" + f" (Enter for {otherwise})" * bool(otherwise)
        given["token"] = click.prompt(
            question, "" if otherwise else None, hide_input=True, show_default=False, err=True
        )
    return given


def _ask(need: Need, usual: str) -> str:
    hints = [f"such as {need.example}" * bool(need.example), "optional" * (not need.required)]
    question = ", ".join(filter(None, [_capitalised(need.label), *([] if usual else hints)]))
    return str(click.prompt(question, usual or (None if need.required else ""), show_default=bool(usual), err=True))


def _capitalised(label: str) -> str:
    return label[:1].upper() + label[1:]
