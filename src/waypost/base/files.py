"""Reading and writing whole files."""

from __future__ import annotations

import os
import sys
import time

from waypost.base.errors import Refused
from waypost.base.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MEGABYTE = 1 << 20
_LARGEST_INTEGER = (1 << 63) - 1
_PAUSES = (0.001, 0.005, 0.02, 0.05, 0.1, 0.3, 0.5, 1) if sys.platform == "win32" else ()


def as_text(content: bytes) -> str:
    """Any bytes, so that `as_bytes` gives them back. On Windows `os.fsdecode` takes only UTF-8."""
    return content.decode(sys.getfilesystemencoding(), "surrogateescape")


def as_bytes(text: str) -> bytes:
    return text.encode(sys.getfilesystemencoding(), "surrogateescape")


def read_text(path: str | int, name: str, limit: int = MEGABYTE) -> str:
    """A file that a person may have saved, without its BOM or carriage returns. Errors call it `name`."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except UnicodeDecodeError:
        raise Refused(f"{name}: not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise Refused(f"{name}: {error.strerror}.") from None
    if len(text) > limit:
        raise Refused(f"{name}: longer than the limit of {limit:,} characters. Split or shorten it.")
    return text


def write_in_project(project: Project, path: str, text: str, *, mode: int = 0o666) -> None:
    """These files are committed, and one with a device's name would stop every checkout on Windows."""
    place = project.confine(path)
    if any(map(is_a_device, path.split("/"))) and not os.path.isfile(place):
        raise Refused(f"{path} has a name that Windows keeps for a device. Choose another.")
    write_atomically(place, text.encode(errors="replace"), mode=mode)


def is_a_device(name: str) -> bool:
    stem = name.partition(".")[0].rstrip().lower()
    return stem in ("con", "prn", "aux", "nul") or (len(stem) == 4 and stem[:3] in ("com", "lpt") and stem[3].isdigit())


def append_lines(project: Project, path: str, lines: list[str]) -> None:
    """The file keeps its bytes and its line endings."""
    before = b""
    if os.path.exists(project.confine(path)):
        with open(project.confine(path), "rb") as file:
            before = file.read()
    text = "\n" * (before[-1:] not in (b"", b"\n")) + "".join(f"{line}\n" for line in lines)
    added = text.replace("\n", "\r\n" if b"\r\n" in before else "\n").encode(errors="replace")
    write_atomically(project.confine(path), before + added, mode=0o666)


def write_atomically(path: str, content: bytes, *, mode: int = 0o600) -> None:
    """Readers see the old content or the new, even after a kill. An existing file keeps its permissions."""
    folder = os.path.dirname(path)
    draft = os.path.join(folder, f".{os.urandom(6).hex()}.tmp")
    if not os.path.isdir(folder):
        os.makedirs(folder, mode=0o700 if mode == 0o600 else 0o777, exist_ok=True)
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
        if os.path.exists(path):
            os.chmod(draft, os.stat(path).st_mode)
        _when_free(path, lambda: os.replace(draft, path))
    except OSError:
        remove(draft)
        raise


def remove(path: str) -> None:
    """Delete a file that another process may have deleted first."""
    try:  # noqa: SIM105 - contextlib is too slow to import in a hook
        _when_free(path, lambda: os.unlink(path))
    except (FileNotFoundError, NotADirectoryError):
        pass


def _when_free(path: str, change: Callable[[], None]) -> None:
    """Windows neither replaces nor deletes a file that is read-only, or that a reader or a virus scanner has open."""
    for pause in _PAUSES:
        try:
            return change()
        except PermissionError:
            if os.path.isfile(path) and not os.access(path, os.W_OK):
                os.chmod(path, 0o666)
            time.sleep(pause)
    return change()


def version_of(status: os.stat_result) -> int:
    """A number that changes when the file does."""
    # A copy can set the modification time back, but not the change time; Windows has only the former.
    return (status.st_ctime_ns + status.st_mtime_ns + status.st_size) % _LARGEST_INTEGER


def version_at(path: str, *, follow_symlinks: bool = True) -> int:
    """0 for a file that is not there."""
    try:
        return version_of(os.stat(path, follow_symlinks=follow_symlinks))
    except OSError:
        return 0


def names_in(folder: str) -> list[str]:
    """The visible entries of a folder that may not exist."""
    try:
        return [name for name in os.listdir(folder) if not name.startswith(".")]
    except (FileNotFoundError, NotADirectoryError):
        return []


def tail(path: str, size: int) -> bytes:
    """The last bytes of a file that may not exist. The first line may be partial."""
    try:
        with open(path, "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - size, 0))
            return file.read(size)
    except OSError:
        return b""
