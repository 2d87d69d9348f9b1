"""Counting cores. It stands apart from the worker pool, whose imports would slow `say`'s start."""

import os


def usable_cores() -> int:
    """Return the number of cores on which this process may run."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
