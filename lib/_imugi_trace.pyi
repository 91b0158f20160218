from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

# The fields of Picture and Step in src/modules/trace, in order.
_Picture = tuple[str, str, list[tuple[str, int]], int, str]
_Step = tuple[
    int, int, bool, int, list[int], list[int], list[tuple[int, int, int]], list[int], list[int], list[int], str, str
]


def start(
    filename: str, globals: dict[str, Any], step_limit: int, marshal: Callable[[CodeType], bytes],
    on_limit: Callable[[], object], /
) -> None: ...
def hear(frame: FrameType, event: str, argument: object, /) -> Any: ...
def note_output(text: str, /) -> None: ...


# The marshalled code objects, the pictures, the steps, and whether the heap was watched to the end.
def stop(has_ended: bool, /) -> tuple[list[bytes], list[_Picture], list[_Step], bool]: ...
