"""A table taken through reading, a Parquet snapshot, inference and the cast."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from synth_pipeline.settings import Settings, TableSettings
from synth_pipeline.tables.cast import cast_column
from synth_pipeline.tables.infer import infer_schema
from synth_pipeline.tables.read import read_table
from synth_pipeline.tables.schema import ColumnSpec


def orders(rows=120):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "city": rng.choice(["Zürich", "São Paulo", 'The "Hub"', "Lyon, Rhône", "NA"], rows),
            "postcode": rng.choice(["01", "1", "007", "7"], rows),
            "amount": np.where(rng.random(rows) < 0.1, np.nan, rng.gamma(2, 700, rows).round(2)),
            "items": rng.integers(1, 9, rows),
            "paid": rng.random(rows) < 0.7,
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=rows), "D"),
        }
    )


def read(table, /, **options):
    """The table as another process finds it in a snapshot."""
    given = {"path": table, **options} if options else table
    snapshot = io.BytesIO()
    pq.write_table(read_table(TableSettings.parse(given), "source"), snapshot)
    return pq.ParquetFile(snapshot).read()


def load(source, **settings):
    """The schema of a source, and its cast values by column."""
    settings = Settings.parse({"source": source, "synthetic": "unused.csv", **settings})
    table = read(settings.source)
    schema = infer_schema(table, settings)
    casts = {
        c.name: cast_column(table, c.name, c, settings.source, "source") for c in schema.columns
    }
    return schema, {name: cast.values.to_pylist() for name, cast in casts.items()}


def cast(values, type, kind=None, role="synthetic", **options):
    """One column named x, cast to a type."""
    table = pa.table({"x": values})
    kind = kind or ("continuous" if type in ("number", "time") else "categorical")
    spec = TableSettings.parse({"data": table, **options})
    return cast_column(read(spec), "x", ColumnSpec("x", kind, type), spec, role)
