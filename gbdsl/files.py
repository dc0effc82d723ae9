"""Find the files that come with gbdsl, and write files without ever losing one."""

import os
import secrets
import stat
from collections.abc import Iterable
from pathlib import Path

from gbdsl.diagnostics import GameError, Span, error


def data_folder(name: str) -> Path:
    """`grammar` or `games`: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "_data" / name
    return installed if installed.is_dir() else package.parent / name


def write_file(path: Path | str, data: bytes | str, inputs: Iterable[Path | str] = ()) -> None:
    """Replace the file whole or not at all. It may not be one of `inputs`."""
    path = Path(path)
    content = data.encode("utf-8") if isinstance(data, str) else data
    try:
        if path.exists() and any(Path(each).exists() and path.samefile(each) for each in inputs):
            raise _cannot_write(path, "it is one of the files being read")
        if path.is_dir():
            raise _cannot_write(path, "it is a folder")
        if path.is_file() and _is_read_only(path):
            raise _cannot_write(path, "it is read-only", "Allow writing to it, or use a copy.")
        if path.exists() and not path.is_file():
            # A device or a pipe, such as /dev/stdout, is written to and never replaced.
            path.write_bytes(content)
        else:
            _replace(Path(os.path.realpath(path)), content)
    except (OSError, ValueError) as problem:
        reason = getattr(problem, "strerror", None) or str(problem)
        raise _cannot_write(path, reason.lower()) from None


def _is_read_only(path: Path) -> bool:
    """Renaming over a file asks only its folder's leave, and the superuser needs none at all."""
    return not path.stat().st_mode & 0o222 or not os.access(path, os.W_OK)


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".gbdsl-{secrets.token_hex(6)}.tmp")
    try:
        draft.write_bytes(content)
        if path.exists():
            draft.chmod(stat.S_IMODE(path.stat().st_mode))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _cannot_write(path: Path, reason: str, hint: str = "Pick another place.") -> GameError:
    message = f"I cannot write {path}: {reason}."
    return GameError(error("cannot-write", Span.of_file(str(path)), message, hint))
