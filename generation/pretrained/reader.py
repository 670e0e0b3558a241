"""A Hugging Face causal model that reads each shared prefix once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from inspect import signature
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache

from generation.errors import GenerationError

Tokens = tuple[int, ...]
ROOT = -1


class Reader:
    """Keeps all that it has read as a tree, packed into one row of the key-value cache.

    A token attends only to its ancestors. A long prompt is then stored once for all candidates,
    beams and inputs, and choosing among beams copies nothing.
    """

    def __init__(self, network: Any, tokenizer: Any) -> None:
        self.network, self.tokenizer, self.device = network.eval(), tokenizer, network.device
        self._cache = DynamicCache()
        # transformers renames this argument within version 5.
        is_renamed = "cache" in signature(network.forward).parameters
        self._cache_argument = "cache" if is_renamed else "past_key_values"
        self._slots: dict[tuple[int, int], int] = {}  # by the parent's slot and the token
        self._logits: list[Tensor] = []  # of what follows each slot
        self._require_tree_reading()

    def encode(self, text: str) -> Tokens:
        return tuple(self.tokenizer.encode(text, add_special_tokens=False))

    def start(self, text: str) -> Tokens:
        """As the beginning of a document."""
        first = self.tokenizer.bos_token_id
        return (() if first is None else (first,)) + self.encode(text)

    def word(self, word: str) -> Tokens:
        """As it comes after another. Tokenizers differ on a space at the start of a text."""
        return self.encode(f"a {word}")[len(self.encode("a")) :]

    def pieces(self) -> list[str]:
        """What each token adds to a text."""
        size, before = len(self.next_log_probs([self.start("a")])[0]), self.encode("a")
        known = range(min(size, len(self.tokenizer)))
        texts = self.tokenizer.batch_decode([[*before, token] for token in known])
        skipped = len(self.tokenizer.decode(list(before)))
        return [text[skipped:] for text in texts] + [""] * (size - len(known))

    def next_log_probs(self, texts: Sequence[Tokens]) -> Tensor:
        """Texts x vocabulary."""
        return self._log_probs([path[-1] for path in self._read(texts)])

    def log_likelihoods(self, cases: Sequence[tuple[Tokens, Tokens]]) -> list[float]:
        """Of each continuation after its context."""
        paths = self._read([context + more[:-1] for context, more in cases])
        return [
            float(self._log_probs(path[-len(more) :])[list(range(len(more))), list(more)].sum())
            for path, (_, more) in zip(paths, cases, strict=True)
        ]

    @contextmanager
    def forgetting(self) -> Iterator[None]:
        """What is read inside is dropped afterwards."""
        kept = len(self._logits)
        try:
            yield
        finally:
            if kept < len(self._logits):
                self._cache.crop(kept - len(self._logits))
            self._slots = {edge: slot for edge, slot in self._slots.items() if slot < kept}
            del self._logits[kept:]

    def _log_probs(self, slots: list[int]) -> Tensor:
        return torch.stack([self._logits[slot] for slot in slots]).log_softmax(1, torch.float32)

    @torch.inference_mode()
    def _read(self, texts: Sequence[Tokens]) -> list[list[int]]:
        """The slots of each text's tokens. One pass of the network reads all the new ones."""
        paths, tokens, ancestries = [], [], []
        for text in texts:
            path, slot = [], ROOT
            for token in text:
                is_new = (slot, token) not in self._slots
                slot = self._slots.setdefault((slot, token), len(self._slots))
                path.append(slot)
                if is_new:
                    tokens.append(token)
                    ancestries.append(torch.tensor(path))
            paths.append(path)
        if tokens:
            dtype = self.network.dtype
            mask = torch.full((len(tokens), len(self._slots)), torch.finfo(dtype).min, dtype=dtype)
            for row, ancestry in zip(mask, ancestries, strict=True):
                row[ancestry] = 0
            positions = [len(ancestry) - 1 for ancestry in ancestries]
            output = self.network(
                input_ids=torch.tensor([tokens], device=self.device),
                position_ids=torch.tensor([positions], device=self.device),
                attention_mask=mask[None, None].to(self.device),
                use_cache=True,
                **{self._cache_argument: self._cache},
            )
            self._logits += output.logits[0].unbind()
        return paths

    @torch.inference_mode()
    def _require_tree_reading(self) -> None:
        """A model that ignores masks, positions or the cache would write nonsense unnoticed."""
        text, kind = self.start("The old dog sat on the"), self.network.config.model_type
        refusal = GenerationError(
            f"A model of the type '{kind}' cannot be used: it must be a causal transformer that "
            "takes any attention mask and positions."
        )
        if kind == "gpt_neo":  # masks by place in the cache, which only a long text would show
            raise refusal
        try:
            plain = self.network(input_ids=torch.tensor([text], device=self.device)).logits[0]
            with self.forgetting():
                self._read([self.start("The price of oil rose in"), text[:-2]])
                packed = self._log_probs(self._read([text])[0]).exp()
        except (AttributeError, IndexError, RuntimeError, TypeError, ValueError) as error:
            if "memory" in str(error).lower():
                raise
            raise refusal from error
        if not (packed - plain.softmax(1, torch.float32)).abs().sum(1).max() < 0.3:  # rounding
            raise refusal
