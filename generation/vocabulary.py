import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

END, UNKNOWN = 0, 1
SPECIAL = ["</s>", "<unk>"]


@dataclass(frozen=True)
class Vocabulary:
    tokens: list[str]  # after the two special ones, the commonest first
    counts: list[int]

    @classmethod
    def of(cls, sentences: Iterable[list[str]], size: int) -> "Vocabulary":
        common = Counter(chain.from_iterable(sentences)).most_common(size)
        return cls(SPECIAL + [token for token, _ in common], [0, 0] + [n for _, n in common])

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        return cls(**json.loads((folder / "vocabulary.json").read_text()))

    def save(self, folder: Path) -> None:
        saved = {"tokens": self.tokens, "counts": self.counts}
        (folder / "vocabulary.json").write_text(json.dumps(saved))

    @cached_property
    def index(self) -> dict[str, int]:
        return {token: at for at, token in enumerate(self.tokens)}

    def __len__(self) -> int:
        return len(self.tokens)

    def count(self, token: str) -> int:
        return self.counts[self.index.get(token, UNKNOWN)]

    def encode(self, tokens: list[str]) -> list[int]:
        index = self.index
        return [index.get(token, UNKNOWN) for token in tokens]

    def decode(self, ids: list[int]) -> list[str]:
        return [self.tokens[at] for at in ids]
