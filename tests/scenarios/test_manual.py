"""The manual is true: the README's examples, the links, and the architecture's arrows."""

import os
import re
from itertools import pairwise
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# The manual does not travel with the GPU suite.
pytestmark = pytest.mark.fake_only


def test_each_example_in_the_readme_ends_in_a_report(lab):
    examples = re.findall(r"```sh example\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    (lab.folder / "myProgram").symlink_to(lab.program("demo"))
    env = {"PATH": f"{lab.prefix / 'bin'}:{os.environ['PATH']}"}
    outputs = []
    for example in examples:
        run = lab.run("/bin/sh", "-ec", example, env=env, loading=None)
        outputs.append(run.stdout + run.stderr)
        # The next must not find this one's log.
        for log in lab.folder.glob("*.jsonl"):
            log.unlink()
    assert ["510 launches of 4 kernels" in output for output in outputs] == [True] * 3
    assert ["gld_request" in output for output in outputs] == [False, False, True]


def test_every_link_leads_to_a_file_and_every_page_is_in_the_readme():
    pages = sorted((ROOT / "docs").glob("*.md"))
    links = {
        page: {
            (page.parent / target).resolve()
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
        }
        for page in [ROOT / "README.md", *pages]
    }
    assert [link for found in links.values() for link in found if not link.exists()] == []
    assert [page for page in pages if page.resolve() not in links[ROOT / "README.md"]] == []


def test_every_link_to_a_heading_finds_it():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text().lower(), re.MULTILINE)
        return {re.sub(r"[^\w\- ]", "", heading).replace(" ", "-") for heading in headings}

    links = [
        (page.parent / (file or page.name), anchor)
        for page in (ROOT / "docs").glob("*.md")
        for file, anchor in re.findall(r"\]\(([\w.-]*)#([^)]+)\)", page.read_text())
    ]
    assert links
    assert [(page.name, anchor) for page, anchor in links if anchor not in anchors(page)] == []


def test_includes_follow_the_arrows_of_the_architecture_page():
    chains = re.findall(r"\w+(?: -> \w+)+", (ROOT / "docs/architecture.md").read_text())
    arrows = {pair for chain in chains for pair in pairwise(chain.split(" -> "))}

    def below(folder):
        return {folder}.union(*(below(to) for start, to in arrows if start == folder))

    includes = {
        (path.relative_to(top).parts[0], included)
        for top in (ROOT / "libprof", ROOT / "tools/gpuprofile")
        for path in [*top.glob("*/**/*.h"), *top.glob("*/**/*.cpp")]
        for included in re.findall(r'^#include "(\w+)/', path.read_text(), re.MULTILINE)
    }
    assert ("capture", "cupti") in includes
    shared = below("settings") | below("names")
    assert {
        (folder, included)
        for folder, included in includes
        if included not in below(folder) | (set() if folder in shared else shared)
    } == set()
