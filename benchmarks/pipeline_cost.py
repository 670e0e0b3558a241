"""Time and peak memory of `pipeline`, with all its processes. Other arguments go to the command."""

import argparse
import time
from contextlib import suppress

import psutil
from tools import METAEVAL


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=120, help="stop after this long")
    options, arguments = parser.parse_known_args()
    start, peak = time.monotonic(), 0
    command = psutil.Popen([*METAEVAL, "pipeline", *arguments])
    while command.poll() is None and time.monotonic() - start < options.minutes * 60:
        with suppress(psutil.NoSuchProcess):
            processes = [command, *command.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in processes))
        time.sleep(0.2)
    outcome = "Stopped" if command.poll() is None else f"Ended with status {command.returncode}"
    if command.poll() is None:
        command.terminate()
    print(f"{outcome} after {(time.monotonic() - start) / 60:.1f} min. Peak: {peak / 1e9:.2f} GB.")


if __name__ == "__main__":
    main()
