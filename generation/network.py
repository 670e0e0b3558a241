"""The LSTM language models."""

from dataclasses import dataclass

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
        sentences, leftward = (
            torch.from_numpy(rows).to(self.device).T for rows in (batch.sentences, batch.leftward)
        )
        read = self._embed(torch.cat([torch.full_like(sentences[:1], END), sentences[:-1]]))
        if self.shape.constrained:
            states = [
                self._states("rightward", read),
                self._states("leftward", self._embed(leftward[:-1])),
            ]
            targets = torch.cat([sentences, leftward[1:]])
        else:
            states, targets = (
                [self._states("rightward", read + self._embed(leftward[0]))],
                sentences,
            )
        real = targets != PADDING
        outcome = self.output(self.dropout(self.norm(torch.cat(states)[real])), targets[real])
        return -outcome.output.float().sum(), len(outcome.output)

    def _embed(self, ids: Tensor) -> Tensor:
        return self.dropout(self.embedding(ids.clamp(min=0)))

    def _states(self, direction: str, embedded: Tensor) -> Tensor:
        return self.lstms[direction](embedded)[0]
