"""Where one table lives and how it was saved."""

import os
import re
from typing import Any, Literal

from pydantic import Field, field_validator, model_validator

from synth_pipeline.settings.base import Model

Format = Literal["parquet", "csv", "jsonl", "excel", "duckdb"]
# Text tables compress 3 to 30 times, and gzip reaches 1,000 only on one row repeated.
MAX_EXPANSION = 200


class TableSettings(Model):
    """One input table. A bare path or an in-memory table stands for the whole group."""

    path: str | None = Field(None, description="A file, folder, glob or fsspec URL.")
    data: Any = Field(None, exclude=True, repr=False, description="A table in memory.")
    asset: str | None = Field(None, description="A Dagster asset to load by its I/O manager.")
    deps: list[str] = Field([], description="Dagster assets that write `path`, as `a/b`.")
    table: str | None = Field(None, description="The table in a database, or the worksheet.")
    rename: dict[str, str] = Field({}, description="Names in this table, to names in the source.")
    format: Format | None = Field(None, description="Default: by the file's extension.")
    encoding: str = "utf-8"
    delimiter: str | None = Field(None, description="Default: comma, semicolon, tab or bar.")
    header_row: int | None = Field(None, ge=1, description="The line of the column names.")
    footer_rows: int = Field(0, ge=0, description="Rows at the end that are not data.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark in text.")
    missing: list[str] = Field([], description="Values that mean missing, in every column.")
    date_format: str | dict[str, str] | None = Field(
        None, description="A strptime format for every text date, or one for each column."
    )
    max_expansion: float = Field(
        MAX_EXPANSION, ge=1, description="How many times its size a compressed file may expand to."
    )

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
        except LookupError:
            raise ValueError(f"Unknown encoding {encoding!r}. Try cp1252 or utf-16.") from None
        return encoding

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, delimiter: str | None) -> str | None:
        delimiter = "\t" if delimiter in ("tab", "\\t") else delimiter
        if delimiter is not None and (len(delimiter.encode()) != 1 or delimiter in '"\r\n\0'):
            raise ValueError("Give one ASCII character other than a quote, or `tab`.")
        return delimiter

    @field_validator("asset", "deps")
    @classmethod
    def _asset_keys(cls, given: str | list[str] | None) -> str | list[str] | None:
        for key in [given] if isinstance(given, str) else given or ():
            if not re.fullmatch(r"[\w.-]+(/[\w.-]+)*", key, re.ASCII):
                raise ValueError(f"{key!r} is not an asset key, such as generator/sample.")
        return given

    @field_validator("missing", mode="before")
    @classmethod
    def _one_or_many(cls, given: Any) -> Any:
        return [given] if isinstance(given, str | int | float) else given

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
