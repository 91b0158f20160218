"""Look inside the Imugi runtime."""

from ._disassembly import dis

__all__ = ["dis"]
