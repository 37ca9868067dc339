"""Builds recipes: the calls that make an object, and those on it."""

from __future__ import annotations

import operator
import re
from collections.abc import AsyncIterator, Callable, Mapping, Set
from functools import cache
from itertools import chain, islice, repeat
from types import BuiltinMethodType, MethodType
from typing import Any, TypeVar, cast

from mumt.equality import own_answer
from mumt.state import LAYOUTS

from .batches import Target
from .comparisons import do_classes, do_compare, do_given, do_same
from .errors import Lacks, class_names, mark_invalid_input
from .lambdas import ARITHMETIC, do_lambda
from .loading import OMITTED, has_plain_hints
from .objects import IS_OBJECT, MAKERS, defines, described_members, drained
from .sequences import apply, trace
from .targets import TARGETS
from .values import HashableRecipe, collected, finish, hashable, listed, package_of, public_fields

Question = TypeVar("Question", bound=Callable[..., Any])


def per_class(question: Question) -> Question:
    """`functools.cache`, whose own hints do not take a class for hashable."""
    return cast(Question, cache(question))


# Each comparison's method, and the one that the right side answers with.
COMPARISONS = {
    "<": ("__lt__", "__gt__"),
    "<=": ("__le__", "__ge__"),
    ">": ("__gt__", "__lt__"),
    ">=": ("__ge__", "__le__"),
}
MASKS = dict(zip("== != < <= > >=".split(), (getattr(operator, name) for name in "eq ne lt le gt ge".split())))
# How Python itself says that no method took the operands.
NO_OPERATOR = re.compile("unsupported operand|can only concatenate|can't concat|can't multiply|.* indices must be")
CALLBACKS: dict[str, Callable[..., Any]] = {
    "identity": lambda x: x,
    "negate": lambda x: -x,
    "double": lambda x: 2 * x,
    "is_positive": lambda x: x > 0,
    "add": lambda a, b: a + b,
    "compare": lambda a, b: int(a > b) - int(a < b),
}


def plain_methods(value: Any) -> list[str]:
    """The public ones that need no argument."""
    import inspect

    def is_plain(name: str) -> bool:
        try:
            inspect.signature(getattr(value, name)).bind()
        except (TypeError, ValueError):
            return False
        return True

    kind = type(value)
    return [name for name in dir(kind) if name[0] != "_" and inspect.isroutine(getattr(kind, name)) and is_plain(name)]


# Each built-in, and the methods of which a class must define one.
BUILTINS: dict[str, tuple[Callable[..., Any], str]] = {
    "neg": (operator.neg, "__neg__"),
    "pos": (operator.pos, "__pos__"),
    "invert": (operator.invert, "__invert__"),
    "abs": (abs, "__abs__"),
    "len": (len, "__len__"),
    "bool": (bool, ""),
    "str": (str, "__str__ __repr__"),
    "repr": (repr, "__repr__"),
    "hash": (hash, "__hash__"),
    "setattr": (setattr, ""),
    "int": (int, "__int__ __index__"),
    "float": (float, "__float__ __index__"),
    "round": (round, "__round__"),
    "list": (listed, "__iter__ __getitem__"),
    "fields": (lambda value: {name: getattr(value, name) for name in public_fields(value) if hasattr(value, name)}, ""),
    "methods": (plain_methods, ""),
    "reversed": (lambda items: listed(reversed(items)), "__reversed__ __getitem__"),
}


def lacking(operation: str, *operands: Any) -> Lacks:
    return Lacks("TypeError", f"there is no `{operation}` for {' and '.join(type(arg).__name__ for arg in operands)}")


@per_class
def offers(kind: type, methods: str) -> bool:
    """Whether it is a class of objects, and has one of these methods, or none is needed."""
    found = (name in vars(base) for name in methods.split() for base in kind.__mro__[:-1])
    return IS_OBJECT[kind] and (not methods or any(found))


@per_class
def needs_settling(kind: type) -> bool:
    return hasattr(kind, "__await__") or kind.__name__ == "LazyFrame"


def settled(result: Any) -> Any:
    """The result as mumt was told of it."""
    return collected(finish(result) if hasattr(type(result), "__await__") else result)


def member_of(receiver: Any, name: str) -> Any:
    kind = type(receiver)
    try:
        return getattr(receiver, name)
    except AttributeError:
        if any(name in vars(base) for base in kind.__mro__):  # A property's own code raised it.
            raise
    raise Lacks("AttributeError", f"{kind.__name__} has no `{name}`")


# By class and name, the parameters of a method whose arguments need converting.
METHOD_PARAMETERS: dict[tuple[type, str], Any] = {}


def converting_parameters(kind: type, name: str, method: Any) -> Any:
    # To pandas a tuple is one label and a list is several, whatever its hints allow.
    is_exempt = not hasattr(kind, name) or package_of(kind) in ("pandas", "polars")
    if is_exempt or has_plain_hints(getattr(method, "__func__", method)):
        return None
    from .conversion import Parameters

    parameters = Parameters(method)
    return parameters if parameters.converts else None


def do_method(name: str, args: list[Any], keywords: dict[str, Any] | None = None) -> Any:
    if not IS_OBJECT[type(args[0])] and name != "__call__":
        raise lacking(name, args[0])
    return do_any_method(name, args, keywords)


def do_any_method(name: str, args: list[Any], keywords: dict[str, Any] | None = None) -> Any:
    receiver, *rest = args
    method, key = member_of(receiver, name), (type(receiver), name)
    if not callable(method):
        raise Lacks("TypeError", f"`{name}` of {type(receiver).__name__} is not a method")
    if rest or keywords:
        if key not in METHOD_PARAMETERS:
            METHOD_PARAMETERS[key] = converting_parameters(*key, method)
        if parameters := METHOD_PARAMETERS[key]:
            rest, keywords = parameters.build_positional(rest), parameters.build_named(keywords or {})
            args[1:] = rest  # For `after`, which wants what the method got.
    result = method(*rest, **keywords) if keywords else method(*rest)
    return settled(result) if needs_settling(type(result)) else result


def stand_in(receiver: Any, name: str) -> Callable[..., Any] | None:
    """What a sequence calls in the place of a method whose arguments are converted, or of an attribute."""
    kind = type(receiver)
    if not callable(getattr(kind, name, None)):
        return lambda *args: call_or_read(receiver, name, args)
    if (kind, name) not in METHOD_PARAMETERS:
        METHOD_PARAMETERS[kind, name] = converting_parameters(kind, name, getattr(receiver, name))
    return (lambda *args: do_any_method(name, [receiver, *args])) if METHOD_PARAMETERS[kind, name] else None


def call_or_read(receiver: Any, name: str, args: tuple[Any, ...]) -> Any:
    if args:
        return do_any_method(name, [receiver, *args])
    member = member_of(receiver, name)
    return member() if callable(member) else member


def do_after(name: str, args: list[Any], keywords: dict[str, Any] | None = None) -> Any:
    do_method(name, args, keywords)
    return args[0]


def do_attribute(name: str, args: list[Any]) -> Any:
    receiver = args[0]
    # A column may share its name with a member of the frame, such as `size`.
    if LAYOUTS[type(receiver)].is_table and name in getattr(receiver, "columns", ()):
        return receiver[name]
    found = member_of(receiver, name)
    if isinstance(found, (MethodType, BuiltinMethodType)):
        raise Lacks("AttributeError", f"`{name}` of {type(receiver).__name__} is a method: write `{name}()`")
    return settled(found) if needs_settling(type(found)) else found


@per_class
def comparers(name: str, left: type, right: type) -> list[tuple[Any, bool]]:
    """The methods that Python would try, in its order, and whether each takes the right side first."""
    are_members = LAYOUTS[left].is_enum and LAYOUTS[right].is_enum
    if not (IS_OBJECT[left] or IS_OBJECT[right] or are_members) or LAYOUTS[left].is_table or LAYOUTS[right].is_table:
        return []
    sides = [(left, COMPARISONS[name][0], False), (right, COMPARISONS[name][1], True)]
    if right is not left and issubclass(right, left):
        sides.reverse()
    return [(getattr(kind, method), is_swapped) for kind, method, is_swapped in sides if defines(kind, method)]


def compare(name: str, left: Any, right: Any) -> bool:
    if name == "==":
        own = own_answer(left, right) if IS_OBJECT[type(left)] or IS_OBJECT[type(right)] else None
        if own is None:
            raise lacking(name, left, right)
        return own
    for method, is_swapped in comparers(name, type(left), type(right)):
        answer = method(right, left) if is_swapped else method(left, right)
        if answer is True or answer is False:
            return answer
        if getattr(answer, "shape", ()):  # An answer for each item is none for the whole.
            break
        if answer is not NotImplemented:
            return bool(answer)
    raise lacking(name, left, right)


def do_operator(name: str, args: list[Any]) -> Any:
    left, right = args
    try:
        if name in ARITHMETIC:
            if any(IS_OBJECT[type(arg)] or LAYOUTS[type(arg)].is_enum for arg in args):
                return ARITHMETIC[name](left, right)
        elif name == "==" or name in COMPARISONS:
            return compare(name, left, right)
        elif name == "in":
            if offers(type(right), "__contains__ __iter__ __getitem__"):
                return (hashable(left) if isinstance(right, (Mapping, set, frozenset)) else left) in right
        elif offers(type(left), "__getitem__"):
            return left[hashable(right) if isinstance(left, Mapping) else right]
    except TypeError as error:
        # An error from the object's own code has that code in its traceback.
        if (error.__traceback__ and error.__traceback__.tb_next) or not NO_OPERATOR.match(str(error)):
            raise
    raise lacking(name, left, right)


def do_builtin(name: str, args: list[Any]) -> Any:
    if name == "undefined":
        return None
    if name in MAKERS or name == "slice":
        return slice(*args[0]) if name == "slice" else MAKERS[name](args[0])
    function, methods = BUILTINS[name]
    if not offers(type(args[0]), methods):
        raise lacking(name, args[0])
    return function(*args)


def do_slice(_name: str, args: list[Any]) -> Any:
    if not offers(type(args[0]), "__getitem__"):
        raise lacking("[:]", args[0])
    return args[0][slice(*args[1:])]


def nth(items: Any, place: int) -> Any:
    for item in islice(items, place, None):
        return settled(item) if needs_settling(type(item)) else item
    raise LookupError(f"the result had a part {place}, but has none when the call is repeated")


def do_part(_name: str, args: list[Any]) -> Any:
    whole, place = args
    if isinstance(whole, AsyncIterator):
        whole = finish(drained(whole))
    if type(place) is not str:
        return nth(whole, place)
    return nth([whole[place] if isinstance(whole, Mapping) else getattr(whole, place)], 0)


def do_entry(_name: str, args: list[Any]) -> Any:
    whole, place = args
    return nth((item for item, _ in described_members(whole, 0)) if isinstance(whole, Set) else whole.items(), place)


def do_function(number: int, args: list[Any]) -> Callable[..., Any]:
    """One of the spec's functions. Where the caller watches its arguments change, it must not be given copies."""
    target = TARGETS[number]

    def call(*given: Any) -> Any:
        converted = target.convert(*given)
        if any(args) and any(new is not old and type(old) in (list, dict) for old, new in zip(given, converted)):
            raise Lacks("TypeError", "its hints make a copy of the argument")
        result = target.call_converted(*converted)
        return settled(result) if needs_settling(type(result)) else result

    return call


def do_change(_name: str, args: list[Any]) -> Any:
    root, change = args
    result = change(root)
    if needs_settling(type(result)):
        settled(result)
    return root


def argument_after(inner: dict[str, Any], place: int) -> Any:
    step, number, operands = inner["$do"][:3]
    if step != "call":
        built(inner)  # That builds them in their places.
        return operands[place]
    target = TARGETS[number]
    operands = target.convert(*built(operands))
    result = target.call_converted(*operands)
    if needs_settling(type(result)):
        settled(result)
    return operands[place]


def do_observe(number: int, args: list[Any]) -> list[Any]:
    from .observation import observe

    return observe(TARGETS[number], args[0], args[1], settled)


STEPS: dict[str, Callable[..., Any]] = {
    "observe": do_observe,
    "method": do_method,
    "plainmethod": do_any_method,
    "after": do_after,
    "attribute": do_attribute,
    "operator": do_operator,
    "mask": lambda name, args: MASKS[name](*args),
    "builtin": do_builtin,
    "slice": do_slice,
    "part": do_part,
    "entry": do_entry,
    "compare": do_compare,
    "same": do_same,
    "classes": do_classes,
    "given": do_given,
    "callback": lambda name, _args: CALLBACKS[name],
    "lambda": do_lambda,
    "function": do_function,
    "pattern": lambda _name, args: re.compile(f"(?{args[1]}){args[0]}" if args[1] else args[0]),
    "change": do_change,
    "trace": lambda _name, args: trace(stand_in, *args),
    "apply": lambda _name, args: apply(stand_in, *args),
    "omitted": lambda _name, _args: OMITTED,
}
HOLDERS = {list, tuple, set, dict, HashableRecipe}


def built(value: Any, is_argument: bool = True) -> Any:
    """The value with an object in place of each recipe."""
    kind = type(value)
    if kind is not dict and kind is not HashableRecipe:
        return kind([built(item) if type(item) in HOLDERS else item for item in value]) if kind in HOLDERS else value
    # A request is read only once. Taking it apart is fastest, and frees each row's objects with the row.
    recipe = value.pop("$do", None)
    if recipe is None:
        return {built(key): built(item) for key, item in value.items()}
    step, name, args = recipe[0], recipe[1], recipe[2]
    if step == "argument":
        return argument_after(*args)
    if step in ("trace", "apply") and HOLDERS.isdisjoint(map(type, chain.from_iterable(args[1]))):
        return STEPS[step](name, [built(args[0]), args[1]])
    at = 0
    for arg in args:
        if type(arg) in HOLDERS:
            args[at] = built(arg)
        at += 1
    if step != "call":
        return STEPS[step](name, args) if len(recipe) == 3 else STEPS[step](name, args, built(recipe[3]))
    if len(recipe) > 3 and recipe[3]:
        args.append({"**": built(recipe[3])})
    try:
        result = TARGETS[name].call(*args)
    except Exception as error:
        if is_argument and not class_names(error).isdisjoint(TARGETS[name].rejects):
            mark_invalid_input(error)
        raise
    return settled(result) if needs_settling(type(result)) else result


def answer_recipes(request: dict[str, Any]) -> tuple[str, bytes]:
    target, rows = TARGETS[request["id"]], request["rows"]
    if request["op"] == "call":
        return target.answer(map(lambda row: target.call(*built(row)), rows), len(rows))
    # What the function returned before says nothing of these results.
    builder = Target(built, target.function, target.package, target.rejects, target.encoder)
    return builder.answer(map(built, [row[0] for row in rows], repeat(False)), len(rows))
