#!/usr/bin/env python3
"""Brings the list of messages in docs/troubleshooting.md up to date with the messages.h files.

Advice that is written under a message, as an indented item, stays with it. With --check, nothing
is written, and the status is 1 if the page is out of date.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/troubleshooting.md"
MARK = "<!-- tools/troubleshooting.py writes what follows, and keeps the indented advice. -->\n"

# By the folder of libprof that declares them. Any other folder goes by its own name.
HEADINGS = {
    "cupti": "The driver and CUPTI",
    "capture": "The run",
    "settings": "Variables and configs",
    "sink": "The log's file",
    "metrics": "Counters' names",
    "cupti/counters": "Counters that cannot be had",
    "capture/sources/counters": "Launches that are not counted",
    "capture/sources/pm_sampling": "PM sampling",
}

LITERAL = r'R"\((?s:.*?)\)"|"(?:[^"\\]|\\.)*"'
DECLARATION = re.compile(rf'(?:MESSAGE\(\s*|Level::)(\w+),\s*"?(\w+)"?,((?:\s*(?:{LITERAL}))+)')
ENTRY = re.compile(r"^- \*\*(\w+)\*\*.*\n((?:  .*\n)*)", re.MULTILINE)


def text_of(literals: str) -> str:
    """What adjacent C++ string literals say, as Markdown."""
    parts = (
        part[3:-2] if part.startswith("R") else re.sub(r"\\(.)", r"\1", part[1:-1])
        for part in re.findall(LITERAL, literals)
    )
    return re.sub(r"([<*])", r"\\\1", "".join(parts)).replace("{}", "…")


def entries(header: Path, advice: dict[str, str]) -> Iterator[str]:
    source = header.read_text(encoding="utf-8")
    declared = DECLARATION.findall(source)
    if len(declared) != len(re.findall(r"constexpr Message |MESSAGE\(", source)):
        sys.exit(f'{header}: declare each message as MESSAGE(level, code, "text").')
    for level, code, literals in declared:
        yield f"- **{code}** ({level}): {text_of(literals)}\n{advice.get(code, '')}"


def updated(page: str) -> str:
    start, old_list = page.split(MARK)
    advice = dict(ENTRY.findall(old_list))
    library = ROOT / "libprof"
    headers = {str(path.parent.relative_to(library)): path for path in library.rglob("messages.h")}
    sections = (
        f"\n### {HEADINGS.get(folder, folder)}\n\n" + "".join(entries(headers[folder], advice))
        for folder in [*HEADINGS, *sorted(headers.keys() - HEADINGS.keys())]
    )
    return start + MARK + "".join(sections)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    only_check = parser.parse_args().check
    page = PAGE.read_text(encoding="utf-8")
    if not only_check:
        PAGE.write_text(updated(page), encoding="utf-8")
    elif updated(page) != page:
        sys.exit("docs/troubleshooting.md is out of date. Run tools/troubleshooting.py.")


if __name__ == "__main__":
    main()
