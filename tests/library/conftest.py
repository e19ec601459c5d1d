import io
import json
import tarfile
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

MODULE = '''\
from ._core import Till

def charge(
    amount: int,  # in cents (never a float
    *,
    token: _Token = None,
    note: str = ")",
) -> str:
    """Take money, in version {version}.

    >>> charge(5)
    """
    def inner(): ...
    return "the body"

def _hidden(): ...
'''
CORE = '''\
class Till:
    """Holds the day's takings."""
    limit: int = 100
    def open(self): ...

class TillConfig(TypedDict):
    currency: str
'''
README = "Till\n====\n\nIt takes money.\n\nSetup\n-----\n\nAsk for a key.\n\nFAQ\n---\n\nRefunds take three days.\n"
TYPES = """\
export interface Options {
  /** In milliseconds. */
  timeout?: number;
}
/** Since {version}. */
export declare function wait(options?: Options): Promise<void>;
declare const pauseFor: (ms: number) => void;
export { pauseFor as pause };
"""


def python_files(version):
    info = f"pay_till-{version}.dist-info"
    files = {
        "till/__init__.py": MODULE.format(version=version) + "open('ran', 'w')\n",
        "till/_core.py": CORE,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: Pay.Till\nVersion: {version}\n\n{README}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    return files | {f"{info}/RECORD": "".join(f"{path},,\n" for path in [*files, "../../x.py"])}


def npm_files(version):
    return {
        "package.json": json.dumps({"name": "waiter", "version": version, "scripts": {"prepack": "touch ~/ran"}}),
        "index.d.ts": TYPES.replace("{version}", version),
        "README.md": "# waiter\n## Testing\nUse fake timers.\n## Usage\n```js\nawait wait()\n```\n",
        "CHANGELOG.md": f"## {version}\nWaits less.\n",
    }


def install(repo, kind, version, under="."):
    folder = "node_modules/waiter" if kind == "npm" else ".venv/lib/python3.11/site-packages"
    for path, text in (npm_files if kind == "npm" else python_files)(version).items():
        repo.write(f"{under}/{folder}/{path}", text)


class Site:
    """Files on loopback. It is also a registry of each kind."""

    def __init__(self, folder):
        self.folder, self.asked = folder, []
        site = self

        class Handler(SimpleHTTPRequestHandler):
            def log_request(self, *_):
                site.asked.append(self.path)

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def write(self, path, content):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())

    def publish_wheel(self, version, **more):
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as wheel:
            for path, text in (python_files(version) | more).items():
                wheel.writestr(path, text)
        self.write(f"simple/pay-till/pay_till-{version}-py3-none-any.whl", file.getvalue())

    def publish_tarball(self, path, files):
        file = io.BytesIO()
        with tarfile.open(fileobj=file, mode="w:gz") as archive:
            for name, text in files.items():
                member = tarfile.TarInfo(f"package/{name}")
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        self.write(path, file.getvalue())


@pytest.fixture
def site(repo, tmp_path):
    site = Site(tmp_path / "site")
    site.write("index.html", "")
    repo.env |= {"PIP_CONFIG_FILE": "/dev/null", "PIP_INDEX_URL": f"{site.url}/simple"}
    (repo.home / ".npmrc").write_text(f"registry={site.url}/\nupdate-notifier=false\n")
    yield site
    site.server.shutdown()
    site.server.server_close()


@pytest.fixture(autouse=True)
def ignoring_what_is_installed(repo):
    repo.write(".gitignore", "node_modules/\n.venv/\n")
