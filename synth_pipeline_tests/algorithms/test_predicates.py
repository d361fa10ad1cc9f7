"""Who meets a predicate, against a scan of every row."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from synth_pipeline.algorithms.predicates import NOBODY, SEVERAL, sole_owners
from synth_pipeline_tests.metrics.plain import quick


@quick
@given(st.integers(0, 10**6), st.integers(1, 60))
def test_sole_owners(seed, rows):
    rng = np.random.default_rng(seed)
    codes, owners = rng.integers(6, size=(4, rows)), rng.integers(20, size=rows)
    bounds = np.sort(rng.integers(6, size=(30, 3, 2)))
    predicates, parts = np.dstack([rng.integers(4, size=(30, 3)), bounds]), owners % 3
    found = sole_owners(*(one.astype(np.int32) for one in (codes, owners, parts, predicates)))
    for conditions, by_part in zip(predicates, found, strict=True):
        met = np.all(
            [(low <= codes[c]) & (codes[c] <= high) for c, low, high in conditions], axis=0
        )
        who = [set(owners[met & (parts == part)]) for part in range(parts.max() + 1)]
        assert by_part.tolist() == [SEVERAL if len(w) > 1 else min(w, default=NOBODY) for w in who]
