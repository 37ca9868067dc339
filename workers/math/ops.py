"""The operations of `mumt expr` in Python. Where Python raises, mumt takes the IEEE result."""

import math
import operator
from collections.abc import Callable


def __getattr__(name: str) -> Callable[..., float]:
    name = name.removeprefix("op_")
    if name == "div":
        return operator.truediv
    found: Callable[..., float] = getattr(math, name, None) or getattr(operator, name)
    return found if name == "pow" else lambda *args: float(found(*args))
