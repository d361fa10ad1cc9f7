"""Run one metric, so that neither damage nor a crash can pass for a good score."""

import math
import traceback
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from synth_pipeline.comparison import Comparison
from synth_pipeline.errors import InputError
from synth_pipeline.faults import describe_fault
from synth_pipeline.memory import release_memory
from synth_pipeline.metrics.base import Chart, Measurement, Metric, Sampling
from synth_pipeline.metrics.wording import listed
from synth_pipeline.parallel import single_threaded_blas

NO_ROWS = "the candidate has no rows"


@dataclass
class Result:
    """All that one metric found. It is stored as JSON between steps."""

    metric: str
    measurements: list[Measurement] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    sampling: list[Sampling] = field(default_factory=list)
    error: str = ""


def run_metric(metric: Metric, tables: Comparison, **options: Any) -> Result:
    """Measure. Bad input and faults of the machine are raised; any other error is the result."""
    result = Result(metric.name)
    missing = {facts.name for facts in tables.layout.columns if facts.missing}
    release_memory(tables.total_rows)
    try:
        with single_threaded_blas():
            outputs = list(metric.measure(tables, **options))
        for output in outputs:
            if isinstance(output, Chart):
                result.charts.append(output)
            elif isinstance(output, Measurement):
                result.measurements.append(_settle(output, metric, tables, missing))
            elif output.used < output.total and output not in result.sampling:
                result.sampling.append(output)
    except InputError:
        raise
    except Exception as error:
        if describe_fault(error):
            raise
        return Result(metric.name, error=describe_crash(error))
    return result


def describe_crash(error: BaseException) -> str:
    """The type and the place. The message is left out, since it may quote real data."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if "synth_pipeline" in Path(frame.filename).parts] or frames
    return f"{type(error).__name__} in {Path(ours[-1].filename).name}, line {ours[-1].lineno}"


def _settle(
    found: Measurement, metric: Metric, tables: Comparison, missing: set[str]
) -> Measurement:
    if not (metric.always_defined or found.skipped):
        if not tables.rows["synthetic"]:
            found.undefined = NO_ROWS
        elif metric.family == "sessions" and not len(
            tables.order[tables.part(tables.order, "synthetic")]
        ):
            found.undefined = "the candidate has no sessions"
        elif missing and (lacking := [name for name in found.subject if name in missing]):
            found.undefined = f"the candidate lacks {listed(lacking)}"
    if found.undefined:
        # The worst value of a privacy metric would say that every record leaks, which is not known.
        found.value = None if metric.family == "privacy" else metric.worst
        found.noise, found.detail = 0.0, ""
    if found.value is not None:
        found.value, found.noise = float(found.value), float(found.noise)
        if not math.isfinite(found.value + (found.reference or 0.0) + found.noise):
            raise FloatingPointError
    return found
