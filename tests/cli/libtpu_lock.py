"""libtpu takes a lock file, and fails if another process has it. So the tests that load it take turns."""

import contextlib
import fcntl
import tempfile
from pathlib import Path


@contextlib.contextmanager
def turn_at_libtpu():
    with open(Path(tempfile.gettempdir()) / "tputopo-tests-libtpu.lock", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
