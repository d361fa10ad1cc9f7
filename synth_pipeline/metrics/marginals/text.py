"""Free text, judged by its length, its vocabulary and its repeats. No word of it is shown."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.algorithms.counting import count
from synth_pipeline.algorithms.words import Listed, hash_words, simplify
from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.metrics.base import Measurement, Output, Sampling, metric
from synth_pipeline.metrics.distributions.numbers import compare_numbers
from synth_pipeline.metrics.wording import percent
from synth_pipeline.noise import compare_shares, permutations
from synth_pipeline.noise.estimate import from_draws

_COMMON_WORDS = 300
_MOST_TEXTS = 50_000  # of each table, whose words or repeats are counted


def _text_columns(tables: Comparison) -> list[Column]:
    return [column for column in tables.columns.values() if column.facts.kind == "text"]


@shared
def _sampled(tables: Comparison, column: Column) -> tuple[np.ndarray, np.ndarray, Sampling]:
    """Positions of texts in the source, and in the candidate."""
    present = np.flatnonzero(column.codes != column.null).astype(np.int32)
    both = [present[tables.part(present, role)] for role in ("source", "synthetic")]
    source, synthetic = (own[tables.sample_entities(own, _MOST_TEXTS, "texts")] for own in both)
    used, total = len(source) + len(synthetic), sum(map(len, both))
    return source, synthetic, Sampling(f"texts of {column.name} read", used, total)


def _words(column: Column, rows: np.ndarray) -> Listed:
    return hash_words(simplify(column.level_table["level"].take(column.codes[rows])))


@metric(
    "marginals",
    label="KS distance of text lengths",
    tolerance=0.20,
    cause="the text is cut short, padded, or written from a template",
)
def text_length(tables: Comparison) -> Output:
    """Per text column, the KS distance of its length in characters."""
    for column in _text_columns(tables):
        of_code = pc.utf8_length(column.level_table["level"].cast(pa.large_string())).to_numpy()
        lengths = Column.of(f"{column.name}: length", np.append(of_code, np.nan)[column.codes])
        distances = permutations(tables).ks(lengths)
        yield from compare_numbers(tables, distances, lengths, (column.name,), unit="characters")


@metric(
    "marginals",
    label="distance between vocabularies",
    tolerance=0.25,
    cause="the text is a placeholder, or about something else",
)
def text_vocabulary(tables: Comparison) -> Output:
    """Per text column, the total variation distance of its words: the 300 commonest in the source,
    and all others as one."""
    for column in _text_columns(tables):
        source, synthetic, sampling = _sampled(tables, column)
        rows = np.r_[source, synthetic]
        words = _words(column, rows)
        real, times = np.unique(words.hashes[words.text < len(source)], return_counts=True)
        common = np.argsort(-times, kind="stable")[:_COMMON_WORDS]
        # A word that the source has only a few times is there by luck, and fresh text lacks it.
        common = real[common[times[common] >= 10]]
        codes = pc.index_in(words.hashes, pa.array(common)).fill_null(len(common)).to_numpy()
        distances = permutations(tables).tv(codes, len(common) + 1, rows[words.text])
        shares = [
            (own < len(common)).mean() if len(own) else 0.0
            for own in np.split(codes, [times.sum()])
        ]
        detail = (
            f"The source's {len(common)} commonest words are {percent(shares[1])} of the synthetic "
            f"text and {percent(shares[0])} of the real."
        )
        yield Measurement(*from_draws(distances), subject=(column.name,), detail=detail)
        yield sampling


@metric(
    "marginals",
    label="share of texts that repeat another",
    tolerance=0.15,
    cause="the generator writes a few texts over and over",
)
def text_repeats(tables: Comparison) -> Output:
    """Per text column, the share of texts that occur more than once, in equal numbers of them."""
    for column in _text_columns(tables):
        *sides, sampling = _sampled(tables, column)
        size, found = min(map(len, sides)), []
        for rows in reversed(sides):
            rows = rows[tables.sample_entities(rows, size, "equal texts")] if size else rows[:0]
            codes = column.codes[rows]
            found.append((count(codes, column.cells)[codes] > 1, tables.entities.of_row[rows]))
        estimate = compare_shares(*found[0], *found[1], mutual=True)
        yield Measurement(*estimate, subject=(column.name,))
        yield sampling
