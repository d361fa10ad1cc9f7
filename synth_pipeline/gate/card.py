"""The scorecard as it is stored."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pydantic import BaseModel, TypeAdapter

from synth_pipeline import __version__
from synth_pipeline.comparison import Layout
from synth_pipeline.errors import InputError
from synth_pipeline.gate.checks import Check, Judged
from synth_pipeline.gate.findings import Finding, findings
from synth_pipeline.settings import Role, Settings

FORMAT = 1


class _Versioned(BaseModel):
    format: int


def _known_format(text: bytes) -> bytes:
    if (format := _Versioned.model_validate_json(text).format) > FORMAT:
        raise InputError(f"A stored scorecard has format {format}. Upgrade to read it.")
    return text


class Stamp(BaseModel):
    """What storage needs of a scorecard. It is quick to read, however many checks there are."""

    id: str | None
    name: str
    verdict: str
    inputs: dict[str, dict[str, Any]]
    columns: list[dict[str, Any]]

    @staticmethod
    def from_json(text: bytes) -> "Stamp":
        return Stamp.model_validate_json(_known_format(text))


@dataclass(kw_only=True)
class Card:
    """The verdict and all that it rests on. `id` and `created` are set when it is stored."""

    format: int = FORMAT
    verdict: Literal["pass", "block"]
    overall: float | None
    name: str
    id: str | None = None
    created: str | None = None
    version: str = __version__
    inputs: dict[str, dict[str, Any]]
    columns: list[dict[str, str]]
    entity: str | None
    sampling: list[dict[str, Any]] = field(default_factory=list)
    settings: dict[str, Any]
    findings: list[Finding]
    checks: list[Check]

    @classmethod
    def of(
        cls, judged: list[Judged], layout: Layout, hashes: dict[Role, str], settings: Settings
    ) -> Self:
        """Any failure or error blocks."""
        checks = [check for one in judged for check in one.checks]
        return cls(
            verdict="block" if any(check.blocks for check in checks) else "pass",
            overall=next((check.value for check in checks if check.metric == "overall"), None),
            name=settings.name,
            inputs={role: {"hash": hashes[role], "rows": n} for role, n in layout.rows.items()},
            columns=[
                facts.model_dump(include={"name", "kind", "type"}) for facts in layout.columns
            ],
            entity=layout.entity,
            sampling=[
                {"metric": result.metric, **vars(sampling)}
                for result, _ in judged
                for sampling in result.sampling
            ],
            settings=settings.judged(),
            findings=findings(checks, settings),
            checks=checks,
        )

    def to_dict(self) -> dict[str, Any]:
        """The content of `scorecard.json`."""
        return _ADAPTER.dump_python(self, mode="json")

    def to_json(self) -> bytes:
        return _ADAPTER.dump_json(self, indent=1)

    @staticmethod
    def from_json(text: bytes) -> "Card":
        return _ADAPTER.validate_json(_known_format(text))


_ADAPTER = TypeAdapter(Card)
