"""Time and memory of whole `analyze` commands, beside a plain pandas and SciPy script."""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from simulation import Design, Study
from tabulate import tabulate

HERE = Path(__file__).parent
ANALYZE = [sys.executable, HERE.parent / "manage.py", "analyze"]
PLAIN = [sys.executable, HERE / "plain_analysis.py"]
# Four criteria of each make 100,000 or 1,000,000 ratings.
SIMULATED = {
    "100,000 ratings, 10 systems": Design(50, 0.25, items=500, systems=10),
    "1,000,000 ratings, 10 systems": Design(500, 0.25, items=5000, systems=10),
    "1,000,000 ratings, 50 systems": Design(100, 0.25, items=1000, systems=50),
}


def measure(command: list, output: Path, repeats: int) -> list[float]:
    """Medians of seconds, CPU seconds and peak megabytes."""
    runs = []
    for _ in range(repeats):
        with output.open("wb") as file:
            start = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=file).pid, 0)
        assert status == 0
        seconds = time.perf_counter() - start
        runs.append((seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000))
    return [statistics.median(column) for column in zip(*runs, strict=True)]


def check_same_tests(ours: Path, plain: Path) -> None:
    criteria = json.loads(ours.read_text())["criteria"]
    for name, theirs in json.loads(plain.read_text()).items():
        for pair, other in zip(criteria[name]["pairs"], theirs["pairs"], strict=True):
            for key in ("p", "p_unadjusted", "p_paired_t", "p_wilcoxon"):
                assert abs(pair[key] - other[key]) < 1e-6, (name, pair, other)


def write_simulated(path: Path, design: Design) -> None:
    study = Study(np.random.default_rng(0), design)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["item", "system", "rater", "criterion", "score"])
        for criterion in ("readability", "creativity", "meta-v", "meta-s"):
            r = study.ratings(0.3)
            rows = zip(r.item, r.system, r.rater, r.score.astype(int), strict=True)
            writer.writerows(
                (f"item{i}", f"system{s}", f"W{w:013}", criterion, x) for i, s, w, x in rows
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path, help="a folder with ratings.csv, and any batch files")
    parser.add_argument("--repeats", type=int, default=5)
    options, rows = parser.parse_args(), []
    table, as_json = options.study / "ratings.csv", ["--format", "json"]
    with tempfile.TemporaryDirectory() as name:
        ours, plain, large = (Path(name) / part for part in ("ours", "plain", "large.csv"))

        def add(label: str, command: list, output: Path = ours, repeats: int = 1) -> None:
            rows.append((label, *measure(command, output, repeats)))

        add("`analyze`, JSON", [*ANALYZE, table, *as_json], ours, options.repeats)
        add("Plain script, same tests", [*PLAIN, table], plain, options.repeats)
        check_same_tests(ours, plain)
        add(
            "Plain script, no clustered test",
            [*PLAIN, table, "--no-clustered"],
            plain,
            options.repeats,
        )
        if batches := sorted(options.study.glob("Batch_*")):
            add(
                "`analyze` of the batch files",
                [*ANALYZE, *batches, *as_json],
                ours,
                options.repeats,
            )
        for form in ("html", "pdf", "latex", "xlsx", "archive"):
            add(f"`analyze`, {form}", [*ANALYZE, table, "--format", form])
        for label, design in SIMULATED.items():
            write_simulated(large, design)
            add(f"Simulated: {label}", [*ANALYZE, large, *as_json])
    print(tabulate(rows, ["", "Seconds", "CPU seconds", "MB"], "github", ["", ".2f", ".2f", ".0f"]))


if __name__ == "__main__":
    main()
