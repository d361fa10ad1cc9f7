"""The settings of one evaluation."""

import os
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Discriminator, Field, JsonValue, Tag, model_validator

from synth_pipeline.settings.base import Model
from synth_pipeline.settings.table import TableSettings

Role = Literal["source", "synthetic", "holdout"]
Kind = Literal["continuous", "categorical", "text", "id", "pii", "ignore"]
Device = Literal["auto", "cpu", "cuda"]
Family = Literal[
    "validity", "marginals", "dependence", "sessions", "detection", "utility", "privacy", "topology"
]
ROLES: tuple[Role, ...] = get_args(Role)
MODELLED: tuple[Kind, ...] = ("continuous", "categorical")  # the kinds in distances and models

Location = Annotated[
    str,
    BeforeValidator(lambda given: os.fspath(given) if isinstance(given, os.PathLike) else given),
]
Names = Annotated[
    list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]
Threshold = Annotated[
    Annotated[float, Tag("[metric]")] | Annotated[dict[str, float], Tag("[column]")],
    Discriminator(lambda given: "[column]" if isinstance(given, dict) else "[metric]"),
]


class Sessions(Model):
    """How rows form ordered sessions."""

    key: str | None = Field(None, description="The column whose value names a session.")
    time: str | None = Field(None, description="A timestamp or number that orders the rows.")
    states: Names = Field([], description="Columns whose transitions are compared.")
    metadata: Names = Field([], description="Columns that stay constant within a session.")
    k: int = Field(2, ge=2, le=16, description="States in one transition.")

    @model_validator(mode="after")
    def _needs_a_definition(self) -> "Sessions":
        if not (self.key or self.time or self.metadata):
            raise ValueError("Give at least one of `key`, `time` and `metadata`.")
        if self.key and self.key in (self.time, *self.states):
            raise ValueError(f"The key {self.key!r} cannot also be the time or a state.")
        if self.time in (*self.states, *self.metadata):
            raise ValueError(f"The time {self.time!r} cannot also be a state or metadata.")
        return self


class Compute(Model):
    """What a run may use. On a CPU, none of it changes a result."""

    device: Device = "auto"
    gpu_tags: dict[str, str | dict[str, JsonValue]] = Field(
        {}, description="Tags that route the LSTM's Dagster step, such as `dagster-k8s/config`."
    )
    threads: int | None = Field(None, ge=1, description="Default: the cores that it may use.")
    memory_limit: str = Field(
        "1GB", pattern=r"^\d+(\.\d+)? ?[KMGT]i?B$", description="DuckDB spills to disk beyond it."
    )


class Topology(Model):
    """The size of the witness complexes behind `geometry_score`."""

    landmarks: int = Field(64, ge=4, le=256)
    gamma: float = Field(1 / 128, gt=0)
    points: int = Field(5_000, ge=16)
    draws: int = Field(100, ge=2)
    window: int = Field(32, ge=2)


class Triggers(Model):
    """What starts a run in Dagster."""

    cron: str | None = Field(None, description="A cron schedule.")
    timezone: str = "UTC"
    upstream: bool = Field(False, description="Run when an asset in `deps` or `asset` is made.")
    files: bool = Field(False, description="Run when the synthetic file changes.")
    settle_seconds: float = Field(30, gt=0, description="How long a changed file must lie still.")
    poll_seconds: int = Field(30, ge=1, description="How often the sensors look.")


class Settings(Model):
    """One evaluation: its tables, what they mean, and the limits."""

    name: str = Field("evaluation", pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    source: TableSettings
    synthetic: TableSettings
    holdout: TableSettings | None = None
    out: Location | None = Field(None, description="A folder or fsspec URL. Default: out/NAME.")

    sessions: Sessions | None = None
    entity: str | None = Field(None, description="The column that says whose row it is.")
    public: Names = Field([], description="Columns whose real values may come back.")
    columns: dict[str, Kind] = Field({}, description="Kinds that replace the inferred ones.")
    sdv_metadata: Location | None = None
    target: str | None = Field(None, description="Turns the utility family on.")
    sensitive: Names = Field([], description="Turns attribute inference on.")
    rules: dict[str, str] = Field({}, description="SQL predicates that every row must meet.")

    weights: dict[str, Annotated[float, Field(ge=0)]] = Field(
        {}, description="Weights of the terms of the overall score."
    )
    thresholds: dict[str, Threshold] = Field({}, description="By metric, or metric and column.")
    accept: dict[str, Annotated[str, Field(min_length=1)]] = Field(
        {}, description="Columns or metrics whose failures only warn, each with its reason."
    )
    min_rows: int | None = Field(None, ge=1)
    families: list[Family] | None = Field(None, min_length=1)

    topology: Topology = Topology()
    compute: Compute = Compute()
    triggers: Triggers = Triggers()
    keep_snapshots: int = Field(5, ge=1, description="Runs whose snapshots are kept.")
    seed: int = Field(0, ge=0, lt=2**31)

    @property
    def tables(self) -> dict[Role, TableSettings]:
        """The tables that were given, by role."""
        return {role: getattr(self, role) for role in ROLES if getattr(self, role) is not None}

    @property
    def structure(self) -> list[str]:
        """The sessions' key and time, which order the rows and are no features."""
        sessions = self.sessions
        return [name for name in (sessions.key, sessions.time) if name] if sessions else []

    def judged(self) -> dict[str, Any]:
        """The settings that a verdict depends on, beside the tables' content, as JSON."""
        operational = {"name", "out", "compute", "triggers", "keep_snapshots", "sdv_metadata"}
        access = {"path", "asset", "deps", "max_expansion"}
        exclude: dict[str, Any] = dict.fromkeys(operational, True)
        return self.model_dump(mode="json", exclude=exclude | dict.fromkeys(ROLES, access))
