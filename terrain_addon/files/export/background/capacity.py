"""How many processes an export can use on this computer."""

import ctypes
import os
import sys
from pathlib import Path

# In cells of open ground, one or two seconds of work. Less does not pay for starting a Blender.
EFFORT_PER_PROCESS = 1_500_000
_BLENDER_BYTES, _BYTES_PER_EFFORT = 600 << 20, 160
_SHARE_OF_MEMORY = 0.5  # The rest is for the user's own programs.


def worker_count(efforts: list[int], blend_bytes: int) -> int:
    """Return how many processes should help the one that exports files of these `efforts`."""
    each = _BLENDER_BYTES + 2 * blend_bytes + _BYTES_PER_EFFORT * max(efforts, default=0)
    fitting = int(_memory() * _SHARE_OF_MEMORY // each)
    return max(min(_cores(), fitting, sum(efforts) // EFFORT_PER_PROCESS, len(efforts)) - 1, 0)


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _memory() -> int:
    """Return the computer's memory in bytes, or a container's limit if that is less."""
    if sys.platform == "win32":
        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX starts with its own size.
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        return int(status[1])
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    limit = Path("/sys/fs/cgroup/memory.max")
    text = limit.read_text().strip() if limit.exists() else ""
    return min(total, int(text)) if text.isdigit() else total
