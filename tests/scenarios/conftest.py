"""Options, marks and fixtures. docs/testing.md explains how scenarios work."""

from pathlib import Path

import pytest

pytest.register_assert_rewrite("counted", "lab", "logs")

from lab import Lab  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--gpu", choices=["fake", "real"], default="fake", help="what to run on")
    parser.addoption("--cupti", help="on a real GPU, the absolute path of the libcupti to use")
    parser.addoption(
        "--prefix",
        type=Path,
        default=Path(__file__).parents[2] / "build",
        help="a build folder, or an install with the gpu-suite component",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    other = {"fake": "real", "real": "fake"}[config.getoption("--gpu")]
    for item in items:
        if item.get_closest_marker(f"{other}_only"):
            item.add_marker(pytest.mark.skip(reason=f"runs on the {other} GPU only"))
        # A GPU's counters serve one process at a time.
        if item.path.name.startswith(("test_counters", "test_source")):
            item.add_marker(pytest.mark.alone)


def pytest_terminal_summary(terminalreporter):
    reports = terminalreporter.getreports("passed") + terminalreporter.getreports("failed")
    figures = [
        text for report in reports for key, text in report.user_properties if key == "figure"
    ]
    if figures:
        terminalreporter.section("measured on this GPU")
        for text in sorted(figures):
            terminalreporter.line(text)


@pytest.fixture
def lab(request, tmp_path):
    option = request.config.getoption
    with Lab(option("--prefix").resolve(), option("--gpu"), tmp_path, option("--cupti")) as opened:
        yield opened


@pytest.fixture
def figure(request):
    """Keeps a line for the summary, unless the GPU is simulated."""

    def keep(text):
        if request.config.getoption("--gpu") == "real":
            request.node.user_properties.append(("figure", text))

    return keep
