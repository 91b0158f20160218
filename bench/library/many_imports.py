"""A command-line tool's first moments: importing much of the standard library."""

import importlib

NAMES = """argparse asyncio base64 calendar configparser contextlib dataclasses datetime difflib email.message enum
fractions functools glob inspect ipaddress json logging pathlib pprint random shutil string subprocess tempfile
textwrap threading typing unittest urllib.parse""".split()

print([importlib.import_module(name).__name__ for name in NAMES])
