import pytest

from waypost.base.caller import Caller
from waypost.operations.spec import Call
from waypost.operations.table import load

UPLOAD = """\
import time


def upload(file):
    # The storage API drops every tenth request.
    for attempt in range(3):
        if send(file):
            return True
        time.sleep(1)
    return False
"""


@pytest.fixture
def do(repo):
    """Run an operation in this process, as a person."""
    return lambda name, **arguments: load(name).run(Call(Caller(True, "person"), str(repo.root)), arguments)


@pytest.fixture
def retries(repo, do):
    """The id of a memory that rests on line 6 of upload.py."""
    repo.write("upload.py", UPLOAD)
    repo.commit("Upload")
    return do("remember", text="`upload` makes 3 attempts", path="upload.py", kind="gotcha").id


@pytest.fixture
def no_eval(do):
    return do("remember", text="Never call eval", level="never", absent="eval($$$)").id
