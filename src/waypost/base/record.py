"""Value types that cost nothing to import.

`dataclasses` and `typing` together take longer to load than a whole hook may run. This is also why modules
declare `TYPE_CHECKING = False` themselves.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, dataclass_transform
else:

    def dataclass_transform():
        return lambda cls: cls


@dataclass_transform()
class Record:
    """Annotated attributes become constructor arguments, as in a dataclass."""

    if TYPE_CHECKING:
        _fields: ClassVar[tuple[str, ...]]
        _containers: ClassVar[tuple[str, ...]]
    _fields = ()

    def __init_subclass__(cls) -> None:
        cls._fields = tuple(dict.fromkeys((*cls._fields, *cls.__annotations__)))
        cls._containers = tuple(name for name in cls._fields if type(getattr(cls, name, None)) in (list, dict))

    def __init__(self, *values: Any, **named: Any) -> None:
        own = self.__dict__
        for name in self._containers:
            own[name] = getattr(self, name).copy()
        if values:
            own.update(zip(self._fields, values))  # noqa: B905 - a keyword makes it a third slower
        own.update(named)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and plain(other) == plain(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in self._fields)})"


def plain(value: object) -> Any:
    """The JSON form of a value that may hold records."""
    if isinstance(value, Record):
        return {name: plain(getattr(value, name)) for name in value._fields}
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value
