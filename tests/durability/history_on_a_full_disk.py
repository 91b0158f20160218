"""A history file that cannot be rewritten keeps its old lines, and one that can keeps its mode and its links."""

import errno
import os
import readline
import resource
from pathlib import Path

history = Path("history")
history.write_text("old\n")
history.chmod(0o640)
os.symlink("history", "link")
readline.add_history("new" * 100)

limits = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
try:
    readline.write_history_file("link")
except OSError as error:
    assert error.errno == errno.EFBIG
resource.setrlimit(resource.RLIMIT_FSIZE, limits)
assert history.read_text() == "old\n" and sorted(os.listdir()) == ["history", "link"]

readline.write_history_file("link")
assert history.read_text() == "new" * 100 + "\n" and history.stat().st_mode & 0o777 == 0o640
assert os.path.islink("link") and sorted(os.listdir()) == ["history", "link"]
