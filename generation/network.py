"""The LSTM language models."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import inf

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from generation.dataset import PADDING, Batch
from generation.vocabulary import END

CLUSTER_BOUNDS = (2000, 10_000, 40_000)

Layer = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Shape:
    vocabulary: int
    embedding: int
    hidden: int
    layers: int
    # A constrained network grows a sentence backward from its verb, then forward. The other kind
    # is the paper's normal model, which is shown the verb and writes a sentence from its start.
    constrained: bool


class Network(nn.Module):
    """The two directions have an LSTM each, and share their embeddings and output layer."""

    def __init__(self, shape: Shape, dropout: float = 0) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Embedding(shape.vocabulary, shape.embedding, sparse=True)
        self.lstms = nn.ModuleDict(
            {
                direction: nn.LSTM(shape.embedding, shape.hidden, shape.layers)
                for direction in ("rightward", "leftward")[: 1 + shape.constrained]
            }
        )
        self.norm = nn.LayerNorm(shape.hidden)  # without it, training idles at word frequencies
        bounds = [b for b in CLUSTER_BOUNDS if b < shape.vocabulary] or [shape.vocabulary // 2 + 1]
        self.output = nn.AdaptiveLogSoftmaxWithLoss(
            shape.hidden, shape.vocabulary, bounds, div_value=2, head_bias=True
        )
        self.dropout = nn.Dropout(dropout)

    @property
    def device(self) -> torch.device:
        return self.embedding.weight.device

    def forward(
        self, batch: Batch, stand_ins: Mapping[str, Layer] | None = None
    ) -> tuple[Tensor, int]:
        """The summed loss in nats, and the number of tokens that it is over.

        `stand_ins` run in place of the LSTMs, by direction.
        """
        sentences, leftward = batch.sentences.T, batch.leftward.T
        if self.shape.constrained:
            also_read, targets = leftward[:-1], np.concatenate([sentences, leftward[1:]])
        else:
            also_read, targets = leftward[:1], sentences
        ids = np.concatenate([np.full_like(sentences[:1], END), sentences[:-1], also_read])
        embedded = self.dropout(self.embedding(self._send(ids.clip(min=0))))
        first, second = embedded.split([len(sentences), len(also_read)])
        reads = [first, second] if self.shape.constrained else [first + second]
        states = [
            stand_ins[direction](read) if stand_ins else self.lstms[direction](read)[0]
            for direction, read in zip(self.lstms, reads, strict=True)
        ]
        return self._loss(torch.cat(states).flatten(0, 1), targets.ravel())

    def _loss(self, states: Tensor, targets: np.ndarray) -> tuple[Tensor, int]:
        """As `self.output` would, but that stops a GPU to ask for the size of each cluster."""
        output, places = self.output, np.flatnonzero(targets != PADDING)
        clusters = np.digitize(targets[places], output.cutoffs).astype(np.int8)  # 0 is the head
        order, sizes = np.argsort(clusters, kind="stable"), np.bincount(clusters).tolist()
        places, clusters = places[order], clusters[order].astype(np.int64)
        within = targets[places] - np.take([0, *output.cutoffs], clusters)
        in_head = np.where(clusters, output.shortlist_size - 1 + clusters, within)
        rows, head_targets, tail_targets = self._send(np.stack([places, in_head, within]))

        hidden = self.dropout(self.norm(states.index_select(0, rows)))
        loss = _summed_loss(self._head, hidden, head_targets)
        parts = (hidden.split(sizes)[1:], tail_targets.split(sizes)[1:])
        for tail, part, words in zip(output.tail, *parts, strict=False):
            if len(words):
                loss = loss + _summed_loss(tail, part, words)
        return loss, len(places)

    def _head(self, hidden: Tensor) -> Tensor:
        """With impossible words added, as a GPU's fast products need a multiple of 8 columns."""
        head = self.output.head
        extra = -head.out_features % 8
        weight, bias = pad(head.weight, (0, 0, 0, extra)), pad(head.bias, (0, extra), value=-inf)
        return linear(hidden, weight, bias)

    def _send(self, ids: np.ndarray) -> Tensor:
        """From pinned memory, a copy need not wait for the GPU's earlier work."""
        tensor = torch.empty(ids.shape, dtype=torch.long, pin_memory=self.device.type == "cuda")
        tensor.numpy()[:] = ids
        return tensor.to(self.device, non_blocking=True)


def _summed_loss(layer: Layer, hidden: Tensor, targets: Tensor) -> Tensor:
    if hidden.is_cuda:  # cuBLAS searches for a kernel for each new number of rows
        hidden = pad(hidden, (0, 0, 0, -len(hidden) % 128))
    logits = layer(hidden)
    log_probs = logits.log_softmax(1, logits.dtype)  # autocast would copy them all to float32
    return -log_probs.gather(1, targets[:, None]).sum(dtype=torch.float32)
