"""What takes a call to Windows itself. No other system imports this."""

from __future__ import annotations

import ctypes
import msvcrt
import sys

assert sys.platform == "win32"

SUSPENDED = 0x4
"""A flag for `Popen`, so that a process starts no other before it is in its job."""


def is_console(descriptor: int) -> bool:
    handle = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
    return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))


class Job:
    """Windows kills a job's processes, and all that they started, when it is closed or its owner dies."""

    def __init__(self, pid: int) -> None:
        """Take in a suspended process, and let it run."""
        import win32api  # type: ignore[import-untyped]
        import win32con  # type: ignore[import-untyped]
        import win32job  # type: ignore[import-untyped]

        self._handle = win32job.CreateJobObject(None, "")
        limits = win32job.QueryInformationJobObject(self._handle, win32job.JobObjectExtendedLimitInformation)
        limits["BasicLimitInformation"]["LimitFlags"] |= win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        win32job.SetInformationJobObject(self._handle, win32job.JobObjectExtendedLimitInformation, limits)
        process = win32api.OpenProcess(win32con.PROCESS_ALL_ACCESS, False, pid)
        win32job.AssignProcessToJobObject(self._handle, process)
        ctypes.windll.ntdll.NtResumeProcess(ctypes.c_void_p(int(process)))

    def close(self) -> None:
        self._handle.Close()
