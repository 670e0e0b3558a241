"""The LSTM language models."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from generation.dataset import PADDING, Batch
from generation.vocabulary import END

CLUSTER_BOUNDS = (2000, 10_000, 40_000)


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

    def forward(self, batch: Batch) -> tuple[Tensor, int]:
        """The summed loss in nats, and the number of tokens that it is over."""
        rows = [batch.sentences.T, batch.leftward.T[1:]][: len(self.lstms)]
        places, targets, sizes = self._by_cluster(np.concatenate(rows).ravel())
        sentences, leftward, places, targets = (
            torch.as_tensor(ids, device=self.device)
            for ids in (batch.sentences.T, batch.leftward.T, places, targets)
        )
        read = self._embed(torch.cat([torch.full_like(sentences[:1], END), sentences[:-1]]))
        if self.shape.constrained:
            states = [
                self._states("rightward", read),
                self._states("leftward", self._embed(leftward[:-1])),
            ]
        else:
            states = [self._states("rightward", read + self._embed(leftward[0]))]
        hidden = self.dropout(self.norm(torch.cat(states).flatten(0, 1).index_select(0, places)))
        return self._loss(hidden, targets, sizes), len(places)

    def _by_cluster(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """The places and targets that are not padding, sorted by cluster; and each one's size."""
        places = np.flatnonzero(targets != PADDING)
        clusters = np.digitize(targets[places], self.output.cutoffs).astype(np.int8)
        places = places[np.argsort(clusters, kind="stable")]
        return places, targets[places], np.bincount(clusters).tolist()

    def _loss(self, hidden: Tensor, targets: Tensor, sizes: list[int]) -> Tensor:
        """What `self.output` computes, without stopping a GPU to ask each cluster's size."""
        output, (common, *rare) = self.output, targets.split(sizes)
        in_head, loss = [common], hidden.new_zeros((), dtype=torch.float32)
        for cluster, (part, words) in enumerate(zip(hidden.split(sizes)[1:], rare, strict=True)):
            if len(words):
                in_head.append(torch.full_like(words, output.shortlist_size + cluster))
                within = words - output.cutoffs[cluster]
                loss = loss + _summed_loss(output.tail[cluster](part), within)
        return loss + _summed_loss(output.head(hidden), torch.cat(in_head))

    def _embed(self, ids: Tensor) -> Tensor:
        return self.dropout(self.embedding(ids.clamp(min=0)))

    def _states(self, direction: str, embedded: Tensor) -> Tensor:
        with torch.autocast("cuda", enabled=False):  # cuDNN would take float16, and lose gradients
            return self.lstms[direction](embedded)[0]


def _summed_loss(logits: Tensor, targets: Tensor) -> Tensor:
    # In the type of the logits: autocast would first copy them all to float32.
    return -logits.log_softmax(1, logits.dtype).gather(1, targets[:, None]).float().sum()
