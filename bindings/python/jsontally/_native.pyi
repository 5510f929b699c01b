from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar, Unpack, final, overload

from typing_extensions import Buffer

from ._errors import Hazard
from ._limits import Limits

__all__ = ["Counter", "RequestMeter", "count", "loads"]

_T = TypeVar("_T")

def count(data: str | Buffer, **limits: Unpack[Limits]) -> int:
    """Counts the values in `data`. No limit applies unless it is given."""

@overload
def loads(data: str | Buffer, *, decoder: None = None, **limits: Unpack[Limits]) -> Any:  # noqa: ANN401
    """Decodes `data` with `decoder`, or else `json.loads`, unless it is refused.

    The default dialect is strict for `json.loads`, and lenient for any other decoder.
    """

@overload
def loads(data: str, *, decoder: Callable[[str], _T], **limits: Unpack[Limits]) -> _T: ...
@overload
def loads(data: Buffer, *, decoder: Callable[[bytes], _T], **limits: Unpack[Limits]) -> _T: ...

@final
class Counter:
    """Counts one body that arrives in chunks, within the default limits unless others are given."""

    def __new__(cls, **limits: Unpack[Limits]) -> Self: ...
    def feed(self, chunk: str | Buffer) -> int:
        """Counts the next chunk and returns the count so far."""

    def finish(self) -> int:
        """Ends the body and returns its count. Only rules need this."""

    @property
    def count(self) -> int: ...
    @property
    def hazard(self) -> Hazard | None: ...

@final
class RequestMeter:
    def __new__(cls, headers: Sequence[tuple[str, bytes]], **limits: Unpack[Limits]) -> Self: ...
    def feed(
        self, chunk: str | Buffer, is_last: bool = False
    ) -> tuple[int, list[list[str]], str] | None: ...
