"""A notebook's cells are in no file, so the command needs copies to quote their lines."""

import linecache
import re
from contextlib import suppress
from pathlib import Path

# The names under which Jupyter and IPython compile a cell.
_CELL = re.compile(r".*/ipykernel_\d+/\d+\.py|<ipython-input-[^/]*>")


def copy_cells(folder: Path) -> Path:
    for name in filter(_CELL.fullmatch, list(linecache.cache)):
        copy = folder / name.lstrip("/")
        # A full disk must not replace the block's own exception, and costs only the quotations.
        with suppress(OSError):
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text("".join(linecache.getlines(name)), "utf-8", "replace")
    return folder
