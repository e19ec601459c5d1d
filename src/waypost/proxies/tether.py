"""A script that runs a server, and kills its process group when the server or Waypost ends.

The SDK hands a child only its three standard streams, so standard error is also the lifeline. Waypost alone holds
that pipe's other end, and the kernel closes it however Waypost dies.
"""

import os
import select
import signal
import subprocess
import sys
import time
from threading import Thread

assert sys.platform != "win32"

_TO_TIDY_UP = 1


def main(command: list[str]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)  # that is for the server, which may ignore it
    Thread(target=_end_with_waypost, daemon=True).start()
    try:
        if status := subprocess.call(command):
            print(f"(exit status {status})", file=sys.stderr, flush=True)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr, flush=True)
    finally:
        os.killpg(0, signal.SIGKILL)


def _end_with_waypost() -> None:
    select.select([sys.stderr], [], [])  # a pipe's writing end turns readable when nobody is left to read
    os.killpg(0, signal.SIGTERM)
    time.sleep(_TO_TIDY_UP)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(sys.argv[1:])
