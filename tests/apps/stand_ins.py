"""Shared libraries that stand in for the system's."""

import shutil
import subprocess

import pytest


def shared_library(path, source):
    """Compiles the C++ source to this path, and returns the path."""
    if not shutil.which("c++"):
        pytest.skip("needs a compiler")
    words = ["c++", "-shared", "-fPIC", "-x", "c++", "-", "-o", path]
    subprocess.run(words, input=source, text=True, check=True)
    return path
