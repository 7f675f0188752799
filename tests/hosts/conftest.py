"""These tests share the helpers of tests/apps, and find the program in the same way."""

import sys
from pathlib import Path

import pytest
from network import why_unavailable

sys.path.insert(0, str(Path(__file__).parents[1] / "apps"))


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="also more hosts, delays and faults")


def pytest_configure(config):
    config.addinivalue_line("markers", "long: runs only with --long")


def pytest_collection_modifyitems(config, items):
    items[:] = [one for one in items if config.getoption("long") or "long" not in one.keywords]
    if why := why_unavailable():
        for item in items:
            item.add_marker(pytest.mark.skip(reason=why))
