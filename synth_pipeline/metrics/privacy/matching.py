"""Exposure by exact matches: of rows, runs of rows, values or passages, each given as a hash."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from synth_pipeline.algorithms.hashing import count_other_holders, sample_by_value
from synth_pipeline.metrics.privacy.exposure import Exposure, Matches
from synth_pipeline.settings import Role

# Related columns overstate how unusual a match is: two that always agree count one surprise twice.
_OVERSTATED = 2.0


@dataclass(frozen=True)
class Hashes:
    """One table's hashes, each with its entity. A record, such as a session, may have several."""

    hashes: np.ndarray
    owners: np.ndarray
    places: np.ndarray  # whatever the strength function needs in order to find each
    records: np.ndarray | None = None  # ascending; None if each hash is a record

    def take(self, chosen: np.ndarray | slice) -> "Hashes":
        records = None if self.records is None else self.records[chosen]
        return Hashes(self.hashes[chosen], self.owners[chosen], self.places[chosen], records)

    def sampled(self, share: float) -> "Hashes":
        """This share of the distinct hashes, with every record that has one. All tables keep the
        same hashes, so those that are looked up are still sought in the whole of each table."""
        return self if share >= 1 else self.take(sample_by_value(self.hashes, share))

    def once_each(self) -> "Hashes":
        """Each hash once for each entity, so that a person with many rows counts as one."""
        pairs = self.hashes + self.owners.astype(np.uint64)
        return self.take(np.sort(np.unique(pairs, return_index=True)[1]))

    def other_holders(self, searched: "Hashes") -> np.ndarray:
        """For each hash, how many other entities hold it there: 0, 1, or 2 for more."""
        return count_other_holders(searched.hashes, searched.owners, self.hashes, self.owners)


# The strength of matches at some places of a table. The flag says that they are matches between
# two real entities, whose values are therefore counted twice in the real data.
Strength = Callable[[Role, np.ndarray, bool], np.ndarray]


@dataclass(frozen=True)
class Search:
    """What is looked up, where, and how a match is scored."""

    asked: dict[Role, Hashes]
    strength: Strength
    sizes: dict[Role, int]  # of the tables, in rows or whatever else is matched
    searched: dict[Role, Hashes] | None = None  # if that is more than what is asked
    decoy: Callable[[], Hashes | None] = lambda: None
    combine: np.ufunc = np.maximum  # makes a record's strength of those of its hashes
    tail: float = _OVERSTATED

    def matches(self, role: Role, hits: np.ndarray, mutual: bool = False) -> Matches:
        """The records of one table, scored by those of its hashes that are `hits`."""
        asked, matched = self.asked[role], np.flatnonzero(hits)
        strength = np.zeros(len(hits), np.float32)
        if len(matched):
            strength[matched] = np.maximum(self.strength(role, asked.places[matched], mutual), 0.01)
        if asked.records is None or not len(hits):
            return Matches(strength, asked.owners)
        starts = np.flatnonzero(np.diff(asked.records, prepend=-1))
        return Matches(self.combine.reduceat(strength, starts), asked.owners[starts])

    def due(self, role: Role) -> float:
        """The strength of the rarest match that the candidate is expected to make by chance."""
        return math.log(max(self.sizes[role] * self.sizes["synthetic"], 1))

    def exposure(self, roles: list[Role]) -> tuple[Exposure, float]:
        """The exposure of these real tables, and the share of the first one's hashes that no other
        entity in it holds."""
        base, searched = roles[0], self.searched or self.asked
        others = {role: self.asked[role].other_holders(searched[base]) for role in roles}

        def exposed_by(table: Hashes | None) -> dict[Role, Matches]:
            return {
                role: self.matches(role, (own == 0) & (self.asked[role].other_holders(table) > 0))
                for role, own in others.items()
                if table is not None
            }

        found = Exposure(
            by_candidate=exposed_by(searched["synthetic"]),
            by_chance=self.matches(base, others[base] == 1, mutual=True),
            scale=max(self.sizes["synthetic"], 1) / max(self.sizes[base], 1),
            own_repeats=lambda: self._own_repeats(searched[base]),
            by_decoy=lambda: exposed_by(self.decoy()),
            due=self.due(base),
            tail=self.tail,
        )
        return found, np.count_nonzero(others[base] == 0) / max(len(others[base]), 1)

    def _own_repeats(self, real: Hashes) -> np.ndarray:
        """What two synthetic entities share and no real one has. Each counts twice, as a chance
        match does, however often it repeats."""
        made = self.asked["synthetic"]
        repeats = np.flatnonzero((made.other_holders(made) > 0) & (made.other_holders(real) == 0))
        hits = np.zeros(len(made.hashes), bool)
        hits[repeats[np.unique(made.hashes[repeats], return_index=True)[1]]] = True
        return np.repeat(self.matches("synthetic", hits).strength, 2)


def sampled_share(sizes: dict[Role, int], most: int) -> float:
    """The share of hashes that leaves the smaller of the source and the candidate `most`."""
    return min(most / max(min(sizes["source"], sizes["synthetic"]), 1), 1.0)


def joined(parts: list[dict[Role, Hashes]]) -> dict[Role, Hashes]:
    """For each table, all these hashes as one lot to search."""
    return {
        role: Hashes(
            np.concatenate([part[role].hashes for part in parts]),
            np.concatenate([part[role].owners for part in parts]),
            np.empty(0, np.int32),
        )
        for role in parts[0]
    }
