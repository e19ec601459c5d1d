"""Pinned public releases, as scratch git repositories that the installed `waypost` is run in."""

import io
import json
import os
import re
import subprocess
import sys
import tarfile
import urllib.parse
import urllib.request
from pathlib import Path

WAYPOST = str(Path(sys.executable).with_name("waypost"))
CACHE = Path.home() / ".cache" / "waypost-benchmarks"
# An allowlist, so that no agent marker or key reaches the product.
INHERITED = re.compile(r"PATH$|LANG$|HF_|SSL_|.*_(PROXY|proxy)$")


class Checkout:
    def __init__(self, scratch):
        self.root = Path(scratch, "repo")
        self.root.mkdir()
        self.env = {key: value for key, value in os.environ.items() if INHERITED.match(key)}
        self.env.setdefault("HF_HOME", str(CACHE.with_name("huggingface")))
        self.env |= {"HOME": str(scratch), "WAYPOST_CALLER": "person"}
        Path(scratch, ".gitconfig").write_text(
            "[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n", encoding="utf-8"
        )
        self.git("init")
        self.waypost("init", "--bare")

    def git(self, *arguments):
        subprocess.run(["git", *arguments], cwd=self.root, env=self.env, check=True, capture_output=True)

    def waypost(self, *arguments, stdin=""):
        command = [WAYPOST, *arguments, "--json"]
        done = subprocess.run(command, cwd=self.root, env=self.env, input=stdin, capture_output=True, text=True)
        assert done.returncode < 2, done.stderr
        return json.loads(done.stdout)

    def succeeds(self, *arguments):
        return not subprocess.run([WAYPOST, *arguments], cwd=self.root, env=self.env, capture_output=True).returncode

    def remember(self, claims):
        kept = self.waypost("remember", "--from", "-", stdin="\n".join(map(json.dumps, claims)))
        return [each["id"] for each in kept["results"]]

    def commit_release(self, registry, package, version):
        """Replace the sources with one release, and keep `.waypost`."""
        self.git("rm", "-r", "--ignore-unmatch", "--", ".", ":!.waypost")
        with tarfile.open(fileobj=io.BytesIO(archive(registry, package, version))) as tar:
            inside = [each.replace(name=each.name.partition("/")[2]) for each in tar if each.isfile()]
            tar.extractall(self.root, inside, filter="data")
        for each in inside:  # npm gives every file one date, and git would take an edit of the same size for none
            os.utime(self.root / each.name)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", version)


def archive(registry, package, version):
    file = CACHE / f"{package}-{version}.tgz"
    if not file.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        if registry == "npm":
            subprocess.run(["npm", "pack", "-s", f"{package}@{version}"], cwd=CACHE, check=True, capture_output=True)
        else:
            file.write_bytes(_source_release(package, version))
    return file.read_bytes()


def _source_release(package, version):
    # pip would build a source release to read its metadata, so only its index's address is borrowed.
    usage = subprocess.check_output(["pip", "download", "--help"], text=True, env=os.environ | {"COLUMNS": "500"})
    index = re.findall(r"--index-url.*?\(default\s+(\S+?)\)", usage, re.DOTALL)[0]
    page = f"{index.rstrip('/')}/{package}/"
    with urllib.request.urlopen(page) as reply:
        links = re.findall(rf'href="([^"]+-{re.escape(version)}\.tar\.gz)[#"]', reply.read().decode())
    with urllib.request.urlopen(urllib.parse.urljoin(page, links[0])) as reply:
        return reply.read()
