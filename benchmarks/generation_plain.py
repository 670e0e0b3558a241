"""Plain training and decoding, and their comparison with the library's. Needs no Django."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar
from unittest.mock import patch

import numpy as np
import torch
from tabulate import tabulate
from torch import nn

from generation import decoding
from generation.coverage import JOINT
from generation.dataset import PADDING, Batch, Dataset
from generation.model import Model, best_device
from generation.network import Shape
from generation.search import LanguageModel
from generation.settings import Training
from generation.systems import Generator
from generation.training import Trainer, rate_at
from generation.vocabulary import END

T = TypeVar("T")
Row = list[object]

PLAIN_PAIRS = 128


class PlainNetwork(nn.Module):
    """The same two LSTMs, with a full softmax, dense gradients and float32."""

    def __init__(self, shape: Shape, embeddings: np.ndarray, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Embedding.from_pretrained(torch.tensor(embeddings), freeze=False)
        sizes = (shape.embedding, shape.hidden, shape.layers)
        self.lstms = nn.ModuleList(nn.LSTM(*sizes, batch_first=True) for _ in range(2))
        self.norm, self.dropout = nn.LayerNorm(shape.hidden), nn.Dropout(dropout)
        self.output = nn.Linear(shape.hidden, shape.vocabulary)

    def forward(self, batch: Batch) -> tuple[torch.Tensor, int]:
        forward = np.pad(batch.sentences, ((0, 0), (1, 0)), constant_values=END)
        states, targets = [], []
        for lstm, rows in zip(self.lstms, (forward, batch.leftward), strict=True):
            ids = torch.from_numpy(rows).to(best_device())
            real = ids[:, 1:] != PADDING
            states.append(lstm(self.dropout(self.embedding(ids[:, :-1].clamp(min=0))))[0][real])
            targets.append(ids[:, 1:][real])
        logits = self.output(self.dropout(self.norm(torch.cat(states))))
        return nn.functional.cross_entropy(logits, torch.cat(targets), reduction="sum"), len(logits)


class PlainTrainer:
    """At the same learning rates as `Trainer`."""

    def __init__(
        self, shape: Shape, embeddings: np.ndarray, settings: Training, steps: int
    ) -> None:
        torch.manual_seed(settings.seed)
        self.settings, self.steps, self.step = settings, steps, 0
        self.network = PlainNetwork(shape, embeddings, settings.dropout).to(best_device())
        self.optimiser = torch.optim.Adam(self.network.parameters(), betas=(0.9, 0.98))

    def learn(self, batch: Batch) -> None:
        self.step += 1
        loss, tokens = self.network(batch)
        (loss / tokens).backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 5)
        rate = rate_at(self.step, self.steps)
        self.optimiser.param_groups[0]["lr"] = self.settings.learning_rate * rate
        self.optimiser.step()
        self.optimiser.zero_grad()


class Trained(NamedTuple):
    network: nn.Module
    speed: float  # in tokens of the sentences a second, though the two directions predict more
    held_out_loss: float


def timed(work: Callable[[], T]) -> tuple[float, T]:
    wait = torch.cuda.synchronize if torch.cuda.is_available() else lambda: None
    wait()
    start = time.perf_counter()
    outcome = work()
    wait()
    return time.perf_counter() - start, outcome


def time_training(
    kind: type[Trainer | PlainTrainer],
    data: Dataset,
    held_out: Dataset,
    embeddings: np.ndarray,
    settings: Training,
) -> Trained:
    """The speed is that of the last epoch, with the making of its batches."""
    shape = Shape(*embeddings.shape, settings.hidden, settings.layers, constrained=True)
    steps = settings.epochs * data.batch_count(settings.batch_tokens)
    trainer = kind(shape, embeddings, settings, steps)
    for epoch in range(settings.epochs):
        batches = data.batches(settings.batch_tokens, np.random.default_rng(epoch))
        seconds, _ = timed(partial(list, map(trainer.learn, batches)))
    network = trainer.network.eval()
    with torch.no_grad():
        batches = held_out.batches(1000, np.random.default_rng(0))
        losses, tokens = zip(*map(network, batches), strict=True)
    return Trained(network, len(data.ids) / seconds, float(sum(losses)) / sum(tokens))


def compare_training(name: str, plain: Trained, ours: Trained) -> Row:
    check = f"held-out loss {plain.held_out_loss:.3f} plain, {ours.held_out_loss:.3f} here"
    return [f"Training, {name}, tokens/s", plain.speed, ours.speed, ours.speed / plain.speed, check]


def compare_decoding(
    name: str, model: Model, pairs: list[tuple[str, str]], repeats: int = 1
) -> Row:
    """Plain decoding scores the whole vocabulary, for each of the first pairs alone."""
    generator, some = Generator({"constrained": model}), pairs[:PLAIN_PAIRS]
    runs = [timed(lambda: generator.write(JOINT, pairs)) for _ in range(repeats)]
    with patch.object(decoding.Lstm, "best_next", LanguageModel.best_next):
        seconds, alone = timed(lambda: [generator.write(JOINT, [pair])[0] for pair in some])
    same = sum(a == b for a, b in zip(runs[0][1], alone, strict=False))
    plain, ours = len(some) / seconds, len(pairs) / statistics.median(run[0] for run in runs)
    check = f"{same} of {len(some)} sentences the same"
    return [f"Decoding, {name}, pairs/s", plain, ours, ours / plain, check]


def print_comparisons(rows: list[Row]) -> None:
    print(tabulate(rows, ["", "Plain", "metaeval", "Ratio", "Check"], "github", floatfmt=",.1f"))
