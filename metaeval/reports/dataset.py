"""Ratings as arrays, in an order that depends on neither the files' rows nor the raters' IDs."""

import hashlib
import json
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from metaeval.errors import InputError
from metaeval.formats.ratings import COUNTED, EXCLUDED, LEFT_OUT, REPLACEMENT, STANDINGS
from metaeval.reports.inputs import Evidence
from metaeval.stats.ratings import Codes, Floats, Ratings

STANDING_NAMES = [COUNTED, EXCLUDED, REPLACEMENT]
Hashes = NDArray[np.uint64]


@dataclass
class Dataset:
    """Names are sorted, and rows are sorted by criterion, item, system, rater and score."""

    items: list[str]
    systems: list[str]
    criteria: list[str]
    criterion: Codes
    standing: Codes  # a position in STANDING_NAMES
    ratings: Ratings

    def rows(self, without: str = EXCLUDED) -> NDArray[np.bool_]:
        """Those that count. Without REPLACEMENT: those that would, had nobody been excluded."""
        return self.standing != STANDING_NAMES.index(without)

    def by_criterion(self, without: str = EXCLUDED) -> dict[str, Ratings]:
        rows = self.rows(without)
        chosen = {name: rows & (self.criterion == at) for at, name in enumerate(self.criteria)}
        return {name: self.ratings.where(own) for name, own in chosen.items() if own.any()}

    def sha256(self) -> str:
        digest = hashlib.sha256(json.dumps([self.items, self.systems, self.criteria]).encode())
        r = self.ratings
        for codes in (self.criterion, r.item, r.system, r.rater, r.output, self.standing):
            digest.update(codes.astype("<i4").tobytes())
        digest.update(r.score.astype("<f8").tobytes())
        return digest.hexdigest()


def arrange(evidence: Evidence) -> tuple[Dataset, list[str]]:
    """The ratings that were given, and notes on those that were left out."""
    table = evidence.table
    standing, notes = _standings(evidence)
    score = np.asarray(table.scores)
    if missing := int(np.isnan(score).sum()):
        notes.append(f"Missing scores, which were left out: {missing:,}.")
    kept = ~np.isnan(score) & (standing >= 0)
    score, standing = score[kept], standing[kept]
    if not (standing != STANDING_NAMES.index(EXCLUDED)).any():
        raise InputError("There are no ratings that count.")
    given = {role: np.asarray(column)[kept] for role, column in table.columns.items()}
    (item, items), (system, systems), (criterion, criteria) = (
        _sorted_codes(given[role], table.names(role)) for role in ("item", "system", "criterion")
    )

    # Raters are numbered by a hash of their ratings, which makes the numbers pseudonyms.
    content = _hashes(criterion, score.view(np.uint64), standing)
    _, rater = np.unique(given["rater"], return_inverse=True)
    order = _sums(rater, _hashes(content, item, system)).argsort(kind="stable")
    rater = order.argsort()[rater]

    # Systems shared a text if their rows bear one label, and hold the very same answers.
    cells, cell = np.unique(item * len(systems) + system, return_inverse=True)
    label = np.where(
        given["output"] == table.codes["output"].get("", -1), -1 - cell, given["output"]
    )
    fingerprints = _hashes(_sums(cell, _hashes(content, rater, label)), cells // len(systems))
    _, first, alike = np.unique(fingerprints, return_index=True, return_inverse=True)
    output = first[alike][cell]

    rows = np.lexsort((standing, score, (criterion * len(cells) + cell) * len(order) + rater))
    ratings = Ratings(item[rows], system[rows], rater[rows], output[rows], score[rows])
    return Dataset(items, systems, criteria, criterion[rows], standing[rows], ratings), notes


def _standings(evidence: Evidence) -> tuple[Codes, list[str]]:
    """Each row's standing, or -1 where it never counts."""
    table = evidence.table
    notes: list[str] = []
    statuses, status = table.names("status"), np.asarray(table.columns["status"])
    for name, count in zip(statuses, np.bincount(status, minlength=len(statuses)), strict=True):
        if name in LEFT_OUT:
            notes.append(f"Ratings with the status '{name}', which were left out: {count:,}.")
    codes = [-1 if name in LEFT_OUT else STANDING_NAMES.index(STANDINGS[name]) for name in statuses]
    standing = np.array(codes, np.int8)[status]
    if unknown := [rater for rater in evidence.excluded if rater not in table.codes["rater"]]:
        raise InputError(f"There is no rater '{unknown[0]}' to exclude.")
    excluded = np.isin(table.columns["rater"], [table.codes["rater"][r] for r in evidence.excluded])
    standing[excluded & (standing >= 0)] = STANDING_NAMES.index(EXCLUDED)
    return standing, notes


def _sorted_codes(codes: Codes, names: list[str]) -> tuple[Codes, list[str]]:
    used = sorted(np.flatnonzero(np.bincount(codes)).tolist(), key=names.__getitem__)
    renumbered = np.zeros(len(names), np.int64)
    renumbered[used] = np.arange(len(used))
    return renumbered[codes], [names[code] for code in used]


def _hashes(*columns: Codes | Floats) -> Hashes:
    """A 64-bit hash of each row, by SplitMix64's mixing steps."""
    mixed = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        mixed += column.astype(np.uint64) + 0x9E3779B97F4A7C15
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            mixed ^= mixed >> shift
            mixed *= factor
    return mixed


def _sums(group: Codes, hashes: Hashes) -> Hashes:
    sums = np.zeros(int(group.max()) + 1, np.uint64)
    np.add.at(sums, group, hashes)
    return sums
