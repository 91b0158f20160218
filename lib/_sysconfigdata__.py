"""What `sysconfig` reports about this build. The file that comes with the library describes CPython instead."""

import sys

build_time_vars: dict[str, str | int] = {
    "ABIFLAGS": "",
    # With a compiler named, a package's optional extension fails for want of Python.h, which its setup.py expects.
    "AR": "ar",
    "ARFLAGS": "rcs",
    "CC": "cc",
    "CCSHARED": "-fPIC",
    "CFLAGS": "-O2",
    "CXX": "c++",
    "LDSHARED": "cc -shared",
    "BINDIR": sys.executable.rpartition("/")[0],
    "EXE": "",
    "EXT_SUFFIX": ".imugi-311.so",
    "HAVE_GETRANDOM": 1,
    "LDVERSION": "3.11",
    "LIBDEST": f"{sys.base_prefix}/lib/imugi3.11",
    "LIBDIR": f"{sys.base_prefix}/lib",
    "MACHDEP": sys.platform,
    "MULTIARCH": "",
    "Py_DEBUG": 0,
    "Py_ENABLE_SHARED": 0,
    "SHLIB_SUFFIX": ".so",
    "SIZEOF_INT": 4,
    "SIZEOF_LONG": 8,
    "SIZEOF_VOID_P": 8,
    "SOABI": "imugi-311",
    "TZPATH": "/usr/share/zoneinfo:/usr/lib/zoneinfo:/usr/share/lib/zoneinfo:/etc/zoneinfo",
    "VERSION": "3.11",
    "WHEEL_PKG_DIR": f"{sys.base_prefix}/lib/imugi3.11/ensurepip/_wheels",  # If absent, ensurepip has its own copies.
}
