"""`convert`: which files it may touch, and replacing the output only with a whole picture."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from importlib.util import find_spec

from waypost.assets.sizing import Size, Wish
from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, write_atomically
from waypost.base.project import Project
from waypost.base.result import Result

_LARGEST_INPUT, _SECONDS = 50 * MEGABYTE, 30


class Converted(Result):
    path: str
    sizes: list[Size]
    bytes: int
    replaced: bool
    warnings: list[str]

    def render(self) -> str:
        sizes = ", ".join(f"{width}x{height}" for width, height in self.sizes)
        done = f"{'Replaced' if self.replaced else 'Wrote'} {self.path}: {sizes}, {self.bytes:,} bytes."
        return "\n".join([done, *(f"warning: {warning}" for warning in self.warnings)])


def convert(within: Project | None, caller: Caller, cwd: str, source: str, out: str, wish: Wish) -> Converted:
    """`within` is the project that both paths must stay in, if any."""
    form = os.path.splitext(out)[1][1:].lower()
    if form not in ("png", "webp", "ico"):
        raise Refused(f"{out[:200]} does not end in .png, .webp or .ico. The ending chooses the format.")
    wish.check(form == "ico")
    read, written = (os.path.realpath(os.path.join(cwd, path)) for path in (source, out))
    if within:
        _check_reach(within, caller, os.path.join(cwd, source), os.path.join(cwd, out))
    content = _content(read, source)
    if replaced := os.path.exists(written):
        if not os.path.isfile(written):
            raise Refused(f"{out} is not a regular file. Choose another name.")
        if os.path.samefile(read, written):
            raise Refused(f"{out} is the input itself, which would be lost. Choose another name.")
        if os.path.splitext(written)[1][1:].lower() != form:
            raise Refused(f"{out} is a link to another kind of file, which would be lost. Choose another name.")
    picture, sizes, warnings = _drawn(source, content, form, wish)
    if within:  # a folder may have become a link meanwhile
        _check_reach(within, caller, read, written)
    write_atomically(written, picture, mode=0o666)
    project = within or Project.find(cwd)
    return Converted((project and project.relative(written)) or written, sizes, len(picture), replaced, warnings)


def _check_reach(project: Project, caller: Caller, source: str, out: str) -> None:
    from waypost.edit.places import check_confined
    from waypost.guard.change import Change
    from waypost.guard.gate import check_writes

    project.confine(source)
    path = project.relative(project.confine(out)) or "."
    check_confined(project, [path])
    check_writes(project, caller, [Change(path, "" if os.path.exists(out) else None, "")])


def _content(path: str, name: str) -> bytes:
    if not os.path.isfile(path):
        fault = "is not a file" if os.path.exists(path) else "does not exist"
        raise Refused(f"{name[:200]} {fault}. Name an SVG or a PNG.")
    with open(path, "rb") as file:
        content = file.read(_LARGEST_INPUT + 1)
    if len(content) > _LARGEST_INPUT:
        raise Refused(f"{name} is over the limit of {_LARGEST_INPUT // MEGABYTE} MB. Shrink it first.")
    return content


def _drawn(name: str, content: bytes, form: str, wish: Wish) -> tuple[bytes, list[Size], list[str]]:
    if not (find_spec("PIL") and find_spec("resvg_py")):
        raise Refused("converting images needs an extra. Run `pip install 'waypost[images]'`.")
    command = [sys.executable, "-P", "-m", "waypost.assets.drawing"]
    request = pickle.dumps((content, form, wish, _SECONDS))
    try:
        done = subprocess.run(command, input=request, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise Refused(f"{name}: not drawn after {_SECONDS} s. Simplify it, or ask for a smaller size.") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200] or f"status {done.returncode}"
        raise Refused(f"{name}: drawing it failed ({cause}). Simplify it, or ask for a smaller size.")
    answer: tuple[bytes, list[Size], list[str]] | Refused = pickle.loads(done.stdout)
    if isinstance(answer, Refused):
        raise Refused(f"{name}: {answer}")
    return answer
