"""Messages for the system's log."""

import sys as _sys
from _native_library import Library as _Library, int_argument as _int, text_argument as _text

LOG_EMERG, LOG_ALERT, LOG_CRIT, LOG_ERR, LOG_WARNING, LOG_NOTICE, LOG_INFO, LOG_DEBUG = range(8)
LOG_PID, LOG_CONS, LOG_ODELAY, LOG_NDELAY, LOG_NOWAIT, LOG_PERROR = 1, 2, 4, 8, 16, 32
(LOG_KERN, LOG_USER, LOG_MAIL, LOG_DAEMON, LOG_AUTH, LOG_SYSLOG, LOG_LPR, LOG_NEWS, LOG_UUCP, LOG_CRON,
 LOG_AUTHPRIV) = range(0, 88, 8)
LOG_LOCAL0, LOG_LOCAL1, LOG_LOCAL2, LOG_LOCAL3, LOG_LOCAL4, LOG_LOCAL5, LOG_LOCAL6, LOG_LOCAL7 = range(128, 192, 8)

_lib = _Library("syslog", None, {"vPii": "openlog", "!viPP": "syslog", "v": "closelog", "ii": "setlogmask",
                                 "PP": "strdup"})
_names: dict[str | None, int] = {None: 0}  # Never freed, since the C library keeps the address of the latest.
_is_open = False


def openlog(ident: str | None = None, logoption: int = 0, facility: int = LOG_USER) -> None:
    global _is_open
    if ident is None:
        ident = (getattr(_sys, "argv", None) or [""])[0].rpartition("/")[2] or None
    if ident is not None and _text("openlog", ident, "argument 'ident'") not in _names:
        _names[ident] = _lib.strdup(ident)
    _sys.audit("syslog.openlog", ident, logoption, facility)
    _lib.openlog(_names[ident], _int(logoption), _int(facility))
    _is_open = True


def syslog(*arguments: object) -> None:
    """syslog([priority=LOG_INFO,] message)"""
    if len(arguments) not in (1, 2) or not isinstance(arguments[-1], str):
        raise TypeError("[priority,] message string")
    priority, message = _int(arguments[0]) if len(arguments) == 2 else LOG_INFO, _text("syslog", arguments[-1])
    _sys.audit("syslog.syslog", priority, message)
    if not _is_open:
        openlog()
    _lib.syslog(priority, "%s", message)


def closelog() -> None:
    global _is_open
    _sys.audit("syslog.closelog")
    _lib.closelog()
    _is_open = False


def setlogmask(mask: int, /) -> int:
    _sys.audit("syslog.setlogmask", mask)
    return int(_lib.setlogmask(_int(mask)))


def LOG_MASK(priority: int, /) -> int:
    return 1 << _int(priority) % 32


def LOG_UPTO(priority: int, /) -> int:
    return LOG_MASK(priority) * 2 - 1
