"""The speed of abduction, and the time and memory of `kb learn`, on Metaphor-ADP's English data."""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from tabulate import tabulate

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT))

from kb_mapping import syntax  # noqa: E402
from kb_mapping.abduction import abduce  # noqa: E402
from kb_mapping.knowledge import KnowledgeBase  # noqa: E402
from kb_mapping.logic import Literal  # noqa: E402


def records_in(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def abduction_rows(data: Path) -> list[list[object]]:
    files = (data / f"kb/en/en-{part}.txt" for part in ("sources", "targets", "examples"))
    knowledge = KnowledgeBase(syntax.read("\n".join(map(Path.read_text, files))).axioms)
    spans = [
        [
            Literal(name, tuple(terms.split(",")))
            for name, terms in re.findall(r"(\S+)\((\S+)\)", lf)
        ]
        for lf in (record["lf"] for record in records_in(data / "en-dev.jsonl"))
    ]
    whole = syntax.read((data / "observations/en-CM_Test.obs").read_text()).observations
    rows = []
    for name, problems in (("Span forms", spans), ("Whole sentences", [o.literals for o in whole])):
        times, optimal = [], 0
        for literals in problems:
            start = time.perf_counter()
            optimal += abduce(knowledge, literals).is_optimal
            times.append(1000 * (time.perf_counter() - start))
        ninetieth = statistics.quantiles(times, n=10)[-1]
        rows.append([name, len(times), statistics.median(times), ninetieth, max(times), optimal])
    return rows


def made_larger(records: list[dict], count: int) -> list[dict]:
    """Past the real ones, a third of the sources gain a word, so that new spans keep coming."""
    chance = random.Random(0)
    words = sorted({word for each in records for word in re.findall("[a-z]{4,}", each["text"])})
    larger = []
    for number, record in enumerate(islice(cycle(records), count)):
        made = record | {"id": str(number)}
        if number >= len(records) and chance.random() < 1 / 3:
            word, (start, end) = chance.choice(words) + " ", record["source_span"]
            shift = len(word) * (record["target_span"][0] > start)
            made["text"] = record["text"][:start] + word + record["text"][start:]
            made["source_span"] = [start, end + len(word)]
            made["target_span"] = [offset + shift for offset in record["target_span"]]
        larger.append(made)
    return larger


def learning_row(records: list[dict], folder: Path) -> list[object]:
    path = folder / "examples.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    command = [sys.executable, ROOT / "manage.py", "kb", "learn", str(len(records)), path]
    start = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | {"METAEVAL_HOME": str(folder)})
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    spans = {record["text"][slice(*record["source_span"])].lower() for record in records}
    seconds = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return [len(records), len(spans), *seconds, usage.ru_maxrss / 2**20]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="with en-train.jsonl, kb/ and observations/")
    parser.add_argument("--examples", type=int, nargs="*", default=[8000, 100_000])
    options = parser.parse_args()
    header = ["Abduction", "Problems", "Median, ms", "90th percentile", "Slowest", "Optimal"]
    print(tabulate(abduction_rows(options.data), header, "github", floatfmt=",.2f"), flush=True)
    records = records_in(options.data / "en-train.jsonl")
    with tempfile.TemporaryDirectory() as folder:
        rows = [learning_row(made_larger(records, n), Path(folder)) for n in options.examples]
    header = ["Examples", "Source spans", "Seconds", "CPU seconds", "Peak GB"]
    print(tabulate(rows, header, "github", floatfmt=",.1f"))


if __name__ == "__main__":
    main()
