"""Metamorphic testing: relations written as Python tests. The package also carries the `mumt` program."""

from mumt.claims import assume, close
from mumt.decorator import relation

__all__ = ["assume", "close", "relation"]
