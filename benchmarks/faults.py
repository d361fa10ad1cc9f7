"""Faults to plant in fresh real data. Each has a size from 0 to 1."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Planter:
    """Fresh data to damage, the source to leak, and the columns that the faults go into."""

    source: pd.DataFrame
    fresh: pd.DataFrame
    random: np.random.Generator
    number: str
    category: str
    related: str  # a column that depends strongly on another
    amount: str | None = None  # a number that is never negative
    determined: str | None = None  # a column that others determine
    group: str | None = None  # a column with large categories
    key: str | None = None
    time: str | None = None

    def _some(self, table: pd.DataFrame, share: float) -> np.ndarray:
        """A mask of this share of the sessions or, without sessions, of the rows."""
        units = pd.factorize(table[self.key])[0] if self.key else np.arange(len(table))
        return self.random.permutation(units.max() + 1)[units] < round(share * (units.max() + 1))

    def _rows(self, share: float) -> np.ndarray:
        return self.random.permutation(len(self.fresh)) < round(share * len(self.fresh))

    def _with(self, column: str, values: pd.Series | np.ndarray) -> pd.DataFrame:
        return self.fresh.assign(**{column: values})

    def shift(self, size: float) -> pd.DataFrame:
        """A number is raised by this many standard deviations, and rounded."""
        values = self.fresh[self.number]
        return self._with(self.number, values + round(size * values.std()))

    def lost_tail(self, size: float) -> pd.DataFrame:
        """This top share of a number is capped."""
        values = self.fresh[self.number]
        return self._with(self.number, values.clip(upper=values.quantile(1 - size, "lower")))

    def nulls(self, size: float) -> pd.DataFrame:
        """This share of a category's rows is null."""
        return self._with(self.category, self.fresh[self.category].mask(self._rows(size)))

    def lost_class(self, size: float) -> pd.DataFrame:
        """The category whose share is nearest to this is replaced by the commonest."""
        shares = self.source[self.category].value_counts(normalize=True)
        lost = np.abs(np.log(shares.iloc[1:] / size)).idxmin()
        return self._with(self.category, self.fresh[self.category].replace(lost, shares.index[0]))

    def shuffled_pair(self, size: float) -> pd.DataFrame:
        """One column of a related pair is shuffled among this share of the rows."""
        values, rows = self.fresh[self.related].to_numpy(copy=True), self._rows(size)
        values[rows] = self.random.permutation(values[rows])
        return self._with(self.related, values)

    def mode_collapse(self, size: float) -> pd.DataFrame:
        """This share of the rows repeats one of five rows."""
        made, rows = self.fresh.copy(), np.flatnonzero(self._rows(size))
        modes = self.random.choice(self.random.integers(len(made), size=5), len(rows))
        for place, column in enumerate(made):
            if column not in (self.key, self.time):
                made.iloc[rows, place] = self.fresh[column].iloc[modes].to_numpy()
        return made

    def negative_amounts(self, size: float) -> pd.DataFrame:
        """This share of the rows has a small negative amount."""
        assert self.amount
        return self._with(self.amount, self.fresh[self.amount].mask(self._rows(size), -1))

    def broken_lookup(self, size: float) -> pd.DataFrame:
        """A column that others determine is shuffled among this share of the rows."""
        return replace(self, related=str(self.determined)).shuffled_pair(size)

    def repeated_batch(self, size: float) -> pd.DataFrame:
        """This share of the rows, or of the sessions under new keys, is a copy of others."""
        kept = self.fresh[~self._some(self.fresh, size)]
        again = kept[self._some(kept, size / (1 - size))]
        if self.key:
            again = again.assign(**{self.key: "again " + again[self.key]})
        return pd.concat([kept, again], ignore_index=True)

    def wrong_subgroup(self, size: float) -> pd.DataFrame:
        """In the category nearest to a tenth of the rows, a number's ranks are raised this much."""
        shares = self.source[self.group].value_counts(normalize=True)
        rows = self.fresh[self.group] == np.abs(np.log(shares / 0.1)).idxmin()
        values = self.fresh[self.number]
        own = values[rows].dropna()
        ranks = size + (1 - size) * (own.rank(method="first") - 0.5) / len(own)
        raised = pd.Series(np.quantile(own, ranks, method="lower"), own.index)
        return self._with(self.number, raised.reindex(values.index).fillna(values))

    def pile(self, size: float) -> pd.DataFrame:
        """This share of the rows has one value of a number: the one at its 99th percentile."""
        values = self.fresh[self.number]
        return self._with(
            self.number, values.mask(self._rows(size), values.quantile(0.99, "lower"))
        )

    def lost_region(self, size: float) -> pd.DataFrame:
        """This share of the rows is dropped: the commonest category's with the highest numbers."""
        commonest = self.fresh[self.group] == self.source[self.group].mode()[0]
        ranks = self.fresh[self.number].where(commonest).rank(ascending=False, method="max")
        return self.fresh[~(ranks <= size * len(self.fresh))]

    def reversed_sessions(self, size: float) -> pd.DataFrame:
        """In this share of the sessions, the rows are reversed among their times."""
        table = self.fresh.sort_values([self.key, self.time], kind="stable", ignore_index=True)
        steps = np.where(self._some(table, size), -1, 1) * np.arange(len(table))
        turned = table.iloc[np.lexsort((steps, pd.factorize(table[self.key])[0]))]
        return turned.assign(**{str(self.time): table[self.time].array})

    def _leak(self, leaked: pd.DataFrame, size: float) -> pd.DataFrame:
        copies = leaked[self._some(leaked, size)]
        if self.key and self.time:
            moved = copies[self.time] + pd.Timedelta(days=7)
            copies = copies.assign(**{self.key: "new " + copies[self.key], self.time: moved})
        return pd.concat([self.fresh[~self._some(self.fresh, size)], copies], ignore_index=True)

    def copies(self, size: float) -> pd.DataFrame:
        """This share of the rows, or of the sessions under new keys and a moved clock, is real."""
        return self._leak(self.source, size)

    def near_copies(self, size: float) -> pd.DataFrame:
        """The same, with noise of 3% of a standard deviation on every number of over 20 values."""
        noisy = {
            name: values + np.round(self.random.normal(0, 0.03 * values.std(), len(values)))
            for name, values in self.source.select_dtypes("number").items()
            if values.nunique() > 20
        }
        zeros = {name: values.where(self.source[name] != 0, 0) for name, values in noisy.items()}
        return self._leak(self.source.assign(**zeros), size)

    def _replayed(self, column: str, size: float, suffix: str = "") -> pd.DataFrame:
        real, made = (table[column].dropna().unique() for table in (self.source, self.fresh))
        count = round(size * min(len(real), len(made)))
        chosen = self.random.choice(real, count, replace=False)
        new = dict(zip(made[:count], (value + suffix for value in chosen), strict=True))
        return self._with(column, self.fresh[column].map(lambda value: new.get(value, value)))

    def values(self, size: float) -> pd.DataFrame:
        """This share of the e-mail addresses is real, each on a fresh person."""
        return self._replayed("email", size)

    def passages(self, size: float) -> pd.DataFrame:
        """This share of the notes is real, with a word added."""
        return self._replayed("note", size, " Thanks")

    def shuffled_order(self, size: float) -> pd.DataFrame:
        """In this share of the sessions, the rows are shuffled among their times."""
        table = self.fresh.sort_values([self.key, self.time], kind="stable", ignore_index=True)
        luck = np.where(self._some(table, size), self.random.random(len(table)), 0)
        mixed = table.iloc[np.lexsort((luck, pd.factorize(table[self.key])[0]))]
        return mixed.assign(**{str(self.time): table[self.time].array})

    def cut_sessions(self, size: float) -> pd.DataFrame:
        """Every session loses this share of its rows, from its end."""
        sessions = self.fresh.groupby(self.key)[self.time]
        kept = np.ceil((1 - size) * sessions.transform("size"))
        return self.fresh[sessions.rank(method="first") <= kept]


_SMALL = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)
_LARGE = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9, 1.0)
SIZES = {
    "shift": _LARGE,
    "lost_tail": _SMALL[2:-1],
    "nulls": _LARGE,
    "lost_class": _SMALL[2:-2],
    "shuffled_pair": _LARGE,
    "mode_collapse": _LARGE,
    "negative_amounts": _SMALL[2:-2],
    "broken_lookup": _SMALL[2:-1],
    "repeated_batch": (0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.5),
    "wrong_subgroup": _LARGE[3:-1],
    "pile": (0.02, 0.03, 0.05, 0.1, 0.15, 0.2),
    "lost_region": (0.02, 0.03, 0.05, 0.1, 0.15, 0.2),
    "copies": _SMALL,
    "near_copies": _SMALL,
    "values": _SMALL[:-2],
    "passages": _SMALL[2:-1],
    "shuffled_order": _LARGE,
    "reversed_sessions": _SMALL[3:],
    "cut_sessions": _LARGE[:-1],
}
NEED_SESSIONS = ("shuffled_order", "reversed_sessions", "cut_sessions")
NEED_PERSONAL = ("values", "passages")  # the columns that `with_personal` adds
# The column of `Planter` without which a fault cannot be planted.
NEEDS = dict.fromkeys(NEED_SESSIONS, "key") | {
    "negative_amounts": "amount",
    "broken_lookup": "determined",
    "wrong_subgroup": "group",
    "lost_region": "group",
}
LIKELY_FAMILY = dict.fromkeys(NEED_SESSIONS, "sessions") | dict.fromkeys(
    ("copies", "near_copies", *NEED_PERSONAL), "privacy"
)
