"""Compiles each of the repository's test programs once for all workers and all builds, which then only link it."""

import fcntl
import hashlib
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = ROOT / "build-test-objects"


def cached_object(command, source):
    """The object file that `command` makes of `source`. The key is the preprocessed text, so no header is missed."""
    preprocessed = subprocess.run([*command, "-E", "-P", source], capture_output=True, check=True).stdout
    # Each build has its own copy of mpi.h.
    words = [str(word) for word in (*command, source) if not str(word).startswith("-I")]
    key = hashlib.sha256(repr(words).encode() + source.read_bytes() + preprocessed).hexdigest()
    path = CACHE / f"{source.stem}-{key[:16]}.o"

    CACHE.mkdir(exist_ok=True)
    with open(path.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            unfinished = path.with_suffix(".part")
            built = subprocess.run([*command, "-c", source, "-o", unfinished], capture_output=True, text=True)
            assert built.returncode == 0, built.stderr
            os.replace(unfinished, path)
    return path
