"""The loss and its gradients, on a GPU if there is one, against float64 on the processor."""

from copy import deepcopy

import numpy as np
import pytest
import torch

from generation import network
from generation.dataset import PADDING, Dataset
from generation.model import best_device
from generation.network import Network, Shape
from generation.settings import Training
from generation.training import Trainer
from generation.vocabulary import END


def random_batch(words, sentences, longest):
    chance = np.random.default_rng(sentences)
    starts = np.cumsum([0, *chance.integers(1, longest, sentences)])
    data = Dataset(chance.choice(words, starts[-1]), starts, np.arange(starts[-1]))
    return next(data.batches(10**6, chance))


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
    batch = random_batch(words, 20, 12)
    net = Network(Shape(60, 8, 32, 2, constrained))
    reference = deepcopy(net).double()

    loss, tokens = net.to(best_device())(batch)
    expected = plain_loss(reference, batch)
    loss.backward()
    expected.sum().backward()

    assert (loss.item(), tokens) == (pytest.approx(expected.sum().item(), rel=1e-4), len(expected))
    assert_gradients_close(net, reference, 2e-3)  # a GPU's LSTM rounds to TF32


@pytest.mark.parametrize("constrained", [True, False])
def test_training_gets_those_gradients_as_shapes_and_weights_change(constrained):
    """On a GPU, each shape is recorded once and then replayed, in memory that all share."""
    embeddings = np.random.default_rng(0).standard_normal((60, 16), np.float32)
    settings = Training(60, hidden=32, epochs=1, batch_tokens=0, learning_rate=0.02, dropout=0)
    trainer = Trainer(Shape(60, 16, 32, 2, constrained), embeddings, settings, steps=6)
    reference = Network(trainer.network.shape).double()
    trainer.optimisers[0].register_step_pre_hook(
        lambda *_: assert_gradients_close(trainer.network, reference, 0.15)  # bfloat16
    )
    for size in [(20, 12), (70, 5), (21, 12), (3, 30), (70, 5), (20, 12)]:
        batch = random_batch(range(1, 60), *size)
        reference.load_state_dict(trainer.network.state_dict())
        reference.zero_grad()
        plain_loss(reference, batch).mean().backward()
        trainer.learn(batch)


def assert_gradients_close(net, reference, tolerance):
    for ours, plain in zip(net.parameters(), reference.parameters(), strict=True):
        assert (ours.grad is None) == (plain.grad is None)
        if plain.grad is not None:
            found, wanted = ours.grad.to_dense().cpu(), plain.grad.to_dense()
            assert (found - wanted).norm() < tolerance * wanted.norm()
