"""The `waypost` program."""

import os
import sys


def main() -> int:
    if sys.platform == "win32":
        # Windows would run a `git.exe` in the working folder, which is someone's repository, before the one on PATH.
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
        for stream in filter(None, (sys.stdout, sys.stderr)):  # a pipe would get the local code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    arguments = sys.argv[1:]
    if arguments[:1] == ["-C"] and arguments[1:]:  # as in git, and for clients that start a server anywhere
        try:
            os.chdir(arguments[1])
        except OSError as error:
            print(f"waypost: {arguments[1]}: {error.strerror}. Give -C a project's folder.", file=sys.stderr)
            return 2
        arguments = arguments[2:]
    # A hook runs on every tool call, so it goes around the command line parser and all that it imports.
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from waypost.hooks.entry import run_hook

        run_hook(arguments[1:])

    from waypost.cli.main import run_command

    return run_command(arguments)


if __name__ == "__main__":
    sys.exit(main())
