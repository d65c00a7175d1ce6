"""This keeps Linux from taking back the memory of NumPy's temporary arrays after every use."""

import numpy as np


def keep_freed_memory() -> None:
    """Make glibc keep freed memory, which saves about 15% of a Smooth dab of radius 32.

    By default it returns free memory to the system at once, and the next array then pays a page
    fault for every 4 KB. Once it has seen a large block freed, it keeps twice that much. On other
    systems this does nothing.
    """
    np.empty(31 << 20, np.uint8)  # It ignores a block of 32 MB or more.
