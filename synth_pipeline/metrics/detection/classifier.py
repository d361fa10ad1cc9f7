"""Tell real from synthetic, out of fold."""

from dataclasses import dataclass

import numpy as np

from synth_pipeline.algorithms.hashing import add_column
from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Chart, Measurement, Output, Sampling
from synth_pipeline.metrics.boosting import balanced, fit, predict
from synth_pipeline.metrics.wording import listed
from synth_pipeline.parallel import thread_map
from synth_pipeline.tables.encode import encode_numbers

_FOLDS = 4
_MOST_EXAMPLES = 25_000  # of each class
_SHARED_TRAINING = 1.4  # folds share training data, so their errors do not fully average out
_RATES = np.linspace(0, 1, 41)


@dataclass(frozen=True)
class Input:
    """One input of the classifier, and the column that it comes from."""

    column: str
    values: np.ndarray
    categorical: bool = False


@dataclass(frozen=True)
class Detection:
    """How well the classifier did, and the share of its gain that each column brought."""

    auc: float
    accuracy: float
    noise: float
    spread: float
    roc: np.ndarray
    gains: dict[str, float]

    def measurement(self, value: float) -> Measurement:
        strong = [name for name, gain in self.gains.items() if gain >= 0.1]
        telling = (strong or list(self.gains))[:3]
        return Measurement(
            value,
            0.5,
            self.noise,
            detail=f"The classifier relies most on {listed(telling)}." if telling else "",
            blames=tuple(telling),
        )

    def outputs(self, what: str) -> Output:
        """The AUC with its 95% interval, the ROC curve and the telling columns."""
        found, top = self.measurement(self.auc), dict(list(self.gains.items())[:10])
        interval = np.clip(self.auc + np.array([-1.96, 1.96]) * self.spread, 0, 1).tolist()
        found.figures = {"interval": interval, "columns": top}
        yield found
        rates = _RATES.tolist()
        yield Chart(
            "lines",
            f"ROC curve for {what}",
            rates,
            {"chance": rates, "synthetic": self.roc.tolist()},
            x_label=f"real {what} taken for synthetic",
            y_label=f"synthetic {what} found",
        )
        if top:
            title, gains = f"What gives {what} away", {"synthetic": list(top.values())}
            yield Chart("bars", title, list(top), gains, x_label="share of the classifier's gain")


def equal_classes(
    tables: Comparison, positions: np.ndarray | None, what: str
) -> tuple[np.ndarray, Sampling]:
    """As many places in `positions` of the source as of the candidate, the source's first."""
    parts = [tables.part(positions, role) for role in ("source", "synthetic")]
    size = min(_MOST_EXAMPLES, *(part.stop - part.start for part in parts))
    places = [
        tables.sample(np.arange(p.start, p.stop), size, f"{what} {p.start > 0}") for p in parts
    ]
    return np.concatenate(places), Sampling(f"{what} classified", 2 * size, parts[1].stop)


def _folds(tables: Comparison, owners: np.ndarray, twins: np.ndarray) -> np.ndarray:
    """Whole entities to each fold or, where each has one example, whole sets of identical ones."""
    entities, units = np.unique(owners, return_inverse=True)
    if len(entities) == len(owners):
        units = twins
    _, first = np.unique(units, return_index=True)
    # Dealt in turn, the source's units and then the candidate's, so that folds get both alike.
    luck = tables.random("folds").random(len(owners))[first]
    fold_of = np.empty(len(first), np.int64)
    fold_of[np.lexsort((luck, first >= len(owners) // 2))] = np.arange(len(first)) % _FOLDS
    return fold_of[units]


def _roc(scores: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
    """The area under the ROC curve, and the curve."""
    _, ranks = np.unique(-scores, return_inverse=True)
    false, true = (np.r_[0, np.cumsum(np.bincount(ranks, labels == side))] for side in (0, 1))
    false, true = false / false[-1], true / true[-1]
    return float(np.trapezoid(true, false)), np.interp(_RATES, false, true)


def detect(tables: Comparison, inputs: list[Input], positions: np.ndarray) -> Detection:
    """Classify examples, of which the first half are real. `positions` gives their entities."""
    if not len(positions):
        return Detection(1.0, 1.0, 0.0, 0.0, np.ones(len(_RATES)), {})
    matrix = np.column_stack([one.values for one in inputs])
    labels, owners = np.repeat([0, 1], len(matrix) // 2), tables.entities.of_row[positions]
    hashes = np.zeros(len(matrix), np.uint64)
    for place, one in enumerate(inputs):
        add_column(hashes, encode_numbers(one.values)[0], place, 1)
    twins = np.unique(hashes, return_inverse=True)[1]
    folds = _folds(tables, owners, twins)

    def score(fold: int) -> tuple[int, float, float, np.ndarray, np.ndarray] | None:
        test = folds == fold
        train = ~test & ~np.isin(twins, twins[test])
        sides = len(np.unique(labels[train]))
        if len(np.unique(labels[test])) < 2 or (sides == 1 and train.sum() > test.sum() / 2):
            return None
        scores, gains = np.full(test.sum(), 0.5), np.zeros(len(inputs))
        if sides == 2:
            kinds = [one.categorical for one in inputs]
            model = fit(matrix[train], labels[train], kinds, 2, tables.settings.seed)
            scores, gains = predict(model, matrix[test]), model.feature_importance("gain")
        auc, roc = _roc(scores, labels[test])
        accuracy = balanced(labels[test]) @ ((scores > 0.5) == labels[test])
        return int(np.bincount(labels[test]).min()), auc, accuracy, roc, gains

    entities = [max(len(np.unique(owners[labels == side])), 1) for side in (0, 1)]
    noise = _SHARED_TRAINING * float(np.sqrt(sum(1 / count for count in entities) / 12))
    scored = [one for one in thread_map(score, range(_FOLDS), tables.threads) if one]
    if not scored:  # the candidate has collapsed into a single fold
        return Detection(1.0, 1.0, noise, 0.0, np.ones(len(_RATES)), {})
    sizes, aucs, *_ = columns = [np.array(column) for column in zip(*scored, strict=True)]
    auc, accuracy, roc, gains = (np.average(own, axis=0, weights=sizes) for own in columns[1:])
    by_column: dict[str, float] = {}
    for one, gain in zip(inputs, gains / max(gains.sum(), 1e-300), strict=True):
        by_column[one.column] = by_column.get(one.column, 0.0) + float(gain)
    ranked = dict(
        sorted((pair for pair in by_column.items() if pair[1]), key=lambda pair: -pair[1])
    )
    spread = max(aucs.std() / np.sqrt(max(len(aucs) - 1, 1)), noise * 2 * np.sqrt(auc * (1 - auc)))
    return Detection(float(auc), float(accuracy), noise, float(spread), roc, ranked)
