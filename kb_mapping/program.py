"""A 0-1 integer program. Its small independent parts are enumerated, and the rest go to HiGHS."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

MOST_ENUMERATED = 11  # variables; a call of HiGHS costs about as much as 2,048 tries


class Row(NamedTuple):
    """sum(plus) - sum(minus) <= most. At a finite `penalty`, it may be exceeded by one."""

    plus: tuple[int, ...]
    minus: tuple[int, ...]
    most: int
    penalty: float


class Program:
    def __init__(self) -> None:
        self.costs: list[float] = []
        self.rows: list[Row] = []

    def variable(self, cost: float = 0) -> int:
        self.costs.append(cost)
        return len(self.costs) - 1

    def limit(
        self, plus: Iterable[int], minus: Iterable[int], most: int, penalty: float = math.inf
    ) -> None:
        self.rows.append(Row(tuple(plus), tuple(minus), most, penalty))

    def solve(self, deadline: float) -> tuple[set[int], bool]:
        """The variables that are 1, and whether that is the best. All zeros must be feasible."""
        chosen: set[int] = set()
        is_optimal = True
        for variables, rows in self._parts():
            costs = np.array([self.costs[variable] for variable in variables])
            column = {variable: place for place, variable in enumerate(variables)}
            entries = [
                (place, column[variable], sign)
                for place, row in enumerate(rows)
                for side, sign in ((row.plus, 1), (row.minus, -1))
                for variable in side
            ]
            if len(variables) <= MOST_ENUMERATED:
                values = _enumerate(costs, entries, rows)
            else:
                values, is_proven = _branch_and_cut(costs, entries, rows, deadline)
                is_optimal &= is_proven
            chosen.update(variables[place] for place in np.flatnonzero(values > 0.5))
        return chosen, is_optimal

    def _parts(self) -> Iterable[tuple[list[int], list[Row]]]:
        part_of = [[variable] for variable in range(len(self.costs))]
        for row in self.rows:
            parts = {id(part_of[v]): part_of[v] for v in row.plus + row.minus}.values()
            largest = max(parts, key=len, default=[])
            for variable in [v for part in parts if part is not largest for v in part]:
                largest.append(variable)
                part_of[variable] = largest
        rows = defaultdict(list)
        for row in self.rows:
            for variable in (row.plus + row.minus)[:1]:
                rows[part_of[variable][0]].append(row)
        return ((part_of[first], its_rows) for first, its_rows in rows.items())


@cache
def _assignments(size: int) -> np.ndarray:
    return (np.arange(2**size)[:, None] >> np.arange(size) & 1).astype(float)


def _enumerate(
    costs: np.ndarray, entries: list[tuple[int, int, int]], rows: list[Row]
) -> np.ndarray:
    matrix = np.zeros((len(costs), len(rows)))
    for row, column, sign in entries:
        matrix[column, row] += sign
    tries = _assignments(len(costs))
    exceeded = tries @ matrix > [row.most for row in rows]
    totals = tries @ costs + np.where(exceeded, [row.penalty for row in rows], 0).sum(axis=1)
    return tries[totals.argmin()]


def _branch_and_cut(
    costs: np.ndarray, entries: list[tuple[int, int, int]], rows: list[Row], deadline: float
) -> tuple[np.ndarray, bool]:
    from scipy.optimize import Bounds, LinearConstraint, milp  # most problems never need it
    from scipy.sparse import csc_array

    soft = [place for place, row in enumerate(rows) if row.penalty < math.inf]
    slack = [(place, column, -1) for column, place in enumerate(soft, len(costs))]
    row_numbers, columns, signs = np.array(entries + slack, dtype=np.int32).T
    objective = np.concatenate([costs, [rows[place].penalty for place in soft]])
    matrix = csc_array((signs, (row_numbers, columns)), shape=(len(rows), len(objective)))
    solution = milp(
        objective,
        integrality=np.ones_like(objective),
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(matrix, ub=[row.most for row in rows]),
        options={"time_limit": max(deadline - time.monotonic(), 0.001), "mip_rel_gap": 0},
    )
    values = np.zeros_like(costs) if solution.x is None else solution.x[: len(costs)]
    return values, bool(solution.success)
