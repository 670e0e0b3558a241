"""Seconds that the pretrained generator takes to load, and for a sentence."""

import argparse
import resource
import sys
import time
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).parent.parent))

from generation.pretrained.loading import default_model, load_reader
from generation.pretrained.writer import Writer

VERBS = "galloped rusted howled sprouts withers wrestle anchor leaking brewing frozen woven tiptoed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=default_model())
    parser.add_argument("--float32", action="store_true", help="as on a chip without bfloat16")
    options, pairs = parser.parse_args(), [(verb, "") for verb in VERBS.split()]
    start = time.perf_counter(), time.process_time()

    def report(step: str, count: int = 1) -> tuple[float, float]:
        now = time.perf_counter(), time.process_time()
        wall, cpu = ((after - before) / count for before, after in zip(start, now, strict=True))
        print(f"{step}: {wall:.2f} s, {cpu:.2f} CPU s")
        return now

    writer = Writer(load_reader(options.model, torch.float32 if options.float32 else None))
    for verb, _ in pairs:
        writer.openings.read_for(verb)
    start = report("Loading, and the openings of all five verb forms")
    written = list(writer.write(pairs))
    report("A sentence, with its fit word", len(written))
    network, peak = writer.reader.network, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"{options.model}, {network.dtype}, {network.device}, {torch.get_num_threads()} threads")
    print(f"Peak memory {peak * 1024 / 1e9:.1f} GB")


if __name__ == "__main__":
    main()
