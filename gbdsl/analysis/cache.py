"""Files in the user's own cache folder. Losing one costs only the time to make it again."""

import os
import threading
import zlib
from contextlib import suppress
from pathlib import Path

import platformdirs

# For each kind of file.
MOST_BYTES = 200_000_000
MOST_FILES = 500


def cache_path(kind: str, digest: str) -> Path:
    folder = os.environ.get("GBDSL_CACHE") or platformdirs.user_cache_path("gbdsl", appauthor=False)
    return Path(folder) / kind / f"{digest[:32]}.z"


def read_cached(path: Path) -> bytes | None:
    """None if it is missing, damaged or another user's. The compressed stream has a checksum."""
    try:
        if hasattr(os, "getuid") and path.stat().st_uid != os.getuid():
            return None
        content = zlib.decompress(path.read_bytes())
    except (OSError, zlib.error):
        return None
    with suppress(OSError):
        path.touch()
    return content


def write_cached(path: Path, content: bytes | bytearray) -> None:
    """Makes room by dropping the files of its kind that were used longest ago."""
    draft = path.with_suffix(f".{os.getpid()}.{threading.get_ident()}.part")
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.write_bytes(zlib.compress(content, 1))
        draft.replace(path)

        room = MOST_BYTES
        entries = sorted(os.scandir(path.parent), key=lambda entry: -entry.stat().st_mtime)
        for number, entry in enumerate(entries):
            room -= entry.stat().st_size
            if room < 0 or number >= MOST_FILES:
                os.unlink(entry)
