import _crypt
import dbm.gnu
import dbm.ndbm
import shelve
import syslog

assert _crypt.crypt("secret", "$1$salt") == "$1$salt$ez2vlPGdaLYkJam5pWs/Y1"
assert syslog.setlogmask(syslog.LOG_UPTO(syslog.LOG_ERR)) == 0xff and syslog.setlogmask(0) == 0xf
assert syslog.LOG_MASK(syslog.LOG_INFO) == 64 and (syslog.LOG_CRON, syslog.LOG_LOCAL7) == (72, 184)


def refuses(error, action, *arguments):
    try:
        action(*arguments)
    except error:
        return True
    return False


class Boastful(bytes):
    def __len__(self):
        return 1 << 30


assert refuses(dbm.gnu.error, dbm.gnu.open, "absent")  # Berkeley DB leaks here, which the sanitizer would report.
for library in dbm.gnu, dbm.ndbm:
    name = library.__name__
    with library.open(name, "c") as file:
        file["녹차"], file[b"\0"], file["gone"] = Boastful(b"green"), "\0", "soon"
        del file["gone"]
        assert file.setdefault("new", "value") == b"value" and file.get("gone") is None
        assert refuses(KeyError, file.__delitem__, "gone") and refuses(TypeError, file.__setitem__, "count", 1)
    assert refuses(library.error, file.keys) and dbm.whichdb(name) == name
    with dbm.open(name) as file:
        assert dict(file) == {"녹차".encode(): b"green", b"\0": b"\0", b"new": b"value"} and len(file) == 3
        assert refuses(library.error, file.__setitem__, "read", "only")

with shelve.open("shelf") as shelf:
    shelf["order"] = {"tea": [1, 2]}
with shelve.open("shelf") as shelf:
    assert dict(shelf) == {"order": {"tea": [1, 2]}}
# Not repeatable: it changes the mask of the system log.
