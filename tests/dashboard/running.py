"""`waypost ui` in a scratch repository, and Chromium."""

import os
import shutil
import signal
import subprocess
from urllib.parse import parse_qs, urlsplit

from tests.scratch import WAYPOST


class Dashboard:
    def __init__(self, repo, *options, env=None):
        self.repo = repo
        command = [WAYPOST, "ui", "--port", "0", "--no-open", *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(command, cwd=repo.root, env=repo.env | (env or {}), **pipes)
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.stderr.read()
        self.origin = self.address.partition("/?")[0]
        self.token = parse_qs(urlsplit(self.address).query)["token"][0]

    def at(self, path):
        return f"{self.origin}{path}{'&' if '?' in path else '?'}token={self.token}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT)
        self.complaints = self.process.communicate(timeout=20)[1]


def launch(playwright):
    program = shutil.which("chromium") or shutil.which("google-chrome")
    return playwright.chromium.launch(executable_path=program, chromium_sandbox=os.geteuid() != 0)
