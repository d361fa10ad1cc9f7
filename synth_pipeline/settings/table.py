"""Where one table lives and how it was saved."""

import os
from typing import Any

from pydantic import Field, model_validator

from synth_pipeline.settings.base import Model


class TableSettings(Model):
    """One input table. A bare path or an in-memory table stands for the whole group."""

    path: str | None = Field(None, description="A file, folder, glob or fsspec URL.")
    data: Any = Field(None, exclude=True, repr=False, description="A table in memory.")
    asset: str | None = Field(None, description="A Dagster asset to load by its I/O manager.")
    deps: list[str] = Field([], description="Dagster assets that write `path`, as `a/b`.")
    table: str | None = Field(None, description="The table in a database, or the worksheet.")
    rename: dict[str, str] = Field({}, description="Names in this table, to names in the source.")
    encoding: str = "utf-8"
    delimiter: str | None = None
    date_format: str | dict[str, str] | None = Field(
        None, description="A strptime format for every text date, or one for each column."
    )

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, given: Any) -> Any:
        if isinstance(given, str | os.PathLike):
            given = {"path": given}
        if not isinstance(given, dict | cls):
            return {"data": given}
        if isinstance(given, dict) and isinstance(given.get("path"), os.PathLike):
            return {**given, "path": os.fspath(given["path"])}
        return given

    @model_validator(mode="after")
    def _needs_one_origin(self) -> "TableSettings":
        if sum(origin is not None for origin in (self.path, self.data, self.asset)) != 1:
            raise ValueError("Give exactly one of `path`, `asset` and an in-memory table.")
        return self
