"""A run's four trainings and its generation; then training and decoding beside plain versions.

Needs only torch, numpy, scipy, safetensors and tabulate. generation_carry.py packs its input.
"""

import argparse
import bz2
import json
import resource
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

sys.path.insert(0, str(Path(__file__).parent.parent))

from generation_plain import (
    PlainTrainer,
    Row,
    compare_decoding,
    compare_training,
    print_comparisons,
    time_training,
    timed,
)

from generation.corpora import corpus_for, initial_embeddings
from generation.coverage import JOINT, SYSTEMS, TRAININGS
from generation.dataset import Dataset
from generation.model import Model
from generation.network import Network
from generation.pairs import Metaphor
from generation.settings import Decoding, Training
from generation.systems import Generator
from generation.training import Trainer, train
from generation.vectors import Vectors
from generation.vocabulary import Vocabulary

Corpus = tuple[Dataset, Vocabulary, np.ndarray]  # with the first embeddings


class PackedRun:
    def __init__(self, folder: Path) -> None:
        about = json.loads((folder / "run.json").read_text())
        self.trainings = {name: Training(**fields) for name, fields in about["trainings"].items()}
        self.decoding = Decoding(**about["decoding"])
        self.pairs = [(verb, fit) for verb, fit in about["pairs"]]
        self.lines = bz2.decompress((folder / "tagged.txt.bz2").read_bytes()).decode().splitlines()
        self.found = json.loads(bz2.decompress((folder / "metaphors.json.bz2").read_bytes()))
        vectors = Vectors.load(folder / "vectors.npz")
        self.vectors = replace(vectors, inputs=vectors.inputs.astype(np.float32))

    def corpus(self, name: str) -> Corpus:
        sentences, size = partial(map, str.split, self.lines), self.trainings[name].vocabulary
        data, vocabulary = corpus_for(name, sentences, size, map(Metaphor._make, self.found))
        return data, vocabulary, initial_embeddings(vocabulary, self.vectors)


def train_and_save(run: PackedRun, name: str, folder: Path) -> Corpus:
    folder.mkdir()
    settings, checkpoint = run.trainings[name], folder / "checkpoint.safetensors"
    preparing, corpus = timed(lambda: run.corpus(name))
    seconds, (model, curve) = timed(
        lambda: train(*corpus, settings, constrained=name != "normal", checkpoint=checkpoint)
    )
    model.save(folder)
    data, vocabulary, _ = corpus
    print(
        f"{name}: {len(data):,} sentences, {len(data.ids):,} tokens, {len(vocabulary):,} words; "
        f"{preparing:.1f} s to prepare, {seconds:.1f} s to train, "
        f"{settings.epochs * len(data.ids) / seconds:,.0f} tokens/s; "
        f"held-out loss {curve[-1]['held_out_loss']:.3f}"
    )
    return corpus


def run_chain(run: PackedRun, output: Path) -> tuple[Corpus, Model]:
    """One stage after another. Returns the POS-constrained corpus and model."""
    with tempfile.TemporaryDirectory() as scratch:
        corpora = {name: train_and_save(run, name, Path(scratch, name)) for name in TRAININGS}
        loading, models = timed(lambda: {n: Model.load(Path(scratch, n)) for n in TRAININGS})
    generator = Generator(models, run.decoding)
    seconds, written = timed(lambda: {s: generator.write(s, run.pairs) for s in SYSTEMS})
    print(f"{loading:.1f} s to load; {seconds:.1f} s for six systems on {len(run.pairs):,} pairs")
    rows = [
        {"verb": verb, "fit": fit, "sentences": {s: written[s][at] for s in SYSTEMS}}
        for at, (verb, fit) in enumerate(run.pairs)
    ]
    output.write_text(json.dumps(rows))
    return corpora["constrained"], models["constrained"]


def compare_trainings(corpus: Corpus, settings: Training, sentences: int) -> Row:
    """Over two epochs, as the first one records its CUDA graphs."""
    data, _, embeddings = corpus
    held_out, data = data.split(min(2000, len(data) // 10))
    data, _ = data.split(min(sentences, len(data)))
    plain, ours = (
        time_training(kind, data, held_out, embeddings, replace(settings, epochs=2))
        for kind in (PlainTrainer, Trainer)
    )
    return compare_training(f"{len(data.ids):,} tokens", plain, ours)


def compare_decodings(model: Model, pairs: list[tuple[str, str]]) -> Iterator[Row]:
    yield compare_decoding("trained", model, pairs, repeats=5)
    torch.manual_seed(0)
    untrained = Network(model.network.shape).to(model.network.device).eval()  # it seldom stops
    yield compare_decoding("random weights", Model(untrained, model.vocabulary), pairs, repeats=5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a packed run; sentences.json is written there")
    parser.add_argument("--sentences", type=int, default=60_000, help="to compare training on")
    options = parser.parse_args()
    on_gpu = torch.cuda.is_available()
    print(f"{torch.cuda.get_device_name() if on_gpu else 'No GPU'}, torch {torch.__version__}")
    run = PackedRun(options.folder)
    seconds, (corpus, model) = timed(lambda: run_chain(run, options.folder / "sentences.json"))
    host, card = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024, 0
    if on_gpu:
        card = torch.cuda.max_memory_reserved()
    print(f"In all {seconds:.0f} s. Peaks: host {host / 1e9:.1f} GB, GPU {card / 1e9:.1f} GB.")

    training = compare_trainings(corpus, run.trainings["constrained"], options.sentences)
    print_comparisons([training, *compare_decodings(model, run.pairs)])

    generator, some = Generator({"constrained": model}, run.decoding), run.pairs[:256]
    written = generator.write(JOINT, some)
    model.network.cpu()
    same = sum(a == b for a, b in zip(written, generator.write(JOINT, some), strict=True))
    print(f"On the processor, the trained model writes the same for {same} of {len(some)} pairs.")


if __name__ == "__main__":
    main()
