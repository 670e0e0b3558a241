"""The joint beam search against a plain one and against trying every sequence."""

import itertools
import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from generation import network
from generation.decoding import Lstm
from generation.model import best_device
from generation.network import Network, Shape
from generation.search import LanguageModel, adjustment_factors, joint_beam_search

END, UNKNOWN = 0, 1
seeds = st.integers(0, 10**6)
factors = st.tuples(st.floats(0.05, 1), st.floats(0, 1))


class Oracle(LanguageModel):
    """Its whole history decides what comes next, as with a pretrained model."""

    end, banned, device = END, [UNKNOWN], torch.device("cpu")

    def __init__(self, size, seed):
        self.size, self.seed = size, seed

    def after(self, history):
        chance = torch.Generator().manual_seed(hash((self.seed, *history)) % 2**32)
        return (2 * torch.randn(self.size, generator=chance)).log_softmax(0)

    def begin(self, prefixes):
        return prefixes

    def advance(self, state, rows, tokens):
        return [
            [*state[row], token] for row, token in zip(rows.tolist(), tokens.tolist(), strict=True)
        ]

    def log_probs(self, state):
        return torch.stack([self.after(history) for history in state])


def one_at_a_time(after, prefixes, weights, beam, longest, banned=(UNKNOWN,), repeats=True):
    """Algorithm 2 as the paper writes it, for one pair."""
    alive, finished = [(0, [])], []
    for _ in range(longest):
        extensions = [
            (score + gain, [*written, token])
            for score, written in alive
            for joint in [
                sum(w * after(p + written) for w, p in zip(weights, prefixes, strict=True))
            ]
            for token, gain in enumerate(joint.tolist())
            for so_far in [[*prefixes[0][:-1], "seed", *written]]
            if token not in banned
            and (repeats or (so_far[-1], token) not in itertools.pairwise(so_far))
        ]
        best = sorted(extensions, reverse=True)[: beam - len(finished)]
        finished += [(s, written[:-1]) for s, written in best if written[-1] == END]
        alive = [(score, written) for score, written in best if written[-1] != END]
    return max(finished or alive)[1]


@given(seeds, st.lists(factors, min_size=1, max_size=4), st.integers(1, 6), st.booleans())
def test_many_pairs_at_once_give_what_each_gives_alone(seed, weights, beam, repeats):
    model = Oracle(7, seed)
    prefixes = [
        [[*[2, 5, 6, 2][: n + 1], seed_word] for seed_word in (3, 4)] for n in range(len(weights))
    ]
    expected = [
        one_at_a_time(model.after, *each, beam, 5, repeats=repeats)
        for each in zip(prefixes, weights, strict=True)
    ]
    assert joint_beam_search(model, prefixes, weights, beam, 5, repeats) == expected


@given(seeds, factors)
def test_a_beam_wide_enough_finds_the_best_of_all_sequences(seed, weights):
    model, prefixes = Oracle(5, seed), [[2], [3]]

    def merit(words):
        steps = enumerate([*words, END])
        score = sum(
            weight * model.after([*prefix, *words[:at]])[token].item()
            for at, token in steps
            for weight, prefix in zip(weights, prefixes, strict=True)
        )
        return score

    every = [list(words) for n in range(4) for words in itertools.product([2, 3, 4], repeat=n)]
    assert joint_beam_search(model, [prefixes], [weights], 200, 4) == [max(every, key=merit)]


@pytest.mark.parametrize("seed", range(12))
def test_the_lstms_shortcut_past_rare_words_changes_nothing(seed, monkeypatch):
    monkeypatch.setattr(network, "CLUSTER_BOUNDS", (4, 12, 30))
    torch.manual_seed(seed)
    net = Network(Shape(60, 8, 32, 2, constrained=True)).eval().requires_grad_(False)
    for parameter in net.output.parameters():
        parameter *= 4  # so that rare words do win at times

    def after(history):
        states = net.lstms["rightward"](net.embedding(torch.tensor(history)))[0]
        return net.output.log_prob(net.norm(states[-1:]))[0]

    banned = [UNKNOWN, 3, 7, 40]
    prefixes = [[[END, *range(5, 5 + n), verb] for verb in (20, 45)] for n in range(4)]
    weights = [(0.7, 0.5), (1, 0), (0, 1), (0.2, 0.9)]
    expected = [
        one_at_a_time(after, *each, 5, 6, banned, seed % 2)
        for each in zip(prefixes, weights, strict=True)
    ]
    lstm = Lstm(net.to(best_device()), "rightward", banned)  # a GPU is held to the processor's
    assert joint_beam_search(lstm, prefixes, weights, 5, 6, seed % 2) == expected


def test_the_factors_follow_equations_3_and_4():
    def sigmoid(x):
        return 1 / (1 + math.exp(-x))

    assert adjustment_factors(10, 30) == pytest.approx((sigmoid(1 - 10 / 40), sigmoid(1 - 30 / 40)))
