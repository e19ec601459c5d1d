"""Times as people read them."""

import re
import time
from functools import lru_cache

DAY = 86_400


def ago(moment: float) -> str:
    seconds = time.time() - moment
    for length, unit in ((DAY, "d"), (3600, "h"), (60, "min")):
        if seconds >= length:
            return f"{int(seconds // length)} {unit} ago"
    return "just now"


@lru_cache(maxsize=20_000)
def moment_of(date: str) -> float | None:
    """A date in UTC with its year first, or its month spelt out. None for others, as `01/02/2027` has two readings."""
    if found := re.match(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ](\d\d):(\d\d)(?::(\d\d))?)?", date):
        year, month, day, hour, minute, second = (int(each or 0) for each in found.groups())
        is_real = year > 1970 and 0 < month < 13 and 0 < day < 32
        return time.mktime((year, month, day, hour, minute, second, 0, 0, 0)) - time.timezone if is_real else None
    for form in ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"):
        try:
            return moment_of(time.strftime("%Y-%m-%d", time.strptime(date.replace(",", ""), form)))
        except ValueError:
            continue
    return None


def stamp(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))
