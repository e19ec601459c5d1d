"""The process in which one Python validator runs: `python -m waypost.loops.child REQUEST REPLY`."""

from __future__ import annotations

import json
import linecache
import os
import sys
import traceback
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import ModuleType

from waypost.base.errors import Refused
from waypost.jobs.job import Validator, job_from
from waypost.validators import Check, Context

_MOST_CHECKS = 10_000


def main(request_file: str, reply_file: str) -> None:
    request = json.loads(Path(request_file).read_bytes())
    validator, job, root = Validator(**request["validator"]), job_from(request["job"]), Path.cwd()
    context = Context(root, job.name, root / job.folder, job.loop, request["base"], tuple(request["changed"]))
    reply: dict[str, object]
    try:
        if validator.file:
            returned = _loaded(validator, root).validate(context)
        else:
            from waypost.loops.built_in import VALIDATORS

            returned = VALIDATORS[validator.name](context, job)
        reply = {"checks": [(each.name, each.passed, each.message) for each in _checks(returned)]}
    except Refused as error:
        reply = {"problem": str(error)}
    except BaseException as error:
        trace = traceback.TracebackException.from_exception(error)
        trace.stack[:] = [frame for frame in trace.stack if frame.filename != __file__]
        reply = {"problem": f"it raised an exception\n{''.join(trace.format())}"}
    Path(reply_file).write_text(json.dumps(reply), encoding="utf-8")
    os._exit(0)  # a thread that the validator left running must not hold the answer up


def _loaded(validator: Validator, root: Path) -> ModuleType:
    """From the text that was pinned, whatever the file says by now."""
    linecache.cache[validator.file] = (0, None, validator.source.splitlines(keepends=True), validator.file)
    module = sys.modules["validator"] = ModuleType("validator")
    module.__file__ = str(root / validator.file)
    sys.path.append(os.path.dirname(module.__file__))  # last, so that its neighbours cannot stand in for a library
    sys.dont_write_bytecode = True
    exec(compile(validator.source, validator.file, "exec", dont_inherit=True), vars(module))
    return module


def _checks(returned: object) -> list[Check]:
    """Whatever is not plainly a list of passes and failures is an error, and never a pass."""
    if isinstance(returned, Mapping):
        returned = [Check(name, passed) for name, passed in returned.items()]
    returned = [returned] if isinstance(returned, Check) else returned
    checks = []
    for each in returned if isinstance(returned, Iterable) and not isinstance(returned, str) else [returned]:
        if not isinstance(each, Check):
            raise Refused(f"it gave {type(each).__name__}. Return Check(name, passed, message), or a list of them")
        name, passed = getattr(each, "name", None), getattr(each, "passed", None)
        if not (isinstance(name, str) and name.strip() and isinstance(each.message, str)):
            raise Refused("a check needs a name, and its name and message must be text")
        if type(passed) is not bool:
            raise Refused(f"the check {name!r} must be True or False, and not {passed!r}")
        checks.append(each)
        if len(checks) > _MOST_CHECKS:
            raise Refused(f"it gave over {_MOST_CHECKS:,} checks. Group them")
    if not checks:
        raise Refused("it gave no checks. Return at least one")
    name, count = Counter(each.name for each in checks).most_common(1)[0]
    if count > 1:
        raise Refused(f"it gave the check {name!r} {count} times. Give each its own name")
    return checks


if __name__ == "__main__":
    main(*sys.argv[1:])
