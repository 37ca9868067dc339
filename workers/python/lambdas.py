"""Makes functions from the trees of a relation's lambdas."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

from .values import hashable

Compiled = Callable[[dict[str, Any]], Any]

ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "@": operator.matmul,
}
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    **ARITHMETIC,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "is": operator.is_,
    "is not": operator.is_not,
    "in": lambda item, whole: item in whole,
    "not in": lambda item, whole: item not in whole,
    "[]": lambda whole, key: whole[hashable(key) if isinstance(whole, Mapping) else key],
}
BUILTINS: dict[str, Callable[..., Any]] = {
    **{own.__name__: own for own in (abs, int, float, bool, str, len, min, max, sum, setattr)},
    **{name: getattr(math, name) for name in ("floor", "ceil", "sqrt")},
    **{name: getattr(str, name) for name in ("lower", "upper", "strip", "startswith", "endswith")},
    "neg": operator.neg,
    "sign": lambda x: int(x > 0) - int(x < 0),
}


def call_method(name: str, args: list[Any], keywords: list[str]) -> Any:
    count = len(args) - len(keywords)
    if not hasattr(args[0], name) and name in BUILTINS:
        return BUILTINS[name](*args)
    return getattr(args[0], name)(*args[1:count], **dict(zip(keywords, args[count:])))


def compare(_name: str, sides: list[Any], symbols: list[str]) -> Any:
    held = True
    for symbol, left, right in zip(symbols, sides, sides[1:]):
        held = held and OPERATORS[symbol](left, right)
    return held


# Each takes the node's name, the values of all its operands, and its words.
NODES: dict[str, Callable[[str, list[Any], list[str]], Any]] = {
    "operator": lambda name, args, _: OPERATORS[name](*args),
    "builtin": lambda name, args, _: BUILTINS[name](*args),
    "compare": compare,
    "method": call_method,
    "not": lambda _, args, __: not args[0],
    "list": lambda _, args, __: args,
    "record": lambda _, args, __: dict(zip(map(hashable, args[::2]), args[1::2])),
    "slice": lambda _, args, __: args[0][slice(*args[1:])],
    "field": lambda name, args, _: args[0][name] if type(args[0]) is dict else getattr(args[0], name),
    "call": lambda _, args, __: args[0](*args[1:]),
}


def compiled(tree: list[Any]) -> Compiled:
    kind, name, operands, words = tree
    if kind == "constant":
        return lambda _: operands[0]
    if kind == "parameter":
        return operator.itemgetter(name)
    parts = [compiled(operand) for operand in operands]
    if kind == "if":
        return lambda names: parts[0](names) if parts[1](names) else parts[2](names)
    if kind == "and":
        return lambda names: parts[0](names) and parts[1](names)
    if kind == "or":
        return lambda names: parts[0](names) or parts[1](names)
    apply = NODES[kind]
    return lambda names: apply(name, [part(names) for part in parts], words)


def do_lambda(_text: str, args: list[Any]) -> Callable[..., Any]:
    from inspect import Parameter, Signature

    params, body = args[0], compiled(args[1])

    def function(*given: Any, **named: Any) -> Any:
        names = dict(zip(params, given), **named)
        if len(given) + len(named) != len(params):
            raise TypeError(f"the lambda takes {len(params)} arguments, and was given {len(given) + len(named)}")
        return body(names)

    # Some code asks how many arguments a function takes.
    signature = Signature([Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in params])
    vars(function)["__signature__"] = signature
    return function
