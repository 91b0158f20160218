from collections.abc import Callable


def edit_line(prompt: str, initial: str, history: list[bytes], bindings: dict[str, str], vi: bool,
              complete: Callable[[str, int], tuple[int, str, bool]], /) -> str | None: ...
