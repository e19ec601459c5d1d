"""A web project's pages, styles, scripts and images."""

from __future__ import annotations

from waypost.base.result import Result
from waypost.operations.spec import ANYONE, Call, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


@operation(callers=ANYONE, read_only=True)
def lint(call: Call, path: Sequence[str] = (), *, all_: bool = False, limit: int = 100) -> Result:
    """Find missing files, unknown ids and undefined CSS variables in HTML, CSS and JavaScript.

    Args:
        path: report only on this file, folder or glob
        all_: also report on tests, examples, docs and vendored code
        limit: how many findings

    Example: waypost app lint src
    """
    from waypost.assets.linting import lint
    from waypost.code.paths import PathFilter

    return lint(call.project, PathFilter(call.project, call.cwd, path), with_all=all_, limit=limit)


@operation(callers=ANYONE, checks_config=False)
def convert(
    call: Call,
    in_: str,
    out: str,
    *,
    width: int | None = None,
    height: int | None = None,
    scale: float | None = None,
    size: int | None = None,
    multi: bool = False,
) -> Result:
    """Convert an SVG or a PNG to PNG, WebP or ICO, with no browser and no outside resource.

    The shape is kept, unless both a width and a height are given.

    Args:
        in_: an SVG or PNG file
        out: the file to write or replace; it ends in .png, .webp or .ico
        width: in pixels
        height: in pixels
        scale: times the picture's own size
        size: fit it in a transparent square of this side
        multi: an ICO with the sizes 16, 32, 48, 64, 128 and 256

    Example: waypost convert logo.svg favicon.ico --multi
    """
    from waypost.assets.converting import convert
    from waypost.assets.sizing import Wish

    project = None if call.caller.is_person else call.project
    return convert(project, call.caller, call.cwd, in_, out, Wish(width, height, scale, size, multi))
