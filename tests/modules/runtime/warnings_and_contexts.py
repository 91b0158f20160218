import contextvars
import warnings
from transcript import transcribe

for action in ("always", "default", "module", "once", "ignore"):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter(action)
        for _ in range(2):
            warnings.warn(action)
            warnings.warn(action)
    print(action, [warning.lineno for warning in caught])

variable = contextvars.ContextVar("variable", default=0)
transcribe(r"""
warnings.simplefilter('error')
warnings.warn('stop', FutureWarning)
warnings.warn('stop', int)
token = variable.set(1)
copy = contextvars.copy_context()
copy.run(variable.set, 2).old_value, variable.get(), copy[variable], len(copy), token.old_value
variable.reset(token), variable.get(), variable.get(5), list(copy.values())
""")
