from collections import defaultdict
from collections.abc import Iterable, Sequence


class Links:
    """Terms, linked where they stand together."""

    def __init__(self, groups: Iterable[Sequence[str]]) -> None:
        self._neighbours: dict[str, list[str]] = defaultdict(list)
        for group in groups:
            for term in group:
                self._neighbours[term] += group
        self._paths: dict[str, dict[str, tuple[str, ...]]] = {}

    def __contains__(self, term: str) -> bool:
        return term in self._neighbours

    def path(self, start: str, end: str) -> tuple[str, ...] | None:
        """A shortest one, with both its ends."""
        if start not in self._paths:
            paths = self._paths[start] = {start: (start,)}
            queue = [start]
            for term in queue:
                for neighbour in self._neighbours.get(term, ()):
                    if neighbour not in paths:
                        paths[neighbour] = (*paths[term], neighbour)
                        queue.append(neighbour)
        return self._paths[start].get(end)
