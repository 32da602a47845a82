"""A value for each seed, by row and column: what most chapters' tables and figures show."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from absa_lib.analysis.entries import title_of
from absa_lib.analysis.tables import estimate, model_columns, span


class Row(NamedTuple):
    title: str
    model: str
    variant: str = ""


def model_rows(entries: Iterable[str]) -> list[Row]:
    return [Row(title_of(entry), entry) for entry in entries]


@dataclass(frozen=True)
class Grid:
    rows: Sequence[Row]
    columns: Mapping[str, str]
    """Each one's title."""
    values: Mapping[tuple[Row, str], Sequence[float]]
    what: str
    """The values' name, for an axis."""
    printed: Mapping[tuple[Row, str], float] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        rows: Sequence[Row],
        columns: Mapping[str, str],
        what: str,
        values: Callable[[Row, str], Iterable[float]],
    ) -> "Grid":
        found = {(row, column): list(values(row, column)) for row in rows for column in columns}
        return cls(rows, columns, found, what)

    def mean(self, row: Row, column: str) -> float:
        return float(np.mean(self.values[row, column] or np.nan))

    def only(self, models: Iterable[str] = (), columns: Iterable[str] = ()) -> "Grid":
        """With the rows of some models alone, or with some columns alone."""
        wanted, kept = set(models), list(columns) or self.columns
        rows = [row for row in self.rows if row.model in wanted or not wanted]
        return replace(self, rows=rows, columns={name: self.columns[name] for name in kept})

    def ranked(self, *columns: str) -> "Grid":
        """With the greatest mean of some columns first, and rows that lack one last."""

        def merit(row: Row) -> float:
            total = sum(self.mean(row, column) for column in columns or self.columns)
            return float(np.nan_to_num(total, nan=-np.inf))

        return replace(self, rows=sorted(self.rows, key=merit, reverse=True))

    def table(self, heading: str = "", digits: int = 1) -> pd.DataFrame:
        """Means with their 95% intervals. Without a heading, the rows are models."""
        lines = [
            [
                *([row.title] if heading else model_columns(row.model)),
                span([len(self.values[row, column]) for column in self.columns]),
                *(estimate(self.values[row, column], digits) for column in self.columns),
            ]
            for row in self.rows
            if self.columns
        ]
        names = [heading] if heading else ["Model", "Fidelity"]
        return pd.DataFrame(lines, columns=[*names, "Seeds", *self.columns.values()])
