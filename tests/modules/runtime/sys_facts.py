import sys
from transcript import transcribe

transcribe(r"""
sys.version_info[:2], sys.int_info, sys.hash_info.algorithm, sys.float_info.max, sys.getsizeof(2 ** 30), sys.getsizeof(1.0)
{'sys', 'os', 'json'} <= sys.stdlib_module_names, 'test' in sys.stdlib_module_names, 'sys' in sys.builtin_module_names
sys.intern('a b'[:1] + ' c') is sys.intern('a c'), sys.exc_info(), sys._getframe().f_code.co_name
type(sys.flags)()
sys.setrecursionlimit(0)
sys._getframe(1000)
sys.set_int_max_str_digits(1)
""")  # noqa: E501
for kind in (type(sys.flags), type(sys.version_info)):
    try:
        kind.__new__(kind, ())
    except TypeError:
        continue
    raise AssertionError(kind)
