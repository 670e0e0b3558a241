"""Algorithm 2, the adjustable joint beam search, over any language model and many pairs at once."""

import math
from abc import ABC, abstractmethod
from typing import Generic, TypeVar

import torch
from torch import Tensor

State = TypeVar("State")

PADDING, SEED = -1, -2  # in a history; the seed is the last token of a prefix, which differs


class LanguageModel(ABC, Generic[State]):
    """What the search needs of a model. A state holds many sequences, as rows."""

    end: int  # the token that finishes a sequence
    banned: list[int]  # tokens that are never written
    device: torch.device

    @abstractmethod
    def begin(self, prefixes: list[list[int]]) -> State:
        """The state after reading each prefix."""

    @abstractmethod
    def advance(self, state: State, rows: Tensor, tokens: Tensor) -> State:
        """The chosen rows, which may repeat, after each has read one more token."""

    @abstractmethod
    def log_probs(self, state: State) -> Tensor:
        """Rows x vocabulary."""

    def best_next(
        self, state: State, scores: Tensor, weights: Tensor, counts: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The scores, hypotheses and tokens of each search's best extensions, best first.

        `scores` is searches x hypotheses and `weights` searches x inputs; the state's rows run
        over searches, hypotheses and inputs. A model may override this with a faster equal, in
        which a search's extensions past its own number in `counts` need not be the next best.
        """
        joint = joint_scores(self.log_probs(state), scores, weights)
        joint[..., self.banned] = -math.inf
        return top_extensions(joint, int(counts.max()))


def joint_scores(log_probs: Tensor, scores: Tensor, weights: Tensor) -> Tensor:
    by_input = log_probs.view(*scores.shape, weights.shape[1], -1)
    return (by_input * weights[:, None, :, None]).sum(2) + scores[..., None]


def top_extensions(joint: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
    best, at = joint.flatten(1).topk(min(count, joint[0].numel()))
    return best, at // joint.shape[2], at % joint.shape[2]


def adjustment_factors(verb_count: int, fit_count: int) -> tuple[float, float]:
    """Equations 3 and 4: alpha for the verb and beta for its fit word. The rarer weighs more."""
    verb_share = verb_count / (verb_count + fit_count)
    return 1 / (1 + math.exp(verb_share - 1)), 1 / (1 + math.exp(-verb_share))


@torch.inference_mode()
def joint_beam_search(
    model: LanguageModel,
    prefixes: list[list[list[int]]],
    weights: list[tuple[float, ...]],
    beam: int,
    longest: int,
    repeats: bool = True,
) -> list[list[int]]:
    """For each search, one continuation of all its prefixes, without the end token.

    A token scores the weighted sum of its log probabilities after each prefix. With one prefix and
    a weight of 1 this is ordinary beam search. Each finished hypothesis narrows the beam by one,
    and the best score wins, whatever its length. An unfinished one wins only if none has ended.
    Without `repeats`, no two adjacent tokens come twice, the shared part of the prefixes included.
    """
    device, inputs = model.device, len(prefixes[0])
    state = model.begin([prefix for search in prefixes for prefix in search])
    factors = torch.tensor(weights, dtype=torch.float32, device=device)
    searches = torch.arange(len(prefixes), device=device)  # those still going
    room = torch.full_like(searches, beam)
    scores = torch.zeros(len(prefixes), 1, device=device)
    written = torch.zeros(len(prefixes), 1, 0, dtype=torch.long, device=device)
    to_beat = torch.full((len(prefixes),), -math.inf, device=device)
    size = max(len(search[0]) for search in prefixes)
    padded = [[PADDING] * (size - len(p)) + p[:-1] + [SEED] for p, *_ in prefixes]
    contexts = torch.tensor(padded, device=device)
    finished: dict[int, tuple[float, list[int]]] = {}

    for length in range(1, longest + 1):
        width = scores.shape[1]
        if repeats:
            counts = torch.full_like(searches, beam)
            scores, parents, tokens = model.best_next(state, scores, factors, counts)
        else:
            history = torch.cat([contexts[searches, None].expand(-1, width, -1), written], dim=2)
            scores, parents, tokens = _best_unrepeated(model, state, scores, factors, beam, history)
        at = torch.arange(len(searches), device=device)[:, None]
        written = torch.cat([written[at, parents], tokens[..., None]], dim=2)
        kept = (torch.arange(scores.shape[1], device=device) < room[:, None]) & scores.isfinite()
        ended = kept & (tokens == model.end)
        end = ended.nonzero(as_tuple=True)  # once, as each use of a mask stops a GPU
        ends = (searches[end[0]], scores[end], written[end])
        for search, score, sequence in zip(*(part.tolist() for part in ends), strict=True):
            if search not in finished or score > finished[search][0]:
                finished[search] = score, sequence[:-1]
        to_beat = torch.maximum(to_beat, scores.masked_fill(~ended, -math.inf).amax(dim=1))
        scores = scores.masked_fill(~kept | ended, -math.inf)
        (going,) = torch.where(scores.amax(dim=1) > to_beat)  # scores only fall: others cannot win
        to_beat = to_beat[going]
        searches, room = searches[going], (room - ended.sum(dim=1))[going]
        scores, written, factors = scores[going], written[going], factors[going]
        if not len(searches) or length == longest:
            break
        rows = (at * width + parents)[going][..., None] * inputs + torch.arange(
            inputs, device=device
        )
        state = model.advance(state, rows.flatten(), tokens[going].repeat_interleave(inputs))

    unfinished = written[torch.arange(len(searches), device=device), scores.argmax(dim=1)]
    for search, sequence in zip(searches.tolist(), unfinished.tolist(), strict=True):
        finished.setdefault(search, (0, sequence))
    return [finished[search][1] for search in range(len(prefixes))]


def _best_unrepeated(
    model: LanguageModel, state: object, scores: Tensor, weights: Tensor, beam: int, history: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Asks for as many more extensions as could be repeats, so that leaving those out is exact."""
    was_followed = (history[..., :-1] == history[..., -1:]) & scores.isfinite()[..., None]
    followers = history[..., 1:].masked_fill(~was_followed, PADDING)
    counts = beam + was_followed.sum(dim=(1, 2))
    best, parents, tokens = model.best_next(state, scores, weights, counts)
    searches = torch.arange(len(best), device=best.device)[:, None]
    is_repeat = (followers[searches, parents] == tokens[..., None]).any(dim=2)
    best, at = best.masked_fill(is_repeat, -math.inf).topk(min(beam, best.shape[1]))
    return best, parents.gather(1, at), tokens.gather(1, at)
