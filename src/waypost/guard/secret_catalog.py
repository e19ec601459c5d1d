"""Secrets in the formats that kingfisher's rules know.

Only its `Scanner` is used, which never opens a connection. Its `Validator` and `Revoker` would.
"""

from __future__ import annotations

import re
from functools import cache

from waypost.guard.secret_values import Secret, is_placeholder, may_hold_a_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from kingfisher_sdk import Scanner

# Passwords in URLs are judged in `secret_shapes`. The rest name an account, or are meant to be sent to browsers.
_LEFT_OUT = (
    r"credential-uri|mongodb-connection|-id$|-pub(?:lic)?-|posthog-project|new-relic-browser|devcycle-(?:client|mobile)"
)
_OFTEN_MADE_UP = ("jwt", "curl-", "kubernetes-secret", "hashicorp-tf-password")


def catalogued_secrets(path: str, content: bytes) -> Iterator[Secret]:
    from kingfisher_sdk import ScanInput

    # Some rules go by the file's name. Folders are left off, since the rules would pass over some of them.
    name = path.rpartition("/")[2].encode(errors="replace").decode()
    for found in _scanner().scan_input(ScanInput(path=name, data=content)):
        rule = re.sub(r"^.*?[./](?:secrets/)?|\.\d+$", "", found.rule_id)
        is_sample = is_placeholder(found.secret) and rule != "private-key"
        if found.visible and not re.search(_LEFT_OUT, rule) and not is_sample and may_hold_a_key(found.secret):
            place = found.location
            yield Secret(place["start_offset"], place["end_offset"], rule, not rule.startswith(_OFTEN_MADE_UP))


@cache
def _scanner() -> Scanner:
    """It takes seconds to compile the rules, so kingfisher keeps them in the user's cache folder."""
    from kingfisher_sdk import Scanner

    return Scanner()
