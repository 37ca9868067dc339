"""The start of the Python worker, whose other files follow this one in a single text."""

from __future__ import annotations

import sys

# The user's folder joins the path only after the worker's imports, so that no file there can hide them.
sys.path[:] = [entry for entry in sys.path if entry]
sys.dont_write_bytecode = True
