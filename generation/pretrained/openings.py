"""Left contexts, and the fit words that they suggest."""

from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor

from generation.pretrained import prompts, words
from generation.pretrained.reader import Reader, Tokens

FITS_TRIED = 10
OVERLAP_WEIGHT = 6.0


class Opening(NamedTuple):
    text: str
    tokens: Tokens  # with the prompt
    score: float = 0.0  # for a pair


class Openings:
    """What follows each opening is read once, and then serves every verb of the same form."""

    def __init__(self, reader: Reader, count: int, fit_weight: float) -> None:
        self.reader, self.count, self.fit_weight = reader, count, fit_weight
        self._by_form: dict[str, tuple[list[Opening], Tensor]] = {}

    def read_for(self, verb: str) -> tuple[list[Opening], Tensor]:
        """The openings that suit the verb's form, and the log probabilities of their next token."""
        form = words.form_of(verb)
        if form not in self._by_form:
            texts = prompts.openings(form)
            tokens = [self.reader.start(prompts.FIGURATIVE + text) for text in texts]
            openings = [Opening(*each) for each in zip(texts, tokens, strict=True)]
            self._by_form[form] = openings, self.reader.next_log_probs(tokens)
        return self._by_form[form]

    def choose(self, pairs: Sequence[tuple[str, str]]) -> list[list[Opening]]:
        """For each pair, the openings that both of its words follow best."""
        shortlists, cases = [], []
        for verb, fit in pairs:
            (openings, following), tokens = self.read_for(verb), self.reader.word(verb)
            of_fit = self.fit_weight * following[:, self.reader.word(fit or verb)[0]]
            # A first token says little of a verb that has several, so more are tried in full.
            best = (following[:, tokens[0]] + of_fit).topk(3 * self.count).indices.tolist()
            best = [at for at in best if not words.echoes(openings[at].text, verb)]
            shortlists.append([openings[at]._replace(score=float(of_fit[at])) for at in best])
            cases += [(openings[at].tokens, tokens) for at in best]
        of_verb = iter(self.reader.log_likelihoods(cases))
        scored = [[o._replace(score=o.score + next(of_verb)) for o in some] for some in shortlists]
        return [sorted(some, key=lambda opening: -opening.score)[: self.count] for some in scored]

    def find_fit(self, verb: str) -> str:
        """The related verb that most likes the same openings and the same words after it."""
        related, word = words.possible_fits(verb), self.reader.word
        fits = [fit for fit in related if len(word(fit)) == 1] or related  # the common ones
        if not fits:
            return ""
        openings, following = self.read_for(verb)
        best = following[:, word(verb)[0]].topk(self.count).indices
        of_fits = following[:, [word(fit)[0] for fit in fits]]
        # Without the second term `went` and `made` would win, as they follow anything.
        suits = of_fits[best].mean(0) - 0.5 * of_fits.logsumexp(0)
        suits, order = suits.topk(min(FITS_TRIED, len(fits)))
        fits, context = [fits[at] for at in order.tolist()], openings[int(best[0])].tokens
        after = self.reader.next_log_probs([context + word(each) for each in [verb, *fits]])
        overlap = ((after[0] + after[1:]) / 2).logsumexp(1)  # Bhattacharyya's coefficient
        return fits[int((suits + OVERLAP_WEIGHT * overlap).argmax())]
