from typing import Literal, NamedTuple


class Hazard(NamedTuple):
    """The place in an input from which every byte counts as a value."""

    kind: str
    offset: int


class Refusal(ValueError):
    """The JSON passes a limit, or breaks a rule.

    Attributes:
        limit: The limit's name, or "rule".
        max: The limit's value, or 0.
        count: The values up to and including the byte that passed it.
        offset: That byte's offset; in a `str`, the offset in its UTF-8.
        hazard: The hazard that raised the count, if any.
        rule: The rule that was broken, if any.
        path: The place of that, or of too many members or too long a name.
    """

    __module__ = "jsontally"

    def __init__(
        self,
        message: str,
        limit: Literal["values", "depth", "bytes", "string", "number", "members", "name", "rule"],
        max: int,
        count: int,
        offset: int,
        hazard: Hazard | None = None,
        rule: str | None = None,
        path: str | None = None,
    ) -> None:
        super().__init__(message)
        self.limit = limit
        self.max = max
        self.count = count
        self.offset = offset
        self.hazard = hazard
        self.rule = rule
        self.path = path

    def __reduce__(self) -> tuple[object, ...]:
        """Lets a refusal cross from a worker process."""
        required = (str(self), self.limit, self.max, self.count, self.offset)
        return type(self), required, self.__dict__
