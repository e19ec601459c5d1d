"""A small project, and the work that an agent does on it in each loop."""

import json
import time

from tests.scratch import AGENT

JOB = ".waypost/jobs/add-tax"
TEST_COMMAND = "python -B -m unittest"
SPEC = """\
# Add tax

## Goal
Customers see their total with 20% tax.

## Scope
- `cart.py`: the total
- `test_cart.py`

## Acceptance criteria
- AC1: a cart of 10 and 20 totals 36
- AC2: an empty cart totals 0

## Open questions
- [x] Is the rate fixed? Yes, says the user.
"""
PLAN = """\
## Phase 1
- [ ] Add tax in cart.py (AC1)
- [ ] Test the empty cart (AC2)
"""
TAXED = "def total(prices):\n    return sum(prices) * 6 // 5\n"
TESTS = """\
import unittest

from cart import total


class Totals(unittest.TestCase):
    def test_tax(self):
        self.assertEqual(total([10, 20]), {})

    def test_empty(self):
        self.assertEqual(total([]), 0)
"""
TRACE = "- AC1: `test_cart.py::test_tax`, `cart.py`\n- AC2: `test_cart.py::Totals::test_empty`\n"


class Shop:
    def __init__(self, repo):
        self.repo = repo
        repo.write("test_cart.py", TESTS.format(30))
        repo.write(".gitignore", "__pycache__\n*.log\n")
        repo.run("config", "commands.test", TEST_COMMAND)
        repo.commit("Set up the tests")
        repo.git("switch", "-c", "tax")
        repo.run("trust", "--yes")

    def agent(self, *arguments):
        done = self.repo.call("loop", *arguments, "--json", env=AGENT)
        reply = json.loads(done.stdout)
        assert done.returncode == (2 if "error" in reply else int(reply.get("blocked", 0))), self.repo.faults()
        return reply

    def advance(self):
        return self.agent("advance")

    def person(self, *arguments):
        return json.loads(self.repo.at_terminal("loop", *arguments, "--json").partition("\n")[0])

    def define(self, name, text, **validators):
        self.repo.write(f".waypost/loops/{name}.yaml", f"name: {name}\n{text}\n")
        for validator, source in validators.items():
            self.repo.write(f".waypost/validators/{validator}.py", f"from waypost.validators import Check\n{source}\n")
        self.repo.run("trust", "--yes")

    def tick(self):
        self.repo.write(f"{JOB}/tasks.md", self.repo.read(f"{JOB}/tasks.md").replace("[ ]", "[x]"))

    def build(self):
        self.repo.write("cart.py", TAXED)
        self.repo.write("test_cart.py", TESTS.format(36))
        self.tick()

    def answer(self, skill="code-review"):
        lines = self.repo.read(f"{JOB}/answers/{skill}.md").split("\n")
        answered = [
            f"{line}\nI looked into point {at} and found nothing." if line else "" for at, line in enumerate(lines)
        ]
        self.repo.write(f"{JOB}/answers/{skill}.md", "\n".join(answered))

    def to_spec_gate(self):
        self.agent("start", "spec", "Add tax")
        self.repo.write(f"{JOB}/spec.md", SPEC)
        return self.advance()

    def to_dev(self):
        self.agent("start", "plan", "Add tax")
        self.repo.write(f"{JOB}/spec.md", SPEC)
        self.repo.write(f"{JOB}/tasks.md", PLAN)
        self.advance()
        assert place(self.person("approve")) == ("dev", "running")

    def to_validators(self):
        self.to_dev()
        self.build()
        self.advance()
        self.answer()
        assert self.advance()["skill"] == "validate"

    def to_release(self):
        self.to_validators()
        self.repo.write(f"{JOB}/trace.md", TRACE)
        self.advance()
        assert place(self.person("approve")) == ("release", "running")

    def record(self):
        return json.loads(self.repo.read(f"{JOB}/record.json"))


def place(reply):
    return reply["loop"], reply["state"]


def findings(reply):
    """Everything that the validators held against the work, as one text."""
    failed = (check for each in reply["validators"] for check in each["checks"] if not check["passed"])
    problems = [each["problem"] for each in reply["validators"] if each["problem"]]
    return "\n".join([*(f"{each['name']}: {each['message']}" for each in failed), *problems])


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
