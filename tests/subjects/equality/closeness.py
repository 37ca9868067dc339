"""Runs `mumt.close` on every maker's copies and changes, and prints the makers for which it has no answer."""

import inspect

import mumt
import packaged
import standard

unknown = set()
for module in (standard, packaged):
    for name, make in inspect.getmembers(module, inspect.isfunction):
        for seed, change in ((seed, change) for seed in (1, 7) for change in range(10)):
            try:
                assert mumt.close(make(seed, change), make(seed, 0)) == (change == 0), (name, seed, change)
            except TypeError as error:
                assert "unknown" in str(error)
                unknown.add(name)
print(*sorted(unknown))
