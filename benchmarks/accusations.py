"""Candidates that leak nothing, however poor they are: fresh real rows, distorted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

DISTORTIONS = ("rebalanced", "clipped", "shuffled", "rounded", "collapsed")


@dataclass(frozen=True)
class Distorter:
    """Fresh rows, and the columns that give them their structure, which stay as they are."""

    source: pd.DataFrame  # only its least and greatest values are used
    fresh: pd.DataFrame
    random: np.random.Generator
    key: str | None
    time: str | None

    @property
    def _columns(self) -> list[str]:
        return [name for name in self.fresh if name not in (self.key, self.time)]

    @property
    def _numbers(self) -> list[str]:
        return list(self.fresh[self._columns].select_dtypes(["number", "datetime"]))

    def _some(self, names: list[str]) -> list[str]:
        return list(self.random.permutation(names)[: self.random.integers(len(names)) + 1])

    def rebalanced(self) -> pd.DataFrame:
        """Entities are drawn again, so that the groups of one or two columns are equally common."""
        table = self.fresh.assign(unit=self.fresh[self.key] if self.key else self.fresh.index)
        firsts, weights = table.drop_duplicates("unit"), 1.0
        for name in self._some(self._columns)[:2]:
            groups = firsts[name]
            if name in self._numbers and groups.nunique() > 5:
                groups = pd.cut(groups, 5)
            codes = pd.factorize(groups, use_na_sentinel=False)[0]
            weights /= np.bincount(codes)[codes]
        drawn = firsts[["unit"]].sample(
            frac=1, replace=True, weights=weights, random_state=self.random
        )
        made = drawn.assign(new=np.arange(len(drawn)) + 10**9).merge(table)
        return (made.assign(**{self.key: made["new"]}) if self.key else made)[list(self.fresh)]

    def clipped(self) -> pd.DataFrame:
        """Numbers and times are spread too widely, and then clipped to the source's range."""
        made, spread = self.fresh.copy(), self.random.choice([1.03, 1.3, 3])
        for name in self._numbers:
            values, middle = made[name], made[name].median()
            wider = middle + (values - middle) * spread
            wider = wider.round() if values.dtype.kind == "i" else wider
            made[name] = wider.clip(*self.source[name].agg(["min", "max"]))
        return made

    def shuffled(self) -> pd.DataFrame:
        """Some columns are shuffled, each on its own."""
        columns = self._some(self._columns)
        return self.fresh.assign(
            **{name: self.random.permutation(self.fresh[name].to_numpy()) for name in columns}
        )

    def rounded(self) -> pd.DataFrame:
        """Some numbers are rounded to a power of ten near their spread, and times to the hour."""
        made = self.fresh.copy()
        for name in self._some(self._numbers) if self._numbers else ():
            if made[name].dtype.kind == "M":
                made[name] = made[name].dt.floor("h")
            elif (spread := made[name].std()) > 0:
                made[name] = made[name].round(
                    int(self.random.integers(2) - np.floor(np.log10(spread)))
                )
        return made

    def collapsed(self) -> pd.DataFrame:
        """Rows repeat a few fresh ones, or some columns hold their commonest value only."""
        if self.random.random() < 0.5:
            columns = self._some(self._columns)
            return self.fresh.assign(**{name: self.fresh[name].mode().max() for name in columns})
        modes = self.random.integers(len(self.fresh), size=self.random.choice([5, 50, 200]))
        rows = self.fresh[self._columns].iloc[self.random.choice(modes, len(self.fresh))]
        return self.fresh.assign(**rows.reset_index(drop=True))
