"""A pretrained model as the joint beam search sees it."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from generation.pretrained.reader import Reader, Tokens
from generation.search import LanguageModel, joint_scores, top_extensions

FEWEST_WORDS = 2  # after the verb
PLAUSIBLE = 4.0  # nats below the likeliest token after the verb itself
SHORT_WORD = 3  # letters; longer words come only once
# These would leave the sentence without a main verb, or make a noun of it.
NEVER_FIRST = {"is", "are", "was", "were", "has", "have", "had", "can", "will", "by", "and", "of"}
NEVER_LAST = {"the", "a", "an", "his", "their", "its", "and", "or", "but", "of", "to", "that"}
NEVER = {"like", "as"}  # a simile is no metaphor


class Row(NamedTuple):
    prefix: Tokens
    written: Tokens


class Steered(LanguageModel[list[Row]]):
    """Writes plain words up to a full stop. A search's first input must be that of the verb."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self.device, self.pieces = reader, reader.device, reader.pieces()
        self.end = reader.encode("The end.")[-1]
        self.is_text = self._where(
            lambda piece: re.fullmatch(" ?[a-z]+|'s", piece) and piece.strip() not in NEVER
        )
        self.may_be_first = self.is_text & self._where(
            lambda piece: piece.startswith(" ") and piece.strip() not in NEVER_FIRST
        )
        self.banned = [at for at in (~self.is_text).nonzero()[:, 0].tolist() if at != self.end]
        self.word_tokens = {p[1:]: at for at, p in enumerate(self.pieces) if p.startswith(" ")}

    def begin(self, prefixes: list[list[int]]) -> list[Row]:
        return [Row(tuple(prefix), ()) for prefix in prefixes]

    def advance(self, state: list[Row], rows: Tensor, tokens: Tensor) -> list[Row]:
        chosen = zip((state[at] for at in rows.tolist()), tokens.tolist(), strict=True)
        return [Row(row.prefix, (*row.written, token)) for row, token in chosen]

    def log_probs(self, state: list[Row]) -> Tensor:
        return self.reader.next_log_probs([row.prefix + row.written for row in state])

    def best_next(
        self, state: list[Row], scores: Tensor, weights: Tensor, counts: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Reads only live hypotheses. Each step is normalised, so that scores only fall, as the
        search assumes, even where a weight is negative."""
        inputs = weights.shape[1]
        searches, beams = scores.isfinite().nonzero().T
        firsts = ((searches * scores.shape[1] + beams) * inputs).tolist()
        log_probs = self.log_probs([row for at in firsts for row in state[at : at + inputs]])
        steps = joint_scores(log_probs, scores.new_zeros(len(firsts), 1), weights[searches])[:, 0]
        allowed = torch.stack([self._allowed(state[at]) for at in firsts])
        of_verb = log_probs[::inputs].masked_fill(~allowed, -math.inf)
        allowed &= of_verb >= of_verb.amax(1, keepdim=True) - PLAUSIBLE
        joint = scores.new_full((*scores.shape, steps.shape[1]), -math.inf)
        joint[searches, beams] = steps.log_softmax(1).masked_fill(~allowed, -math.inf)
        return top_extensions(joint + scores[..., None], int(counts.max()))

    def spell(self, tokens: Tokens) -> str:
        return "".join(self.pieces[token] for token in tokens)

    def _allowed(self, row: Row) -> Tensor:
        opening, words = self.spell(row.prefix).rpartition("\n")[2], self.spell(row.written).split()
        allowed = (self.is_text if words else self.may_be_first).clone()
        allowed[self.end] = len(words) >= FEWEST_WORDS and words[-1] not in NEVER_LAST
        used = {word for word in opening.lower().split() + words if len(word) > SHORT_WORD}
        allowed[[self.word_tokens[word] for word in used & self.word_tokens.keys()]] = False
        return allowed

    def _where(self, test: Callable[[str], object]) -> Tensor:
        return torch.tensor([bool(test(piece)) for piece in self.pieces], device=self.device)
