"""Metamorphic testing. This package carries the `mumt` program and its pytest plugin, and has no interface."""
