"""Sentences from a trained network."""

import math
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pack_padded_sequence

from generation.model import Model, enough_memory
from generation.network import Network
from generation.search import LanguageModel, joint_beam_search, joint_scores, top_extensions
from generation.settings import Decoding
from generation.vocabulary import END, UNKNOWN

SEARCHES_AT_ONCE = {"cpu": 128, "cuda": 2048}
SCORES_AT_ONCE = {"cpu": 2**21, "cuda": 2**26}  # of rare words, so that they stay in the cache


class LstmState(NamedTuple):
    hidden: Tensor  # layers x rows x size
    cell: Tensor
    cue: Tensor  # what the normal model adds to each input: its verb. Zero for the others.


class Lstm(LanguageModel[LstmState]):
    """One direction of a network. The normal model takes its verb as a prefix's first token."""

    end = END

    def __init__(self, network: Network, direction: str, banned: Sequence[int] = ()) -> None:
        self.banned = [UNKNOWN, *banned]
        self.network, self.lstm, self.device = network, network.lstms[direction], network.device

    def begin(self, prefixes: list[list[int]]) -> LstmState:
        ids = torch.tensor(list(zip_longest(*prefixes, fillvalue=END)), device=self.device)
        read, lengths = self.network.embedding(ids), torch.tensor(list(map(len, prefixes)))
        cue = torch.zeros_like(read[0])
        if not self.network.shape.constrained:
            cue, read, lengths = read[0], read[1:], lengths - 1
        hidden, cell = self.lstm(pack_padded_sequence(read + cue, lengths, enforce_sorted=False))[1]
        return LstmState(hidden, cell, cue)

    def advance(self, state: LstmState, rows: Tensor, tokens: Tensor) -> LstmState:
        cue = state.cue[rows]
        read = (self.network.embedding(tokens) + cue)[None]
        hidden, cell = self.lstm(read, (state.hidden[:, rows], state.cell[:, rows]))[1]
        return LstmState(hidden, cell, cue)

    def log_probs(self, state: LstmState) -> Tensor:
        return self.network.output.log_prob(self.network.norm(state.hidden[-1]))

    def best_next(
        self, state: LstmState, scores: Tensor, weights: Tensor, counts: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Exact, but opens a cluster of rare words only where its total could enter the beam."""
        output, hidden = self.network.output, self.network.norm(state.hidden[-1])
        count = int(counts.max())
        head = joint_scores(output.head(hidden).log_softmax(1), scores, weights)
        head[..., [at for at in self.banned if at < output.shortlist_size]] = -math.inf
        best, parents, tokens = top_extensions(head[..., : output.shortlist_size], count)
        hidden = hidden.view(*scores.shape, weights.shape[1], -1)
        for cluster, tail in enumerate(output.tail):
            first, after = output.cutoffs[cluster : cluster + 2]
            bounds, some = head[..., output.shortlist_size + cluster], min(count, after - first)
            floor = best.gather(1, counts[:, None] - 1) if best.shape[1] == count else -math.inf
            opened = (bounds > floor).nonzero()
            if not len(opened):
                continue
            rare = torch.full((*scores.shape, some), -math.inf, device=self.device)
            words = torch.zeros_like(rare, dtype=torch.long)
            size = max(1, SCORES_AT_ONCE[self.device.type] // (after - first))
            for part in opened.split(size):
                search, row = part.T
                within = tail(hidden[search, row]).log_softmax(-1)
                joint = (weights[search, None] @ within)[:, 0]
                joint[:, [at - first for at in self.banned if first <= at < after]] = -math.inf
                top, at = joint.topk(some)
                rare[search, row], words[search, row] = top + bounds[search, row, None], at + first
            rows = torch.arange(scores.shape[1], device=self.device).repeat_interleave(some)
            merged = torch.cat([best, rare.flatten(1)], 1)
            best, at = merged.topk(min(count, merged.shape[1]))
            parents = torch.cat([parents, rows.expand(len(best), -1)], 1).gather(1, at)
            tokens = torch.cat([tokens, words.flatten(1)], 1).gather(1, at)
        return best, parents, tokens


def write_sentences(
    model: Model, verbs: list[tuple[str, ...]], weights: list[tuple[float, ...]], settings: Decoding
) -> list[tuple[list[str], int]]:
    """For each tuple of verb tokens, a sentence that suits them all, and the first one's position.

    The normal model may leave its verb out, and gives the position -1.
    """
    size, written = SEARCHES_AT_ONCE[model.network.device.type], []
    with enough_memory():
        for start in range(0, len(verbs), size):
            ids = [model.vocabulary.encode(list(tokens)) for tokens in verbs[start : start + size]]
            written += _write(model, ids, weights[start : start + size], settings)
    return [(model.vocabulary.decode(ids), position) for ids, position in written]


def _write(
    model: Model, verbs: list[list[int]], weights: list[tuple[float, ...]], settings: Decoding
) -> list[tuple[list[int], int]]:
    network, banned = model.network, model.vocabulary.encode(list(settings.banned))

    def search(direction: str, prefixes: list[list[list[int]]], longest: int) -> list[list[int]]:
        lstm, beam = Lstm(network, direction, banned), settings.beam
        return joint_beam_search(lstm, prefixes, weights, beam, longest, settings.repeats)

    if not network.shape.constrained:
        cues = [[[verb, END] for verb in inputs] for inputs in verbs]
        return [(ids, -1) for ids in search("rightward", cues, 2 * settings.longest_side)]
    seeds = [[[verb] for verb in inputs] for inputs in verbs]
    lefts = [ids[::-1] for ids in search("leftward", seeds, settings.longest_side)]
    openings = [
        [[END, *left, verb] for verb in inputs] for left, inputs in zip(lefts, verbs, strict=True)
    ]
    rights = search("rightward", openings, settings.longest_side)
    return [
        (opening[0][1:] + right, len(left))
        for opening, left, right in zip(openings, lefts, rights, strict=True)
    ]
