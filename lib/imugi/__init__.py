"""Look inside the Imugi runtime: why objects are shared, how they lie in memory, and what keeps them alive."""

import sys

TYPE_CHECKING = False  # Importing typing would cost more than all the rest.
if TYPE_CHECKING:
    from ._constants import Position
    from ._disassembly import dis
    from ._heap import Snapshot, Usage, heap
    from ._holders import Holders, Reference, holders
    from ._identity import Explanation, why
    from ._layout import Field, Layout, layout

__all__ = ["Explanation", "Field", "Holders", "Layout", "Position", "Reference", "Snapshot", "Usage",
           "dis", "heap", "holders", "layout", "why"]

# A module is imported when one of its names is first used.
_MODULES = {
    "_constants": ("Position",),
    "_disassembly": ("dis",),
    "_heap": ("Snapshot", "Usage", "heap"),
    "_holders": ("Holders", "Reference", "holders"),
    "_identity": ("Explanation", "why"),
    "_layout": ("Field", "Layout", "layout"),
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:
    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                __import__(f"imugi.{module}")
                value = globals()[name] = getattr(sys.modules[f"imugi.{module}"], name)
                return value
        raise AttributeError(f"module 'imugi' has no attribute {name!r}")
