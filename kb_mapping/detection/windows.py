"""Cutting a text's word pieces into the stretches that the encoder reads."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kb_mapping.detection.examples import Span

LONGEST_SPAN = 24  # pieces; a longer span is judged by its start


class Pieces(NamedTuple):
    """A tokenized text, never empty."""

    ids: list[int]
    starts: list[int]
    ends: list[int]

    def covering(self, span: Span) -> Span:
        """A span's pieces. The nearest serves if the tokenizer dropped all of its characters."""
        first = min(bisect_right(self.ends, span[0]), len(self.ids) - 1)
        return first, min(max(bisect_left(self.starts, span[1]), first + 1), first + LONGEST_SPAN)


class Window(NamedTuple):
    ids: list[int]
    spans: list[Span]  # places in `ids`
    numbers: list[int]  # of those spans, among the text's


def windows_of(
    pieces: Pieces, spans: Sequence[Span], core: int, margin: int, phase: int = 0
) -> Iterator[Window]:
    """Tiles the text with cores. A span is read in the core where it starts, with margins around.

    `phase` shifts the tiles. A text that fits one window is not cut.
    """
    is_whole = len(pieces.ids) <= core + 2 * margin
    covered, tiles = list(map(pieces.covering, spans)), defaultdict(list)
    for number, (first, _) in enumerate(covered):
        tiles[0 if is_whole else (first + phase) // core].append(number)
    for tile, numbers in tiles.items():
        start, end = 0, len(pieces.ids)
        if not is_whole:
            start = max(tile * core - phase - margin, 0)
            end = max((tile + 1) * core - phase + margin, *(covered[n][1] for n in numbers))
        inside = [(covered[n][0] - start, covered[n][1] - start) for n in numbers]
        yield Window(pieces.ids[start:end], inside, numbers)


def batches_of(windows: Sequence[Window], most_pieces: int) -> Iterator[list[int]]:
    """The windows' places, in groups of like length, so that little is padding."""
    batch: list[int] = []
    for place in sorted(range(len(windows)), key=lambda place: len(windows[place].ids)):
        if batch and (len(batch) + 1) * len(windows[place].ids) > most_pieces:
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch
