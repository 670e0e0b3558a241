"""The loss and its gradients, on a GPU if there is one, against float64 on the processor."""

from copy import deepcopy

import numpy as np
import pytest
import torch

from generation import network
from generation.dataset import PADDING, Dataset
from generation.model import best_device
from generation.network import Network, Shape
from generation.vocabulary import END


def plain_loss(net, batch):
    """A sentence at a time, through torch's own adaptive softmax."""

    def loss(direction, read, targets, cue=0):
        states = net.lstms[direction](net.embedding(torch.tensor(read)) + cue)[0]
        return -net.output(net.norm(states), torch.tensor(targets)).output

    losses = []
    for rows in zip(batch.sentences, batch.leftward, strict=True):
        whole, leftward = (row[row != PADDING].tolist() for row in rows)
        cue = 0 if net.shape.constrained else net.embedding(torch.tensor(leftward[0]))
        losses.append(loss("rightward", [END, *whole[:-1]], whole, cue))
        if net.shape.constrained:
            losses.append(loss("leftward", leftward[:-1], leftward[1:]))
    return torch.cat(losses)


@pytest.mark.parametrize("constrained", [True, False])
@pytest.mark.parametrize("words", [range(1, 60), [2, 3], [3, 4, 11, 30, 59], [29]])
def test_the_loss_and_its_gradients_are_the_adaptive_softmaxs(words, constrained, monkeypatch):
    monkeypatch.setattr(network, "CLUSTER_BOUNDS", (4, 12, 30))
    torch.manual_seed(0)
    chance = np.random.default_rng(0)
    starts = np.cumsum([0, *chance.integers(1, 12, 20)])
    data = Dataset(chance.choice(words, starts[-1]), starts, np.arange(starts[-1]))
    (batch,) = data.batches(1000, chance)
    net = Network(Shape(60, 8, 32, 2, constrained))
    reference = deepcopy(net).double()

    loss, tokens = net.to(best_device())(batch)
    expected = plain_loss(reference, batch)
    loss.backward()
    expected.sum().backward()

    assert (loss.item(), tokens) == (pytest.approx(expected.sum().item(), rel=1e-4), len(expected))
    for ours, plain in zip(net.parameters(), reference.parameters(), strict=True):
        assert (ours.grad is None) == (plain.grad is None)
        if plain.grad is not None:
            found, wanted = ours.grad.to_dense().cpu(), plain.grad.to_dense()
            assert (found - wanted).norm() < 2e-3 * wanted.norm()  # a GPU's LSTM rounds to TF32
