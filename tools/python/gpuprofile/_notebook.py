"""Jupyter and IPython: the page as a cell's output, and `%%gpuprofile`."""

from __future__ import annotations

import argparse
import html
import shlex
from typing import Any, NoReturn


def framed(page: str) -> str:
    """The sandbox keeps the page and the notebook out of each other's styles and scripts."""
    # Otherwise the page's links to its own parts would lead to the notebook's address.
    page = page.replace("<head>", '<head><base href="about:srcdoc" />', 1)
    return (
        '<div style="height: 720px; resize: vertical; overflow: hidden">'
        '<iframe title="gpuprofile" sandbox="allow-scripts allow-downloads" '
        f'style="width: 100%; height: 100%; border: 0" srcdoc="{html.escape(page)}"></iframe></div>'
    )


class _Options(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        from IPython.core.error import UsageError

        raise UsageError(f"{message}\n{self.format_usage().strip()}")


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext gpuprofile` calls."""
    parser = _Options(prog="%%%%gpuprofile", add_help=False)
    parser.add_argument("name", nargs="?", metavar="NAME")
    parser.add_argument("--metrics", default="", metavar="LIST")
    parser.add_argument("--config", metavar="FILE")

    def gpuprofile(line: str, cell: str) -> None:
        """%%gpuprofile [NAME] [--metrics LIST] [--config FILE]

        Profiles the cell and shows the page. The result is kept in the variable NAME.
        """
        from IPython.display import display

        from ._recording import profile

        options = parser.parse_args(shlex.split(line, comments=True))
        if options.name is not None and not options.name.isidentifier():
            parser.error(f"{options.name!r} is not a variable's name")
        # With the magic's own line, so that lines have the numbers that the notebook shows.
        source = "\n" + cell
        python = shell.transform_cell("pass" + source)
        file = shell.compile.cache(python, shell.execution_count, raw_code=source)
        code = shell.compile(python, file, "exec")
        run = None
        try:
            with profile(metrics=options.metrics, config=options.config) as run:
                exec(code, shell.user_global_ns, shell.user_ns)
        finally:
            if run is not None:
                if options.name is not None:
                    shell.user_ns[options.name] = run
                display(run)

    shell.register_magic_function(gpuprofile, "cell")
