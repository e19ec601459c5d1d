"""Telling a sentence about how someone else's software behaves. Such a fact outlives the change that met it."""

from __future__ import annotations

import re
from collections.abc import Collection

from waypost.base.project import Project
from waypost.code.roles import SOURCE, role_of
from waypost.code.sources import read_source

_PLATFORM = (
    r"(?i:browsers?|safari|chrom(?:e|ium)|firefox|webkit|windows|mac ?os|os ?x|apple|ios|android|linux|\w+bsd|alpine"
    r"|musl|glibc|posix|postgres(?:ql)?|mysql|mariadb|sqlite3?|redis|docker|nginx|git|npm|yarn|pip|node\.?js|(?-i:Node)"
    r"|python|ruby|php|rust|java|rails|django|laravel|react|webpack|github|s3|gmail|outlook"
    r"|the (?:kernel|compiler|runtime|standard library|stdlib|spec|rfc|orm|driver)"
    r"|(?:some|many|most|older) (?:\w+ )?(?:clients|servers|platforms|systems|providers|proxies|sites|terminals))"
)
_NAME = r"(?P<name>[A-Za-z][\w-]*)(?:(?:\.|::)\w+)*"
_VERBS = (
    "require|expect|reject|ignore|treat|assume|strip|truncate|refuse|limit|block|normali[sz]e|overwrite|convert|cache"
    "|interpret|throw|raise|fail|crashe|panic|drop|lack|forbid|disallow|consider|enforce|break|escape|rewrite|mutate"
    "|swallow|accept|send|default"
)
_CANNOT = (
    r"(?:does|do|will|can) ?(?:not|n't)|cannot|can't|won't|no longer|only \w+s|silently|ha(?:s|ve) (?:no|a bug|a limit)"
)
_BETWEEN = r"(?:\(\))?[`']?(?:'s)?(?: (?!(?:to|and|that|which|so|but|we|it) )[\w.`'()-]+){0,2}? "
_NOT_A_NOUN = r"\b(?! (?:is|are|was|were|of)\b)"
_OF_A_PLATFORM = re.compile(
    rf"\b{_PLATFORM}{_BETWEEN}(?:{_CANNOT}|(?:{_VERBS})s{_NOT_A_NOUN})|\b{_PLATFORM}(?<=s) (?:{_VERBS})\b"
    rf"|\b(?:on|in|under) {_PLATFORM}\b[^.]{{0,60}}? (?:{_CANNOT})"
)
_OF_A_NAME = re.compile(rf"(?<![\w.-])(?=(?P<whole>{_NAME}){_BETWEEN}(?:{_CANNOT}|(?:{_VERBS})s{_NOT_A_NOUN}))")
_MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|composer\.json|go\.mod|Gemfile|Cargo\.toml|pyproject\.toml|requirements[\w-]*\.txt"
    r"|pom\.xml|build\.gradle(?:\.kts)?|libs\.versions\.toml|[^/]*\.csproj)$"
)
_ORDINARY = frozenset(
    "the this that it we test tests api url http json html css ui ci id server client user users "  # noqa: SIM905
    "file files name version build config cache query request response type error default".split()
)
_MOST_MANIFESTS = 50


class Quirks:
    def __init__(self, project: Project, files: Collection[str]) -> None:
        manifests = sorted((each for each in files if _MANIFEST.search(each)), key=len)[:_MOST_MANIFESTS]
        texts = (read_source(project.root, each).text.lower() for each in manifests)
        # Only where a dependency stands: in quotes, at a line's start, or at the end of a module's path.
        named = (
            word for text in texts for word in re.findall(r"(?m)(?:^|[\"'/@:>])([a-z][\w-]{2,})(?=[\"'/<=>~ ]|$)", text)
        )
        self._dependencies = frozenset(named)
        self._own = {
            part.partition(".")[0].strip("_").lower()
            for path in files
            if role_of(path) == SOURCE
            for part in path.split("/")
        }

    def are_in(self, sentence: str) -> bool:
        sentence = sentence[:600]
        return bool(_OF_A_PLATFORM.search(sentence)) or any(map(self._is_foreign, _OF_A_NAME.finditer(sentence)))

    def _is_foreign(self, found: re.Match[str]) -> bool:
        name, is_first = found["name"], not found.string[: found.start()].strip("`'")
        is_marked = not name.islower() or found["whole"] != name or "_" in name or "-" in name
        is_a_product = not is_first and bool(re.fullmatch("[A-Z][a-z]+|[A-Z][A-Z\\d]{4,}", found["whole"]))
        return (
            (name.isupper() or name.lower() not in self._own)
            and name.lower() not in _ORDINARY
            and (is_a_product or (is_marked and name.lower() in self._dependencies))
        )
