"""The one model behind YAML, flags, keywords and the Dagster component."""

from synth_pipeline.settings.evaluation import (
    MODELLED,
    ROLES,
    Compute,
    Device,
    Family,
    Kind,
    Role,
    Sessions,
    Settings,
    Triggers,
)
from synth_pipeline.settings.table import TableSettings

__all__ = [
    "MODELLED",
    "ROLES",
    "Compute",
    "Device",
    "Family",
    "Kind",
    "Role",
    "Sessions",
    "Settings",
    "TableSettings",
    "Triggers",
]
