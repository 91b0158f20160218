from types import CodeType

# Its name, its stack offset, whether the GIL can change hands there, and the temporaries in use as it starts.
_Instruction = tuple[str, int, bool, list[int]]


# The instructions, the variables' names, and how many constants have registers.
def register_map(
    code: CodeType, /, *, plain: bool = ..., specialised: bool = ...
) -> tuple[tuple[_Instruction, ...], tuple[str, ...], int]: ...
