"""What the VS Code extension repeats from the program."""

import json
import re
from pathlib import Path

from waypost import __version__
from waypost.memory.claim import KINDS

EXTENSION = Path(__file__).parents[2] / "editors/vscode"


def test_it_has_the_programs_version():
    assert json.loads((EXTENSION / "package.json").read_text())["version"] == __version__


def test_it_offers_every_kind_of_memory():
    assert set(re.findall(r'label: "(.+?)"', (EXTENSION / "src/remember.ts").read_text())) == set(KINDS)
