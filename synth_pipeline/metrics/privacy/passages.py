"""Passages of real free text that come back."""

from dataclasses import replace

import numpy as np

from synth_pipeline.algorithms.hashing import hash_runs, sample_by_value
from synth_pipeline.algorithms.words import Listed, hash_words
from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Output, Sampling, metric, skipped
from synth_pipeline.metrics.privacy.exposure import Strictness, measure_exposure, real_tables
from synth_pipeline.metrics.privacy.matching import Search, joined, sampled_share
from synth_pipeline.metrics.privacy.texts import text_columns
from synth_pipeline.tables.kinds import is_free_text

# Short passages survive small edits. Long ones tell texts apart that are made of stock phrases.
_PASSAGE_WORDS = (5, 12)
_MOST_PASSAGES = 1_000_000
_TOLERANCE = 0.01  # as many again as real texts give each other
_PASSAGE = Strictness(chance_share=0.01, tolerance=_TOLERANCE)
_TAIL = 4.0  # further words in common, at least, that make a chance match e times rarer


def _holds_free_text(tables: Comparison, column: Column) -> bool:
    if column.name in tables.settings.public or column.facts.type != "text":
        return False
    if column.facts.kind == "text" or not column.identifying:
        return column.facts.kind == "text"
    holders = tables.holders(column.codes, column.cells)[:-1]
    levels = column.level_table["level"].take(np.flatnonzero(holders))
    return is_free_text(levels.cast("large_string"), holders[holders > 0])


def _passages(words: Listed, length: int, share: float) -> Listed:
    """Every run of so many words in a text, or this share of the distinct ones."""
    ends = np.flatnonzero(words.text[length - 1 :] == words.text[: 1 - length]) + length - 1
    order = np.arange(len(words.text), dtype=np.int32)
    hashes = hash_runs(words.hashes, order, ends.astype(np.int32), np.full(len(ends), length, "u1"))
    found = Listed(words.text[ends], hashes)
    return found.where(sample_by_value(hashes, share)) if share < 1 else found


@metric(
    "privacy",
    label="share of real texts with a passage that comes back",
    tolerance=_TOLERANCE,
    always_defined=True,
    needs=("interarrivals",),
    cause="the generator has memorised texts, or edits real ones instead of writing its own",
)
def replayed_passages(tables: Comparison) -> Output:
    """Per column of free text, the share of real texts that have more of their own passages in the
    candidate than 99% of them share with another real text."""
    names = [name for name, column in tables.columns.items() if _holds_free_text(tables, column)]
    if not names:
        return
    own, extra = text_columns(tables)
    words = {column: hash_words(column.texts) for column in (*own.values(), *extra)}
    for name in names:
        column, measured = own[name], False
        counts = np.bincount(words[column].text, minlength=len(column.levels))
        totals = {
            role: int(counts[column.codes[rows]].sum()) for role, rows in column.holdings.items()
        }
        share = sampled_share(totals | {"synthetic": totals["source"]}, _MOST_PASSAGES)
        for length in _PASSAGE_WORDS:
            ours = _passages(words[column], length, share)
            parts = [asked := column.spread(ours)]
            for other in words.keys() - {column}:
                if len((theirs := _passages(words[other], length, share).among(ours.hashes)).text):
                    parts.append(other.spread(theirs))
            searched = joined(parts)
            sizes = {role: len(one.hashes) for role, one in searched.items()}
            search = Search(
                asked, lambda _, at, __: np.ones(len(at)), sizes, searched, combine=np.add
            )
            for group in real_tables(tables):
                if roles := [role for role in group if len(asked[role].hashes)]:
                    exposure = replace(search.exposure(roles)[0], due=0.0, tail=_TAIL)
                    how = f"have passages of {length} words that only they and the candidate hold"
                    yield from measure_exposure(exposure, _PASSAGE, "texts", how, name)
                    measured = True
        if not measured and tables.columns[name].facts.kind == "text":
            yield skipped(f"no real text has {_PASSAGE_WORDS[0]} words", name)
        total = sum(totals.values())
        yield Sampling(f"passages of {name} looked up", round(share * total), total)
