"""How loops follow one another, and where in a chain an agent may come in."""

from __future__ import annotations

from waypost.jobs.job import Loop


def reachable(loops: dict[str, Loop], name: str) -> set[str]:
    """The loop and those that follow it, unless one fails."""
    found, waiting = set(), [name]
    while waiting:
        if (name := waiting.pop()) not in found and name in loops:
            found.add(name)
            waiting += _following(loops[name])
    return found


def preceding(loops: dict[str, Loop], name: str) -> list[Loop]:
    """In a circle, no loop is before another."""
    later = reachable(loops, name)
    return [loop for loop in loops.values() if name in _following(loop) and loop.name not in later]


def skipped_by(loops: dict[str, Loop], name: str, passed: set[str]) -> list[Loop]:
    """The loops that starting here would leave out, the earliest first. One that asks for nothing more is no loss."""
    ways = []
    for earlier in preceding(loops, name):
        if earlier.name in passed:
            return []
        is_covered = _demands(earlier) <= _demands(loops[name])
        ways.append(skipped_by(loops, earlier.name, passed) + [earlier] * (not is_covered))
    return min(ways, key=len, default=[])


def main_line(loops: dict[str, Loop], name: str) -> list[Loop]:
    """The loops that a job goes through from here if each succeeds."""
    line: dict[str, Loop] = {}
    while name in loops and name not in line:
        line[name] = loops[name]
        name = loops[name].on_complete.get("success", "")
    return list(line.values())


def _following(loop: Loop) -> list[str]:
    return [name for outcome, name in loop.on_complete.items() if outcome != "failure"]


def _demands(loop: Loop) -> set[object]:
    required = (each for each in loop.validators if each.required or each.name == loop.repeat_until)
    return {*loop.gate, *((each.name, each.command) for each in required)}
