"""The component that a `defs.yaml` names."""

from typing import Annotated, Any

import dagster as dg
from pydantic import Field, create_model

from synth_pipeline.orchestration.definitions import build_definitions
from synth_pipeline.settings import Settings
from synth_pipeline.settings.files import relative_to


def _fill_templates(context: dg.ResolutionContext, value: Any) -> Any:
    """Fill in templates alone. Dagster would also read plain text as Python: "1.10" as 1.1."""
    if isinstance(value, dict):
        return {key: _fill_templates(context.at_path(key), one) for key, one in value.items()}
    if isinstance(value, list):
        return [_fill_templates(context.at_path(place), one) for place, one in enumerate(value)]
    is_template = isinstance(value, str) and ("{{" in value or "{%" in value)
    return context.resolve_value(value) if is_template else value


_Setting: Any = Annotated[Any, dg.Resolver(_fill_templates, inject_before_resolve=False)]
# Each setting by name, so that editors can offer it. `Settings` alone validates the values.
_FIELDS: dict[str, Any] = {
    name: (_Setting, Field(... if field.is_required() else None, description=field.description))
    for name, field in Settings.model_fields.items()
}
_Attributes: Any = create_model("EvaluationAttributes", __base__=dg.Model, **_FIELDS)


class EvaluationComponent(dg.Component, dg.Resolvable, _Attributes):
    """Scores a synthetic table against real data, and releases it only if it passes.

    The attributes are synth_pipeline's settings. Paths are relative to the `defs.yaml`.
    """

    def build_defs(self, context: dg.ComponentLoadContext) -> dg.Definitions:
        given = {name: value for name in _FIELDS if (value := getattr(self, name)) is not None}
        given.setdefault("out", str(context.project_root / "out" / given.get("name", "evaluation")))
        return build_definitions(**relative_to(context.path, given))
