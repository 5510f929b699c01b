from collections.abc import Sequence
from typing import Literal, TypedDict


class Limits(TypedDict, total=False):
    """The keyword arguments that set limits and rules. None is no limit, and 0 means zero."""

    max_values: int | None
    max_depth: int | None
    max_bytes: int | None
    max_string_bytes: int | None
    max_number_bytes: int | None
    dialect: Literal["lenient", "strict"]
    refuse: str | Sequence[str] | None
    names: Sequence[str] | None
    max_members: int | None
    max_name_bytes: int | None
