"""A made-up project that has been in use for a while, at any multiple of the usual size."""

import itertools
import json
import random
import subprocess
import time
from pathlib import Path

from releases import WAYPOST

from waypost.base.project import Project
from waypost.clients.events import Event
from waypost.handoff.folding import fold
from waypost.handoff.opening import open_board

FILES, MEMORIES, PROPOSALS, EVENTS, COMMITS, PACKAGES = 1000, 1000, 200, 10_000, 200, 200
WORDS = ["".join(each) for each in itertools.product("bdfgklmnprtvz", "aiou", "bdklmnprt", "aio", "klmn")]
random.Random(0).shuffle(WORDS)
# As in prose, a few words are everywhere. The very commonest would be stop words, so the curve starts later.
_WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(20, len(WORDS) + 20)))
_FIXED = {
    "README.md": "# Shop\n\nAlways run the tests before you commit, because the hooks do not.\n",
    "web/index.html": '<!doctype html><html lang="en"><title>Shop</title><img src="logo.svg" alt="Shop"></html>\n',
    "web/logo.svg": '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle cx="4" cy="4" r="4"/></svg>\n',
    "package.json": '{"name": "shop", "dependencies": {"package0": "1.0.0"}}\n',
    ".gitignore": "node_modules\n",
    ".waypost/loops/work.yaml": "name: work\nskills: [status, status, status]\n",
}


def file(number):
    return f"src/part{number // 25}/file{number}.py"


class MadeUp:
    def __init__(self, home, scale):
        self.home, self.root, self.scale, self.chance = Path(home), Path(home, "repo"), scale, random.Random()
        self.env = {"PATH": f"{Path(WAYPOST).parent}:/usr/bin:/bin", "HOME": str(home), "WAYPOST_CALLER": "person"}

    def words(self, count):
        return " ".join(self.chance.choices(WORDS, cum_weights=_WEIGHTS, k=count))

    def run(self, *command, stdin=""):
        options = {"cwd": self.root, "env": self.env, "input": stdin, "text": True}
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def build(self):
        self.chance.seed(self.scale)
        self._add_code()
        self._add_history()
        self.run(WAYPOST, "init", "--bare")
        self.run(WAYPOST, "config", "embeddings.provider", "off")
        self.run(WAYPOST, "remember", "--from", "-", stdin=self.claims(MEMORIES * self.scale))
        self.run(WAYPOST, "remember", "Never evaluate input", "--level", "never", "--absent", "eval($$$)")
        self.run("git", "add", ".")
        self.run("git", "commit", "-qm", "Remember")
        self.run("env", "CLAUDECODE=1", WAYPOST, "remember", "--from", "-", stdin=self.claims(PROPOSALS * self.scale))
        self.run(WAYPOST, "guard", "README.md")  # the scanner compiles its rules once for each user
        self._add_events()

    def claims(self, count):
        """A tenth name a function, four tenths have a file, and the rest have neither."""
        claims = []
        for at in range(count):
            number = self.chance.randrange(FILES * self.scale)
            text = f"`total{number}` stops at the limit, for {self.words(5)}" if at % 10 == 0 else self.words(12)
            claims.append(json.dumps({"text": text, "paths": [file(number)] * (at % 2 == 0)}))
        return "\n".join(claims)

    def _add_code(self):
        self.root.mkdir(parents=True)
        (self.home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n")
        (self.home / ".npmrc").write_text("offline=true\n")  # no registry has these packages
        for number in range(FILES * self.scale):
            self.write(file(number), self._module(number))
        for number in range(20 * self.scale):
            self.write(f"migrations/{number:04}.sql", f"CREATE TABLE table{number} (id int PRIMARY KEY, name text);\n")
        locked = {f"node_modules/package{each}": {"version": "1.0.0"} for each in range(PACKAGES * self.scale)}
        self.write("package-lock.json", json.dumps({"lockfileVersion": 3, "packages": locked}, indent=2))
        for name in ("package0", "package1"):  # the manifest names only the first
            self.write(f"node_modules/{name}/package.json", json.dumps({"name": name, "version": "1.0.0"}))
            self.write(f"node_modules/{name}/index.d.ts", "export function pad(text: string): string;\n")
        for path, text in _FIXED.items():
            self.write(path, text)

    def _module(self, number):
        used = number // 2
        lines = [f"from {file(used)[:-3].replace('/', '.')} import total{used}", "", f"LIMIT = {number}", ""]
        lines += [f"def total{number}(prices):", f"    return min(total{used}(prices), LIMIT)", ""]
        for _ in range(5):
            name, given, made = self.words(2).replace(" ", "_"), self.words(1), self.words(1)
            lines += [f"def {name}({given}):", f'    """{self.words(9)}."""', f"    {made} = total{number}({given})"]
            lines += [f"    if not {made}:", f'        raise ValueError("{self.words(4)}")', f"    return {made}", ""]
        if number % 20 == 0:
            lines += ["from flask import Flask", "app = Flask(__name__)", f'@app.get("/api/things{number}/<int:id>")']
            lines += ["def show(id):", "    return id", ""]
        return "\n".join(lines)

    def _add_history(self):
        self.run("git", "init", "-qb", "main")
        commits = []
        for number in range(COMMITS * self.scale):
            message = f"Fix {self.words(3)}\n\nNever {self.words(4)}, because {self.words(6)}.\n"
            commits += [f"commit refs/heads/main\ncommitter Dev <dev@example.com> {1_700_000_000 + number} +0000"]
            commits += [f"data {len(message)}\n{message}M 644 inline {file(number)}\ndata 5\npass\n"]
        self.run("git", "fast-import", "--quiet", stdin="\n".join(commits))

    def _add_events(self):
        count, board = EVENTS * self.scale, open_board(Project(str(self.root)))
        began, step = time.time() - 21 * 86_400, 20 * 86_400 / count
        with board.journal.db:
            for number in range(count):
                kind = "prompt" if number % 25 == 0 else self.chance.choice(["ran", "ran", "edit", "read", "said"])
                event = Event(kind, self.words(12), at=began + step * number, client="claude", branch="main")
                event.session = f"session{number // 100}"
                if kind == "ran":
                    event.text, event.exit = f"make part{self.chance.randrange(9)}", self.chance.choice([0, 0, 1])
                    event.output = f"error: cannot find {self.words(2)}" * event.exit
                elif kind in ("edit", "read"):
                    event.text, event.paths = "", [file(self.chance.randrange(FILES * self.scale))]
                board.journal.add(f"old{number}", event)
        fold(board)
        board.journal.db.close()
