"""The name under which `sysconfig` looks for the build's description, except in Debian's copy of the library."""

from _sysconfigdata__ import build_time_vars

__all__ = ["build_time_vars"]
