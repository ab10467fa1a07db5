"""Run a module as a command, and print its peak resident memory in MB last."""

import re
import resource
import runpy
import sys
from pathlib import Path


def peak_mb() -> float:
    status = Path("/proc/self/status")
    # On Linux, getrusage would also count the process that started this one.
    if status.exists() and (found := re.search(r"VmHWM:\s*(\d+)", status.read_text())):
        return int(found[1]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


if __name__ == "__main__":
    del sys.argv[0]
    try:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    finally:
        print(peak_mb())
