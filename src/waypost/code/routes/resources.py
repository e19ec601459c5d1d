"""The routes that a `resource` line stands for, in Rails and in Laravel."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

# An action -> its methods, and its URL from that of the collection or of one member.
RAILS = {
    "index": ("GET", "{many}"),
    "create": ("POST", "{many}"),
    "new": ("GET", "{many}/new"),
    "edit": ("GET", "{one}/edit"),
    "show": ("GET", "{one}"),
    "update": ("PATCH PUT", "{one}"),
    "destroy": ("DELETE", "{one}"),
}
LARAVEL = {"store": RAILS["create"], "create": ("GET", "{many}/create")} | {
    action: route for action, route in RAILS.items() if action not in ("create", "new")
}


def chosen(
    actions: dict[str, tuple[str, str]], many: str, one: str, only: Collection[str] | None, left_out: Collection[str]
) -> Iterator[tuple[str, list[str], str]]:
    """Each action with its methods and its URL."""
    for action, (methods, url) in actions.items():
        if (only is None or action in only) and action not in left_out:
            yield action, methods.split(), url.format(many=many, one=one)
