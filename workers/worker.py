"""mumt's Python worker: loads functions and answers batches of calls. See docs/workers.md."""

from __future__ import annotations

import sys

# The user's folder joins the path only after these imports, so that no file there can hide them.
sys.path[:] = [entry for entry in sys.path if entry]
sys.dont_write_bytecode = True

import gc
import importlib
import json
import os
import struct
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from functools import partial, reduce
from itertools import islice, repeat, starmap
from opcode import opmap
from types import CodeType, FunctionType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:  # Importing typing would slow every start.
    from typing import Any, Optional

    # Encodes, at a given depth, a value that is not a number, text, a list or a dict. `None` gives the plain view.
    Encoder = Optional[Callable[[Any, int], Any]]

DEEPEST = 100
MOST_ITEMS = 5_000_000
NUMBER_CODES: dict[type, str] = {float: "d", int: "q"}
SCALAR_CLASSES = {int, float, str, bool, type(None)}
TEXT_CLASS = {str}
# In JSON, turns each digit into a zero, and what may stand before a number into a comma.
SHAPES = bytes.maketrans(b"123456789[:-", b"000000000,,,")
# Arrays of this many floats travel as their bytes.
LEAST_PACKED = 256
CO_COROUTINE = 0x80
RAISE = bytes([opmap["RAISE_VARARGS"]])
PLAIN_HINTS = [float, int, str, bool, bytes, list, "float", "int", "str", "bool", "bytes", "list"]


class LoadError(Exception):
    """A function that cannot be loaded; the second argument lists the names that do exist."""


class UnsupportedResult(Exception):
    """A result that the protocol cannot carry."""


class Lacks(Exception):
    """An operation that an object does not have, with the name of Python's error for that, and a message."""


class Overdue(BaseException):
    """Ends a mutant's call that has run too long."""


class HashableRecipe(dict):  # type: ignore[type-arg]
    """A recipe that waits in a set or a key until it is built."""

    __hash__ = object.__hash__  # type: ignore[assignment]


def convert_digits(convert: Callable[[Any], Any], number: Any) -> Any:
    """Convert between int and str past Python's limit on digits, and leave the limit as it was."""
    if not hasattr(sys, "get_int_max_str_digits"):
        return convert(number)
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        return convert(number)
    finally:
        sys.set_int_max_str_digits(limit)


def hashable(value: Any) -> Any:
    if type(value) is dict and "$do" in value:
        return HashableRecipe(value)
    return tuple(map(hashable, value)) if type(value) is list else value


def decode_datetime(pair: list[Any]) -> Any:
    from datetime import datetime, timezone

    written = datetime.fromisoformat(pair[0])
    if pair[1] is None:
        return written
    zone = timezone.utc if pair[1] == "UTC" else importlib.import_module("zoneinfo").ZoneInfo(pair[1])
    folds = [written.replace(tzinfo=zone, fold=fold) for fold in (0, 1)]
    return next((it for it in folds if it.utcoffset() == written.utcoffset()), folds[0])


def unpacked(dtype: str, shape: list[int], digits: str) -> Any:
    floats = importlib.import_module("numpy").frombuffer(bytes.fromhex(digits), "<f8")
    return floats.astype(dtype or float).reshape(shape)


DECODERS: dict[str, Callable[[Any], Any]] = {
    "$int": partial(convert_digits, int),
    "$float": float,
    "$decimal": lambda text: importlib.import_module("decimal").Decimal(text),
    "$fraction": lambda text: convert_digits(importlib.import_module("fractions").Fraction, text),
    "$date": lambda text: importlib.import_module("datetime").date.fromisoformat(text),
    "$datetime": decode_datetime,
    "$duration": lambda pair: importlib.import_module("datetime").timedelta(0, *pair),
    "$array": lambda pair: importlib.import_module("numpy").array(pair[1], dtype=pair[0] or None),
    "$packed": lambda parts: unpacked(*parts),
    "$bytes": bytes.fromhex,
    "$set": lambda items: set(map(hashable, items)),
    "$map": lambda pairs: {hashable(key): value for key, value in pairs},
}


def decode(fields: dict[str, Any]) -> Any:
    if len(fields) == 1:
        for tag in fields:
            if tag in DECODERS:
                return DECODERS[tag](fields[tag])
    return fields


def encode(value: Any, depth: int = 0, encoder: Encoder = None) -> Any:
    """A copy of a result that JSON can carry."""
    kind = type(value)
    if kind is float:
        return value if value - value == 0 else {"$float": repr(value)}
    if kind is int:
        if value.bit_length() > 1 << 20:
            raise UnsupportedResult("the integer is too large: the limit is 1048576 bits")
        return value if value.bit_length() < 64 else {"$int": convert_digits(str, value)}
    if kind is str:
        return value if value.isascii() else value.encode("utf-8", "backslashreplace").decode()
    if value is None or kind is bool:
        return value
    if depth >= DEEPEST:
        raise UnsupportedResult(f"the result is nested too deeply: the limit is {DEEPEST} levels")
    if kind is list or kind is tuple:
        return encode_items(value, depth, encoder)
    if kind is dict:
        return encode_fields(value, depth, encoder)
    return (encoder or encode_view)(value, depth)


def encode_items(items: Any, depth: int, encoder: Encoder = None) -> list[Any]:
    taken = list(islice(items, MOST_ITEMS + 1))
    if len(taken) > MOST_ITEMS:
        raise UnsupportedResult(f"the result is too large: the limit is {MOST_ITEMS} items")
    return [encode(item, depth + 1, encoder) for item in taken]


def encode_fields(fields: Mapping[Any, Any], depth: int, encoder: Encoder = None) -> Any:
    if all(type(key) is str and key.isascii() and key[:1] != "$" for key in fields):
        return {key: encode(item, depth + 1, encoder) for key, item in fields.items()}
    return {"$map": [[encode(key, depth + 2), encode(item, depth + 2, encoder)] for key, item in fields.items()]}


def encode_time(value: Any) -> Any:
    """A date, a time of day or a datetime."""
    from datetime import datetime, timezone

    text = value.isoformat()
    if not hasattr(value, "hour"):
        return {"$date": text}
    if not isinstance(value, datetime) or text != datetime.isoformat(value):  # It may have nanoseconds.
        return text
    zone = value.tzinfo
    name = "UTC" if zone is timezone.utc else getattr(zone, "key", None) or getattr(zone, "zone", None)
    return {"$datetime": [text, name if isinstance(name, str) else None]}


def encode_duration(value: Any) -> Any:
    from datetime import timedelta

    if not isinstance(value, timedelta):
        return value.total_seconds() / 86400 if value.seconds or value.microseconds else value.days
    exact = timedelta.__pos__(value)  # A subclass may give the fields another meaning.
    return {"$duration": [exact.days * 86400 + exact.seconds, exact.microseconds]}


def package_of(thing: Any) -> str:
    return str(getattr(thing, "__module__", "")).partition(".")[0]


def collected(value: Any) -> Any:
    return value.collect() if type(value).__name__ == "LazyFrame" and package_of(type(value)) == "polars" else value


def public_fields(value: Any) -> list[str]:
    slots = [name for kind in type(value).__mro__ for name in getattr(kind, "__slots__", ())]
    return [name for name in (*getattr(value, "__dict__", ()), *slots) if name[0] != "_"]


def function_in(member: Any) -> Any:
    """What a property, a cached property, a class method or a static method runs."""
    return next((it for name in ("fget", "func", "__func__") if callable(it := getattr(member, name, None))), member)


def has_own_methods(kind: type) -> bool:
    """Whether the author of a named tuple, a dataclass or their like wrote more than fields and a constructor."""
    for base in (it for it in kind.__mro__ if package_of(it) == package_of(kind)):
        for name, member in vars(base).items():
            function = getattr(function_in(member), "__wrapped__", function_in(member))
            if type(function) is FunctionType and not name.endswith(("init__", "__new__", "annotate_func__")):
                if function.__globals__.get("__name__") == base.__module__ and function.__code__.co_filename[0] != "<":
                    return True
    return False


def is_enum(value: Any) -> bool:
    return hasattr(type(value), "__members__")


def encode_view(value: Any, depth: int, encoder: Encoder = None) -> Any:
    """Anything as the nearest plain value. `encoder` is for its parts."""
    value = collected(value)
    if isinstance(value, Mapping):
        return encode_fields(value, depth, encoder)
    if isinstance(value, (bytes, bytearray, memoryview)):
        return {"$bytes": value.hex()}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return {"$row": encode_items(zip(value._fields, value), depth, encoder)}
    if hasattr(value, "columns") and hasattr(value, "to_dict"):  # a data frame
        return encode_fields({column: list(value[column]) for column in value.columns}, depth, encoder)
    if type(value).__name__ == "ndarray" and value.dtype.kind == "f" and LEAST_PACKED <= value.size <= MOST_ITEMS:
        return {"$packed": [str(value.dtype), value.shape, value.astype("<f8").tobytes().hex()]}
    if hasattr(value, "tolist") and type(plain := value.tolist()) is not type(value):  # numpy and its like
        if getattr(getattr(value, "dtype", None), "kind", "?") in "fiub" and type(plain) is list:
            return {"$array": [str(value.dtype), encode(plain, depth)]}
        return encode(plain, depth, encoder)
    if is_enum(value) and issubclass(type(value), (float, int, str)) and value.name is not None:
        return {"$member": [value.name, encode(value.value, depth + 1)]}
    if isinstance(value, (float, int)):
        return encode(float(value) if isinstance(value, float) else int(value))
    if isinstance(value, str):
        return encode(str.__str__(value))
    if is_enum(value):
        return value.name
    if isinstance(value, Set):
        return {"$set": encode_items(value, depth)}
    if isinstance(value, (Sequence, Iterator, type({}.values()))):
        return encode_items(value, depth, encoder)
    if hasattr(value, "__await__"):
        return encode(finish(value), depth + 1, encoder)
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas's missing values
        return None
    if isinstance(value, complex) or (hasattr(value, "imag") and value.imag):
        return encode_fields({"real": value.real, "imag": value.imag}, depth)
    if hasattr(value, "quantize") and value.is_finite():  # a decimal
        return {"$decimal": str(value)}
    if type(getattr(value, "denominator", None)) is int:
        return {"$fraction": "/".join(convert_digits(str, it) for it in (value.numerator, value.denominator))}
    if hasattr(value, "__float__"):
        return encode(float(value))
    if hasattr(value, "isoformat"):
        return encode_time(value)
    if hasattr(value, "total_seconds"):
        return encode_duration(value)
    if (names := public_fields(value)) and not isinstance(value, (type, ModuleType)):
        return encode_fields({name: getattr(value, name, None) for name in names}, depth, encoder)
    if not callable(value) and " at 0x" not in str(value):
        return encode(str(value))
    raise UnsupportedResult(f"a result of type {type(value).__name__} has no fields to compare")


def encode_result(value: Any, depth: int) -> Any:
    """The encoder for results that may have objects."""
    if type(value) in (bytes, set, frozenset):
        return encode_view(value, depth)
    return extension("object")(value, depth)


EVENT_LOOPS: list[Any] = []


def finish(awaitable: Any) -> Any:
    if not EVENT_LOOPS:
        EVENT_LOOPS.append(importlib.import_module("asyncio").new_event_loop())
    return EVENT_LOOPS[0].run_until_complete(awaitable)


def is_users(path: str) -> bool:
    """Whether a file is the user's own, and not part of Python or of an installed package."""
    return os.path.isfile(path) and "-packages" not in path and not path.startswith(os.path.dirname(os.__file__))


# A mutant may raise on every call, and asking the file system each time would be most of its cost.
SHOWN_PATHS: dict[str, str] = {}
# Each is told of an error that is not rejected; and of the reply, if the error ended a load.
ON_ERROR: list[Callable[[BaseException, dict[str, Any] | None], None]] = []


def shown_path(path: str) -> str:
    """Empty unless the file is the user's own."""
    if path not in SHOWN_PATHS:
        SHOWN_PATHS[path] = os.path.relpath(path) if is_users(path) else ""
    return SHOWN_PATHS[path]


def package_paths(module: ModuleType, function: Any) -> tuple[str, ...]:
    """How the paths start of the files in a function's package."""
    starts = []
    for name in {module.__name__.partition(".")[0], package_of(function)}:
        members = getattr(sys.modules.get(name), "__dict__", {})
        starts += [os.path.join(it, "") for it in members.get("__path__", ())]
        starts += [members.get("__file__", ""), f"<frozen {name}>", f"<frozen {name}."]
    return tuple(filter(None, starts))


def is_deliberate(error: BaseException, package: tuple[str, ...]) -> bool:
    """Whether the author's `raise` or `assert` started it. Raising it again leaves the innermost entry as it was."""
    entry = error.__traceback__
    while entry and entry.tb_next:
        entry = entry.tb_next
    if not entry:
        return False
    code = entry.tb_frame.f_code
    is_own = code.co_filename.startswith(package) or bool(shown_path(code.co_filename))
    return is_own and code.co_code.startswith(RAISE, entry.tb_lasti)


def describe(error: BaseException, rejects: Sequence[str] = (), package: tuple[str, ...] = ()) -> dict[str, Any]:
    if isinstance(error, Lacks):
        return {"lacks": True, "name": error.args[0], "message": error.args[1], "place": None, "rejected": False}
    if isinstance(error, Overdue):
        return {"timed_out": True, "name": "timed out", "message": "it ran far too long", "rejected": True}
    kinds = type(error).__mro__
    names = {kind.__name__ for kind in kinds} | {f"{kind.__module__}.{kind.__name__}" for kind in kinds}
    try:
        message = f"exit({error.code!r}) was called" if isinstance(error, SystemExit) else str(error)
    except Exception:
        message = ""
    rejected = not names.isdisjoint(rejects)
    place, frame = None, error.__traceback__
    while frame and not rejected:
        if path := shown_path(frame.tb_frame.f_code.co_filename):
            place = f"{path}:{frame.tb_lineno}"
        frame = frame.tb_next
    described = {"name": type(error).__name__, "message": encode(message[:2000]), "place": place, "rejected": rejected}
    return {**described, "is_deliberate": True} if is_deliberate(error, package) else described


FILES: dict[str, ModuleType] = {}
# Text to run in place of a file's, by its real path.
OVERRIDES: dict[str, str] = {}


def claim_package(folder: str) -> bool:
    """Import an installed package `pkg` before its own `pkg.py` can hide it. Tell whether `folder` is one."""
    name = os.path.basename(folder)
    if not name.isidentifier() or not os.path.isfile(os.path.join(folder, f"{name}.py")):
        return False
    search_path = sys.path[:]
    try:
        # Any folder beside the spec would pass for a package.
        if os.getcwd() in sys.path:
            sys.path.remove(os.getcwd())
        sys.path[:] = [entry for entry in sys.path if entry != folder]
        spec = importlib.import_module("importlib.util").find_spec(name)
        if os.path.realpath(folder) not in map(os.path.realpath, spec and spec.submodule_search_locations or ()):
            return False
        sys.path[:] = [entry for entry in search_path if entry != folder]
        importlib.import_module(name)
        return True
    except ValueError:  # The name already stands for a file that was loaded by its path.
        return False
    finally:
        sys.path[:] = search_path


def import_file(relative: str) -> ModuleType:
    path = os.path.abspath(relative)
    if path in FILES:
        return FILES[path]
    if not os.path.isfile(path):
        folder = os.path.dirname(relative)
        siblings = os.listdir(folder or ".") if os.path.isdir(folder or ".") else []
        raise LoadError(f"there is no file `{relative}`", relative, [os.path.join(folder, it) for it in siblings])
    root, name = os.path.split(path[: -len(".py")])
    package = ""
    while os.path.isfile(os.path.join(root, "__init__.py")) or claim_package(root):
        root, parent = os.path.split(root)
        package = f"{parent}.{package}".rstrip(".")
    sys.path[:0] = [root] if root == os.path.dirname(path) else [root, os.path.dirname(path)]
    if package:
        found = importlib.import_module(package if name == "__init__" else f"{package}.{name}")
        if os.path.realpath(found.__file__ or "") != os.path.realpath(path):
            raise LoadError(f"`{relative}` cannot be imported: `{package}` already stands for {found.__file__}")
        FILES[path] = found
        return found
    if getattr(sys.modules.get(name), "__file__", None) == path:
        return sys.modules[name]
    is_taken = name in sys.modules or name in getattr(sys, "stdlib_module_names", ())
    module = ModuleType(f"{name}_{len(FILES)}" if is_taken else name)
    module.__file__ = path
    sys.modules[module.__name__] = module
    # Never from a cached .pyc, which an edit within the same second can leave stale.
    with open(path, "rb") as source:
        code = compile(OVERRIDES.get(os.path.realpath(path)) or source.read(), path, "exec", dont_inherit=True)
    try:
        exec(code, module.__dict__)
    except BaseException:
        del sys.modules[module.__name__]
        raise
    FILES[path] = module
    return module


def import_container(container: str) -> ModuleType:
    if container.endswith(".py"):
        return import_file(container)
    if container.partition(".")[0] == os.path.basename(os.getcwd()):
        claim_package(os.getcwd())
    return importlib.import_module(container)


def main_module(package: ModuleType) -> ModuleType:
    """`pkg.pkg`, if there is one: it speaks for a package that does not export its functions."""
    name = package.__name__.rpartition(".")[2]
    has_one = any(os.path.isfile(os.path.join(it, f"{name}.py")) for it in vars(package).get("__path__", ()))
    return importlib.import_module(f"{package.__name__}.{name}") if has_one else package


def getter(owner: type, name: str, member: Any) -> Any:
    """A property as a function of the object."""
    if callable(function := function_in(member)):
        return function

    def get(self: Any) -> Any:
        return getattr(self, name)

    get.__module__ = owner.__module__
    return get


def find(container: str, symbol: str) -> tuple[ModuleType, Any]:
    module = import_container(container)
    if not hasattr(module, symbol.partition(".")[0]) or isinstance(getattr(module, symbol, None), ModuleType):
        module = main_module(module)
    found: Any = module
    for name in symbol.split("."):
        if not hasattr(found, name):
            known = [it for it in dir(found) if it[0] != "_" and callable(getattr(found, it, None))]
            raise LoadError(f"`{container}` has no `{symbol}`", name, known)
        owner, found = found, getattr(found, name)
        if isinstance(owner, type) and not callable(found) and hasattr(found, "__get__"):
            found = getter(owner, name, found)
    if not callable(found):
        raise LoadError(f"`{symbol}` is not a function: its type is {type(found).__name__}")
    return module, found


def read_signature(function: Any, **options: Any) -> Any:
    import inspect

    if sys.version_info >= (3, 14):
        options["annotation_format"] = importlib.import_module("annotationlib").Format.FORWARDREF
    return inspect.signature(function, **options)


def by_keyword(function: Any, params: list[str], fixed: dict[str, Any]) -> list[str]:
    """Check the parameters against the signature. Return those that must be passed by name."""
    if type(function) is FunctionType and not fixed and not hasattr(function, "__wrapped__"):
        code: CodeType = function.__code__
        if code.co_argcount == len(params) and not code.co_kwonlyargcount:
            return []
    try:
        # A decorator may supply or take arguments of its own, so a wrapper speaks first.
        signature = read_signature(function, follow_wrapped=False)
    except (TypeError, ValueError):
        try:
            signature = read_signature(function)
        except (TypeError, ValueError):
            return []
    own = list(signature.parameters.values())
    named = [it.name for it in own if it.kind in (it.POSITIONAL_OR_KEYWORD, it.KEYWORD_ONLY)]

    def is_positional(at: int) -> bool:
        if at < len(own) and own[at].kind is not own[at].KEYWORD_ONLY and own[at].name not in fixed:
            skips_a_default = own[at].default is not own[at].empty and own[at].name != params[at]
            return not (skips_a_default and params[at] in named)
        return params[at] not in named

    count = next((at for at in range(len(params)) if not is_positional(at)), len(params))
    try:
        signature.bind(*params[:count], **dict.fromkeys(params[count:]), **fixed)
    except TypeError as error:
        given = f"{len(params)} parameter{'' if len(params) == 1 else 's'}"
        name = getattr(function, "__name__", "the function")
        raise LoadError(f"the spec gives {given}, which `{name}{signature}` cannot take: {error}") from None
    return params[count:]


def adapt(function: Any, params: list[str] | None, fixed: dict[str, Any]) -> Callable[..., Any]:
    """`function` as one that takes the spec's arguments by position."""
    keywords = [] if params is None else by_keyword(function, params, fixed)
    if params is not None and not keywords and not any(isinstance(it, (list, dict)) for it in fixed.values()):
        return partial(function, **fixed) if fixed else function
    from copy import deepcopy

    def call(*args: Any) -> Any:
        named = deepcopy(fixed) if fixed else {}
        if keywords:
            named.update(zip(keywords, args[-len(keywords) :]))
            args = args[: -len(keywords)]
        elif params is None and args and type(args[-1]) is dict and list(args[-1]) == ["**"]:
            named.update(args[-1]["**"])
            args = args[:-1]
        return function(*args, **named)

    return call


def constants(module: ModuleType, function: Any) -> dict[str, Any]:
    """The source files that bear on a function, and the numbers that its module has computed."""

    def file_of(thing: Any) -> str:
        owner = thing if isinstance(thing, ModuleType) else sys.modules.get(getattr(thing, "__module__", ""))
        return getattr(owner, "__file__", None) or ""

    members = [value for name, value in vars(module).items() if name[:2] != "__"]
    used = {file_of(it) for it in members if type(it) in (ModuleType, FunctionType, type)}
    # A package may present a class as its own, but the constructor still tells where it was written.
    constructor = vars(function).get("__init__") if isinstance(function, type) else None
    sources = [file_of(constructor) or file_of(function) or file_of(module), *sorted(filter(is_users, used))]
    numbers = [it for it in members if type(it) in NUMBER_CODES and abs(it) < 1e300]
    return {"sources": [it for it in sources if it.endswith(".py")], "constants": encode(numbers)}


def copied(value: Any, depth: int = 0) -> Any:
    """A quick copy of lists and records of scalars, which have yet to be checked. It raises for anything else."""
    kind = type(value)
    if (kind is list or kind is tuple) and depth < DEEPEST:
        is_flat = SCALAR_CLASSES.issuperset(map(type, value))
        return value[:] if is_flat else list(map(copied, value, repeat(depth + 1)))
    if kind is dict and depth < DEEPEST and TEXT_CLASS.issuperset(map(type, value)):
        is_flat = SCALAR_CLASSES.issuperset(map(type, value.values()))
        return value.copy() if is_flat else dict(zip(value, map(copied, value.values(), repeat(depth + 1))))
    if kind in SCALAR_CLASSES:
        return value
    raise UnsupportedResult


class Target:
    batches = 0

    def __init__(
        self, call: Callable[..., Any], function: Any, package: tuple[str, ...], rejects: list[str], encoder: Encoder
    ) -> None:
        self.call = call
        self.function = function
        self.package = package
        self.rejects = rejects
        self.encoder = encoder
        self.returns_scalars = False
        # Until a result proves otherwise, all are taken for plain data.
        self.is_plain = True

    def drain(self, source: Iterator[Any], count: int) -> tuple[list[Any], list[tuple[int, dict[str, Any]]]]:
        """Run the calls at C speed, and come back to them after each exception."""
        Target.batches += 1
        values: list[Any] = []
        errors = []
        while len(values) < count:
            try:
                values.extend(source)
                if len(values) < count:  # The target's own StopIteration ended the loop.
                    raise StopIteration
            except BaseException as error:
                errors.append((len(values), describe(error, self.rejects, self.package)))
                for tell in () if errors[-1][1]["rejected"] else ON_ERROR:
                    tell(error, None)
                values += [None] * (count - len(values) if isinstance(error, Overdue) else 1)
        return values, errors

    def keep(self, result: Any) -> Any:
        """A result is copied at once: the next call may change it."""
        if self.is_plain:
            try:
                return copied(result)
            except UnsupportedResult:
                self.is_plain = False
        return Encoded(encode(result, 0, self.encoder))

    def answer(self, results: Iterator[Any], count: int) -> tuple[str, bytes]:
        is_raw, is_encoded = self.returns_scalars, not (self.returns_scalars or self.is_plain)
        careful = map(encode, results, repeat(0), repeat(self.encoder))
        values, errors = self.drain(results if is_raw else careful if is_encoded else map(self.keep, results), count)
        kinds = set(map(type, values))
        if is_raw and kinds == {sys.modules.get("numpy") and sys.modules["numpy"].float64}:
            kinds = {float}
        self.returns_scalars = kinds <= {float, int} or (kinds <= {str, bool} and self.is_plain)
        if len(kinds) == 1 and (code := NUMBER_CODES.get(next(iter(kinds)))):
            try:
                return code, array(code, values).tobytes()
            except OverflowError:
                pass
        if not is_encoded and (kinds <= SCALAR_CLASSES if is_raw else self.is_plain):
            if reply := as_plain_json({"results": values, "errors": errors}):
                return reply
            self.is_plain = False
        for at in range(0 if is_encoded else count):
            try:
                values[at] = values[at].value if type(values[at]) is Encoded else encode(values[at], 0, self.encoder)
            except BaseException as error:
                errors.append((at, describe(error, self.rejects, self.package)))
                values[at] = None
        return as_json({"results": values, "errors": errors})


class Encoded:
    def __init__(self, value: Any) -> None:
        self.value = value


TARGETS: dict[int, Target] = {}


def as_json(reply: dict[str, Any]) -> tuple[str, bytes]:
    return "J", json.dumps(reply, separators=(",", ":"), check_circular=False).encode()


def as_plain_json(reply: dict[str, Any]) -> tuple[str, bytes] | None:
    """`None` if something in it may need a tag or meet a limit: a NaN, a long integer, a `$` key, a huge list."""
    try:
        payload = json.dumps(reply, separators=(",", ":"), check_circular=False, allow_nan=False, ensure_ascii=False)
        encoded = payload.encode()
    except (ValueError, RecursionError):
        return None
    shapes = encoded.translate(SHAPES)
    is_doubtful = b"," + b"0" * 19 in shapes or b'"$' in encoded or len(encoded) > MOST_ITEMS
    return None if is_doubtful else ("J", encoded)


def with_array_columns(call: Callable[..., Any]) -> Callable[..., Any]:
    """Code that uses numpy gets each numeric column of a batch as one array."""
    numpy = sys.modules["numpy"]

    def column(values: list[Any]) -> Any:
        is_numeric = all(isinstance(it, (int, float, numpy.ndarray)) for it in values)
        return numpy.array(values) if is_numeric and len(set(map(numpy.shape, values))) == 1 else values

    return lambda *columns: call(*map(column, columns))


def has_plain_hints(function: Any) -> bool:
    """Whether no argument can need converting, which spares most loads the code for that."""
    if type(function) is not FunctionType or hasattr(function, "__wrapped__"):
        return type(function) is type(len)
    try:
        hints = function.__annotations__
    except Exception:  # From Python 3.14 they are evaluated only now, and may name what was never imported.
        return False
    defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
    return all(name == "return" or it in PLAIN_HINTS for name, it in hints.items()) and not any(map(is_enum, defaults))


def load(request: dict[str, Any]) -> dict[str, Any]:
    KEPT_CODE.update((key, request[key]) for key in ("extension", "conversion") if request.get(key))
    module, function = find(request["container"], request["symbol"])
    params, fixed = request["params"], request["fixed"]
    if has_plain_hints(function):
        call = adapt(function, params, fixed)
    else:
        call = handler("convert", request["conversion"])(function, params, fixed)
    if request["arrays"]:
        importlib.import_module("numpy")
    if request["batch"] and "numpy" in sys.modules:
        call = with_array_columns(call)
    if request.get("frames"):
        call = extension("frames")(call, function, request)
    encoder = encode_result if request.get("objects") else None
    TARGETS[request["id"]] = Target(call, function, package_paths(module, function), request["rejects"], encoder)
    calling = {
        "is_class": isinstance(function, type),
        "is_property": params == ["self"] and not callable(reduce(getattr, request["symbol"].split("."), module)),
        "is_async": type(function) is FunctionType and bool(function.__code__.co_flags & CO_COROUTINE),
        "keywords": len(by_keyword(function, params, fixed)) if params else 0,
        "converts": not has_plain_hints(function) and HANDLERS["parameters"](function).converts,
    }
    return {**constants(module, function), "executable": sys.executable, **calling}


HANDLERS: dict[str, Callable[..., Any]] = {"load": load}
# What came with a load, by its key there, and is run only once a call needs it.
KEPT_CODE: dict[str, str] = {}


def handler(name: str, code: str) -> Callable[..., Any]:
    """What few runs need is sent along when one does, so that the others start sooner."""
    for part in code.split("\0") if name not in HANDLERS else ():
        exec(part, globals())
    return HANDLERS[name]


def extension(name: str) -> Callable[..., Any]:
    """A handler for objects, recipes or frames."""
    return HANDLERS.get(name) or handler(name, KEPT_CODE["extension"])


def answer_request(request: dict[str, Any]) -> Any:
    try:
        return handler(request["op"], request.get("code", ""))(request)
    except LoadError as error:
        return dict(zip(("error", "wanted", "known"), error.args))
    except BaseException as error:
        cause = describe(error)
        place = f" at {cause['place']}" if cause["place"] else ""
        reply: dict[str, Any] = {}
        reply["error"] = f"importing `{request['container']}` failed{place}: {cause['name']}: {cause['message']}"
        if isinstance(error, SyntaxError):
            reply["cause"] = "malformed"
        if isinstance(error, ImportError):
            reply["help"] = f"the interpreter is {sys.executable}; activate the right environment or set MUMT_PYTHON"
        for tell in ON_ERROR:
            tell(error, reply)
        return reply


def answer_columns(payload: bytes) -> tuple[str, bytes]:
    number, count, width = struct.unpack_from("<III", payload)
    view = memoryview(payload)[len(payload) - 8 * count * width :]
    codes: Any = payload[12 : 12 + width].decode()
    columns = [view[8 * count * at : 8 * count * (at + 1)].cast(code).tolist() for at, code in enumerate(codes)]
    return TARGETS[number].answer(map(TARGETS[number].call, *columns), count)


def uncollected(parse: Callable[..., Any], payload: bytes, **options: Any) -> Any:
    """A request has no cycles, and looking for them would take a third of the time."""
    was_collecting = gc.isenabled()
    gc.disable()
    request = parse(payload, **options)
    if was_collecting:
        gc.enable()
    return request


def parse_request(payload: bytes) -> Any:
    # Recipes are not decoded but built, so they alone need no hook.
    has_tags = b'{"$' in payload and payload.count(b'{"$') > payload.count(b'{"$do"')
    return uncollected(json.loads, payload, object_hook=decode if has_tags else None)


def answer_pickle(payload: bytes) -> tuple[str, bytes]:
    number, rows = uncollected(importlib.import_module("_pickle").loads, payload)
    return TARGETS[number].answer(starmap(TARGETS[number].call, rows), len(rows))


def answer_json(payload: bytes) -> tuple[str, bytes]:
    request = parse_request(payload)
    if request["op"] == "cover":
        return as_json(handler("cover", request.get("code", ""))(request))
    if request["op"] == "do" or request.get("recipes"):
        reply: tuple[str, bytes] = extension("recipes")(request)
        return reply
    if request["op"] != "call":
        return as_json(answer_request(request))
    target = TARGETS[request["id"]]
    return target.answer(starmap(target.call, request["rows"]), len(request["rows"]))


def answer_frame(kind: bytes, payload: bytes) -> tuple[str, bytes]:
    return {b"B": answer_columns, b"K": answer_pickle}.get(kind, answer_json)(payload)


def serve() -> None:
    # Copies are not inherited, so a process that the target starts cannot hold the pipes open.
    with open(os.dup(3), "rb") as requests, open(os.dup(4), "wb") as replies:
        os.close(3)
        os.close(4)
        sys.path.insert(0, os.getcwd())
        sys.argv = ["mumt"]
        while header := requests.read(5):
            length, kind = struct.unpack("<Ic", header)
            code, payload = answer_frame(kind, requests.read(length))
            replies.write(struct.pack("<Ic", len(payload), code.encode()) + payload)
            replies.flush()


if __name__ == "__main__":  # A test that is a relation runs this file as a module of its own process.
    serve()
