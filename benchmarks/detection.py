"""The detector with its default settings on LCC, VUA and MOH-X, and the speed of tagging."""

import argparse
import csv
import random
import sys
import time
from collections import Counter
from pathlib import Path

import torch
import transformers
from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).parent.parent))

from kb_mapping.detection.examples import Example, Settings, by_majority
from kb_mapping.detection.scoring import measure
from kb_mapping.detection.tagging import Tagger
from kb_mapping.detection.training import train
from kb_mapping.spelling import sentence_key
from metaeval.formats.annotations import read_annotations
from metaeval.formats.sources import Source
from metaeval.formats.verbs import holds_verbs, read_verbs

LANGUAGES = ("en", "es", "fa", "ru")
MOH_X = "verbs/MOH-X_formatted_svo_cleaned.csv"


def examples_in(data: Path, *names: str) -> list[Example]:
    examples = []
    for name in names:
        with (data / name).open("rb") as file:
            source = Source(file, name)
            for one in (read_verbs if holds_verbs(source) else read_annotations)(source, ""):
                is_metaphor = one.is_metaphor is not False
                examples.append(Example(one.lang, one.text, one.source_span, is_metaphor))
    return examples


def scores_of(tagger: Tagger, examples: list[Example]) -> list[float]:
    return tagger.score([(example.text, example.span) for example in examples])


def show(title: str, examples: list[Example], scores: list[float]) -> None:
    def cell(value: object) -> object:
        is_share = isinstance(value, dict)
        return "{value:.3f} ({low:.3f} to {high:.3f})".format(**value) if is_share else value

    rows = [{key: cell(value) for key, value in row.items()} for row in measure(examples, scores)]
    print(title, tabulate(rows, "keys", "github", floatfmt=".3f"), sep="\n", flush=True)


def trained(examples: list[Example], unseen: list[Example], keep: Path | None = None) -> Tagger:
    """No sentence of `unseen` is learned from."""
    keys = {sentence_key(example.text) for example in unseen}
    kept = [example for example in examples if sentence_key(example.text) not in keys]
    start, wall = time.process_time(), time.perf_counter()
    tagger, _, held_out = train(by_majority(kept, Counter()), Settings())
    print(
        f"Learned from {len(kept):,} of {len(examples):,} in {time.process_time() - start:.0f} "
        f"CPU s, {time.perf_counter() - wall:.0f} s. The gate is {tagger.gate:.2f}.",
        flush=True,
    )
    if keep:
        tagger.save(keep)
    if held_out:
        show("Held out of the training files", held_out, scores_of(tagger, held_out))
    return tagger


def lcc(data: Path, folder: Path | None) -> None:
    learned, test = (
        examples_in(data, *(f"detection/{lang}-{part}.jsonl.gz" for lang in LANGUAGES))
        for part in ("train", "dev")
    )
    tagger = trained(learned, test + examples_in(data, "mapping/en-dev.jsonl"), folder)
    show("LCC", test, scores_of(tagger, test))


def vua(data: Path, folder: Path | None) -> None:
    learned = examples_in(data, *(f"verbs/VUA_formatted_{p}.csv.gz" for p in ("train", "val")))
    test = examples_in(data, "verbs/VUA_formatted_test.csv.gz")
    show("VUA verbs", test, scores_of(trained(learned, test, folder), test))


def cross_validate(title: str, examples: list[Example], groups: list[object], folds: int) -> None:
    order = list(dict.fromkeys(groups))
    random.Random(0).shuffle(order)
    fold_of = {group: place % folds for place, group in enumerate(order)}
    tested, scores = [], []
    for fold in range(folds):
        test = [one for one, group in zip(examples, groups, strict=True) if fold_of[group] == fold]
        tested += test
        scores += scores_of(trained(examples, test), test)
    show(title, tested, scores)


def moh_x(data: Path, folder: Path | None) -> None:
    examples = examples_in(data, MOH_X)
    cross_validate("MOH-X, 10 random folds", examples, list(range(len(examples))), 10)


def moh_x_by_verb(data: Path, folder: Path | None) -> None:
    verbs = [row["verb"] for row in csv.DictReader((data / MOH_X).read_text().splitlines())]
    cross_validate("MOH-X, 5 folds split by verb", examples_in(data, MOH_X), verbs, 5)


def speed(data: Path, folder: Path) -> None:
    """The plain loop runs the same encoder, and leaves out the detector's small head."""
    names = (f"detection/{lang}-dev.jsonl.gz" for lang in LANGUAGES)
    sample = random.Random(0).sample(examples_in(data, *names), 200)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
    tagger, exact = Tagger.load(folder, "cpu"), Tagger.load(folder, "cpu", torch.float32)

    @torch.inference_mode()
    def loop(examples: list[Example]) -> None:
        for example in examples:
            model(**tokenizer(example.text, truncation=True, return_tensors="pt"))

    ways = {
        "Plain loop": loop,
        f"Given spans, {tagger.network.dtype}": lambda some: scores_of(tagger, some),
        f"Raw text, {tagger.network.dtype}": lambda some: tagger.find([e.text for e in some]),
        "Given spans, float32": lambda some: scores_of(exact, some),
    }
    rows = []
    for name, work in ways.items():
        work(sample[:5])
        start, wall = time.process_time(), time.perf_counter()
        work(sample)
        seconds = time.process_time() - start, time.perf_counter() - wall
        rows.append([name, *(len(sample) / each for each in seconds)])
    print(tabulate(rows, ["Way", "Sentences a CPU second", "A second"], "github", floatfmt=".1f"))


def main() -> None:
    parts = {part.__name__: part for part in (lcc, vua, moh_x, moh_x_by_verb, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path, help="with detection/, verbs/ and mapping/")
    parser.add_argument("--folder", type=Path, help="where lcc and vua save, and speed loads")
    options = parser.parse_args()
    if options.part == "speed" and not options.folder:
        parser.error("speed needs the --folder of a detector")
    parts[options.part](options.data, options.folder)


if __name__ == "__main__":
    main()
