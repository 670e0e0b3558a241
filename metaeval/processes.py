"""Child processes that never outlive their parent, however it ends."""

import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO


def start_child(*arguments: str, output: IO[bytes] | None = None) -> subprocess.Popen[bytes]:
    """Run a metaeval command in a fresh process. It must call `exit_with_parent`."""
    # A checkout is not installed, so the child is told where the package lies.
    paths = [str(Path(__file__).parent.parent), os.environ.get("PYTHONPATH")]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "metaeval", *arguments],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=output,
        start_new_session=True,  # Ctrl-C is for the parent to act on
    )


def exit_with_parent() -> None:
    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)  # returns when the parent's end of the pipe closes
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
