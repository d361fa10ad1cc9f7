"""What every group of settings has in common: unknown keys are refused by name."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from synth_pipeline.errors import InputError, unknown


class Model(BaseModel):
    """Frozen settings. A number is accepted as a name, since YAML reads the column 2024 as one."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("setting", key, cls.model_fields))
        return given

    @classmethod
    def parse(cls, given: Any) -> Self:
        """Validate, turning the first problem into an `InputError`."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            problem = error.errors()[0]
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "literal_error":
            options = problem["ctx"]["expected"]
            message = (
                f"{unknown('value', problem['input'], options.split(chr(39))[1::2])} Use {options}."
            )
        place = ".".join(str(part) for part in problem["loc"] if "[" not in str(part))
        raise InputError(f"{place}: {message}" if place else message)
