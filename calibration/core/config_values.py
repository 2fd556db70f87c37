"""The kinds of value that `miyar.toml` holds."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from calibration.core.languages import parse_slice
from calibration.core.names import key_of
from calibration.core.scale import Scale

Key = Annotated[str, AfterValidator(key_of)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
ScaleText = Annotated[Scale, BeforeValidator(lambda text: Scale.parse(str(text)))]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Share = Annotated[Number, Field(ge=0, le=1)]
Switch = Annotated[bool, Field(strict=True)]
Language = Annotated[str, AfterValidator(parse_slice)]


class Table(BaseModel):
    """A table of `miyar.toml`."""

    # A misspelt key must not leave a default in force unnoticed.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
