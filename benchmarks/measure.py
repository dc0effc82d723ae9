"""Time a whole process, its children included."""

import atexit
import compileall
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
FIRST_RELEASE = "40f2c92"


class Run(NamedTuple):
    cpu: float
    peak_mb: float
    stdout: str


def measure(command: Sequence[object], cwd: Path | str | None = None, ok: int | None = 0) -> Run:
    """`ok` is the exit status that the command should give, or None if any will do."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [str(word) for word in command], cwd=cwd, stdin=subprocess.DEVNULL, stdout=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        stdout = output.read().decode("utf-8", "replace")

    if ok is not None and process.returncode != ok:
        sys.exit(f"{command} gave exit status {process.returncode}\n{stdout[-2000:]}")
    unit = 1024 * 1024 if sys.platform == "darwin" else 1024
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit, stdout)


@cache
def released_gbdsl() -> tuple[str, ...]:
    """The command of the first release, taken from git's history, to measure today's against."""
    folder = Path(tempfile.mkdtemp(prefix="gbdsl-released-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    archive = folder / "release.zip"
    export = ["git", "archive", "-o", archive, FIRST_RELEASE, "gbdsl", "grammar", "games"]
    subprocess.run(export, cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder)

    # It must not pay for its bytecode in the timed run.
    compileall.compile_dir(folder / "gbdsl", quiet=1)
    launcher = folder / "launch.py"
    launcher.write_text("from gbdsl.cli import main\n\nmain()\n", encoding="utf-8")
    return (sys.executable, str(launcher))
