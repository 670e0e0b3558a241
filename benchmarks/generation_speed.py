"""Pair extraction, training and decoding, each beside a plain version, on a finished run's text."""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from tabulate import tabulate
from torch import nn

sys.path.insert(0, str(Path(__file__).parent.parent))

from generation import decoding, training
from generation.corpora import initial_embeddings
from generation.coverage import JOINT
from generation.dataset import PADDING, Batch, Dataset, at_verbs
from generation.model import Model, best_device
from generation.pairs import find_metaphors
from generation.search import LanguageModel
from generation.settings import SIZES
from generation.systems import Generator
from generation.text import bare, is_verb
from generation.vectors import Vectors, unit_rows
from generation.vocabulary import END, Vocabulary
from generation.wordnet import load_verb_table

SETTINGS = replace(SIZES["paper"].training, epochs=1, batch_tokens=1100)  # about 64 sentences


def timed(work: Callable[[], object]) -> tuple[float, object]:
    start = time.perf_counter()
    outcome = work()
    return time.perf_counter() - start, outcome


def plain_pairs(sentences: list[list[str]], vectors: Vectors, memoise: bool) -> list[tuple]:
    """Algorithm 1 as written, a sentence at a time; or with each verb's candidates remembered."""
    table, index, found = load_verb_table(), vectors.index, []
    inputs, outputs = unit_rows(vectors.inputs), unit_rows(vectors.outputs)

    def candidates(verb: str) -> list[int]:
        forms = {verb}.union(*map(table.forms, table.candidate_lemmas(verb)))
        return sorted(index[form] for form in forms if form in index)

    remember = cache if memoise else lambda function: function
    candidates, own_forms, inflect = map(
        remember, (candidates, table.own_forms, table.inflect_like)
    )
    for row, tokens in enumerate(sentences):
        for at, verb in ((at, bare(token)) for at, token in enumerate(tokens) if is_verb(token)):
            context = [index[word] for word in set(map(bare, tokens)) - {verb} if word in index]
            if verb in index and context:
                ids, own = candidates(verb), own_forms(verb)
                fit = ids[(outputs[ids] @ vectors.inputs[context].mean(axis=0)).argmax()]
                if inputs[fit] @ inputs[index[verb]] <= 0.6 and vectors.words[fit] not in own:
                    found.append((row, at, verb, inflect(vectors.words[fit], verb)))
    return found


class PlainNetwork(nn.Module):
    """The same two LSTMs, with a full softmax, dense gradients and float32."""

    def __init__(self, embeddings: np.ndarray) -> None:
        super().__init__()
        self.embedding = nn.Embedding.from_pretrained(torch.tensor(embeddings), freeze=False)
        sizes = (embeddings.shape[1], SETTINGS.hidden, SETTINGS.layers)
        self.lstms = nn.ModuleList(nn.LSTM(*sizes, batch_first=True) for _ in range(2))
        self.norm, self.dropout = nn.LayerNorm(SETTINGS.hidden), nn.Dropout(SETTINGS.dropout)
        self.output = nn.Linear(SETTINGS.hidden, len(embeddings))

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


def plain_training(data: Dataset, embeddings: np.ndarray) -> PlainNetwork:
    """On the same batches, at the same learning rates."""
    torch.manual_seed(0)
    network = PlainNetwork(embeddings).to(best_device())
    optimiser = torch.optim.Adam(network.parameters(), betas=(0.9, 0.98))
    batches = list(data.batches(SETTINGS.batch_tokens, np.random.default_rng(0)))
    for step, batch in enumerate(batches, 1):
        loss, tokens = network(batch)
        (loss / tokens).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5)
        rate = training.rate_at(step, len(batches))
        optimiser.param_groups[0]["lr"] = SETTINGS.learning_rate * rate
        optimiser.step()
        optimiser.zero_grad()
    return network


def our_training(data: Dataset, vocabulary: Vocabulary, embeddings: np.ndarray) -> Model:
    shape = training.Shape(*embeddings.shape, SETTINGS.hidden, SETTINGS.layers, constrained=True)
    batches = list(data.batches(SETTINGS.batch_tokens, np.random.default_rng(0)))
    trainer = training.Trainer(shape, embeddings, SETTINGS, len(batches))
    for batch in batches:
        trainer.learn(batch)
    return Model(trainer.network.eval(), vocabulary)


@torch.no_grad()
def held_out_loss(network: nn.Module, data: Dataset) -> float:
    losses = [network.eval()(b) for b in data.batches(1000, np.random.default_rng(0))]
    return float(sum(loss for loss, _ in losses)) / sum(tokens for _, tokens in losses)


def compare_decoding(name: str, model: Model, pairs: list[tuple[str, str]]) -> list[object]:
    generator = Generator({"constrained": model})
    ours, written = timed(lambda: generator.write(JOINT, pairs))
    with patch.object(decoding.Lstm, "best_next", LanguageModel.best_next):
        plain, alone = timed(lambda: [generator.write(JOINT, [pair])[0] for pair in pairs])
    same = sum(a == b for a, b in zip(written, alone, strict=True))
    speeds = (len(pairs) / plain, len(pairs) / ours, plain / ours)
    return [f"Decoding, {name}, pairs/s", *speeds, f"{same} of {len(pairs)} sentences the same"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="the name of a finished run")
    parser.add_argument("--sentences", type=int, default=5000, help="to train on")
    options = parser.parse_args()
    from metaeval.commands.startup import start_django

    start_django()
    from metaeval.experiments.models import Run

    run = Run.objects.get(name=options.run)
    folders = {stage.role: stage.folder for stage in run.stages.all()}
    tagged = [line.split() for line in (folders["tagged"] / "tagged.txt").read_text().splitlines()]
    vectors, table = Vectors.load(folders["vectors"] / "vectors.npz"), load_verb_table()

    ours, found = timed(lambda: list(find_metaphors(tagged, vectors, table)))
    rows = []
    for name, memoise in (("as written", False), ("memoised", True)):
        plain, expected = timed(partial(plain_pairs, tagged, vectors, memoise))
        speeds = (len(tagged) / plain, len(tagged) / ours, plain / ours)
        check = f"{len(set(expected) ^ set(found))} of {len(found):,} metaphors differ"
        rows.append([f"Pairs, beside Algorithm 1 {name}, sentences/s", *speeds, check])

    # The sample alone has fewer than 120,000 words, so the rest come from the whole corpus.
    sampled = Vocabulary.of(tagged, SETTINGS.vocabulary)
    others = Counter((folders["tokens"] / "normal.txt").read_text().split()).most_common()
    rest = [w for w, _ in others if w not in sampled.index][: SETTINGS.vocabulary - len(sampled)]
    vocabulary = Vocabulary(sampled.tokens + rest, sampled.counts + [0] * len(rest))
    embeddings = initial_embeddings(vocabulary, vectors)
    held_out, data = Dataset.of(at_verbs(tagged[: options.sentences + 500]), vocabulary).split(500)
    plain, network = timed(lambda: plain_training(data, embeddings))
    ours, model = timed(lambda: our_training(data, vocabulary, embeddings))
    losses = [held_out_loss(each, held_out) for each in (network, model.network)]
    speeds = (len(data.ids) / plain, len(data.ids) / ours, plain / ours)
    check = "held-out loss {:.3f} plain, {:.3f} here".format(*losses)
    rows.append([f"Training, {len(vocabulary):,} words, tokens/s", *speeds, check])

    pairs = list(map(tuple, run.chosen_pairs[:128]))
    rows.append(compare_decoding(f"{len(vocabulary):,} words", model, pairs))
    rows.append(compare_decoding("the run's model", Model.load(folders["constrained"]), pairs))
    print(f"On the {best_device()}, {torch.get_num_threads()} threads, {len(data.ids):,} tokens")
    print(tabulate(rows, ["", "Plain", "metaeval", "Ratio", "Check"], "github", floatfmt=",.1f"))


if __name__ == "__main__":
    main()
