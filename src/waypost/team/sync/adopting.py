"""Writing the team's versions into the tree."""

from __future__ import annotations

import os
import time

from waypost.base.drawer import Drawer
from waypost.base.errors import Refused
from waypost.base.files import remove
from waypost.code.sources import read_source
from waypost.memory.synced.editing import write_into_tree
from waypost.memory.synced.item import Item, digest_of
from waypost.memory.synced.overlay import parsed
from waypost.memory.synced.replica import Held, Replica
from waypost.team.sync.copies import Copy


def adopt(replica: Replica, item: Item, copy: Copy | None) -> None:
    """What it replaces is kept in the private trash, unless git has that."""
    project, old_file = replica.project, copy.path if copy and copy.content is not None else ""
    if item.content is not None and isinstance(fault := parsed(item), Refused):
        raise fault
    if copy and copy.content is not None:
        if digest_of(read_source(project.root, old_file, with_secrets=True).text) != copy.digest:
            raise Refused(f"{old_file} changed during the sync. Run it again.")
        if not copy.is_committed:
            Drawer(project, "trash").put(f"{time.time_ns()}-{os.path.basename(old_file)}", copy.content.encode())
    if item.content is not None:
        write_into_tree(project, item, old_file)
    elif old_file:
        remove(os.path.join(project.root, old_file))
    replica.settle(item.key, copy.meant if copy else "")
    replica.hold(item.key, Held(item.content))
