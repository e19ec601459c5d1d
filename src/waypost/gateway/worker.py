"""The process that answers requests, so that one which takes long outlives the hook that took it."""

from __future__ import annotations

import gc
import os
import sys
from threading import Timer

from waypost.base.caller import IN_THE_GATEWAY, Caller
from waypost.base.errors import Refused
from waypost.base.faults import report_bug
from waypost.base.files import read_text, remove
from waypost.base.project import Project
from waypost.gateway import answers
from waypost.gateway.admission import taken_path
from waypost.gateway.answers import Answer
from waypost.gateway.requests import Request, request_in
from waypost.gateway.steps import Outcome, outcome_of
from waypost.operations.spec import Call


def main(client: str, session: str, *taken: str) -> None:
    """`taken` has each request's id and then its name. Those for the background wait for the others."""
    os.environ[IN_THE_GATEWAY] = "1"
    limit = Timer(answers.LONGEST_RUN, os._exit, [1])
    limit.daemon = True
    limit.start()
    call = Call(Caller(False, client, session), os.getcwd())
    read = [_read(call.project, answers.running(name, key)) for key, name in zip(taken[::2], taken[1::2], strict=True)]
    for answer, request in sorted(filter(None, read), key=lambda each: each[1].is_background):
        try:
            _answer(call, answer, request)
        except Exception as error:
            answer.state, answer.text = answers.FAILED, report_bug(call.project, "gateway", error)
        _save(call.project, answer)


def _read(project: Project, answer: Answer) -> tuple[Answer, Request] | None:
    path = taken_path(project, answer.request)
    try:
        if os.path.islink(path) or not os.path.isfile(path):
            raise Refused("a request is a plain file, and not a link.")
        request = request_in(answer.name, read_text(path, answer.name))
    except Refused as error:
        answer.state, answer.text = answers.FAILED, f"Refused: {error}"
        _save(project, answer)
        return None
    finally:
        remove(path)
    if request.is_background:
        answer.is_background = True
        _save(project, answer)
    return answer, request


def _answer(call: Call, answer: Answer, request: Request) -> None:
    outcomes: list[Outcome] = []
    for step in request.steps:
        outcomes.append(outcome_of(call, step, outcomes[-1] if request.is_a_chain and outcomes else None))
        if request.is_a_chain and not outcomes[-1]["ok"]:
            break
    is_one = len(request.steps) == 1
    texts = [
        each["text"] if is_one else f"[{at}] {each['command']}\n{each['text']}" for at, each in enumerate(outcomes, 1)
    ]
    texts += ["The rest of the chain did not run."] * (len(outcomes) < len(request.steps))
    answer.results, answer.text = outcomes, "\n\n".join(texts)
    answer.state = answers.DONE if all(each["ok"] for each in outcomes) else answers.FAILED


def _save(project: Project, answer: Answer) -> None:
    """Unless a later request has taken its name."""
    current = answers.stored(project, answer.name)
    if not current or current.request == answer.request:
        answers.save(project, answer)


if __name__ == "__main__":
    gc.set_threshold(100_000)
    main(*sys.argv[1:])
    gc.freeze()  # or the interpreter collects on its way out
