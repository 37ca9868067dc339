"""Imports the code under test, and fits a function to the parameters of the spec."""

from __future__ import annotations

import builtins
import importlib
import os
import sys
from collections.abc import Callable, Mapping
from functools import partial
from types import CodeType, FunctionType, ModuleType

from .errors import is_users
from .values import NUMBER_CODES, encode, function_in, is_enum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PLAIN_HINTS = [float, int, str, bool, bytes, list, "float", "int", "str", "bool", "bytes", "list"]


class LoadError(Exception):
    """A function that cannot be loaded; the second argument lists the names that do exist."""


FILES: dict[str, ModuleType] = {}
# Text to run in place of a file's, by its real path.
OVERRIDES: dict[str, str] = {}


def override(path: str, text: str) -> None:
    """From now on this file alone has other text, and each file is imported afresh."""
    FILES.clear()
    OVERRIDES.clear()
    OVERRIDES[path] = text


def loaded_files() -> list[str]:
    """A lazy module would load if it were asked itself."""
    modules = (module for module in list(sys.modules.values()) if issubclass(type(module), ModuleType))
    files = (ModuleType.__getattribute__(module, "__dict__").get("__file__") for module in modules)
    return [os.path.realpath(file) for file in files if isinstance(file, str)]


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


def is_package(folder: str) -> bool:
    return os.path.basename(folder).isidentifier() and os.path.isfile(os.path.join(folder, "__init__.py"))


def import_root(folder: str) -> str:
    """Where the names of a folder's modules start. On the path, a package's modules would hide others."""
    return import_root(os.path.dirname(folder)) if is_package(folder) else folder


def import_file(relative: str) -> ModuleType:
    path = os.path.abspath(relative)
    if path in FILES:
        return FILES[path]
    if not os.path.isfile(path):
        folder = os.path.dirname(relative)
        siblings = os.listdir(folder or ".") if os.path.isdir(folder or ".") else []
        raise LoadError(f"there is no file `{relative}`", relative, [os.path.join(folder, name) for name in siblings])
    root, name = os.path.split(path[: -len(".py")])
    package = ""
    while is_package(root) or claim_package(root):
        root, parent = os.path.split(root)
        package = f"{parent}.{package}".rstrip(".")
    sys.path.insert(0, root)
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
    # `exec` would hand on the worker's built-ins, whose `__import__` is its own.
    vars(module).update(__file__=path, __builtins__=vars(builtins))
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
    has_one = any(os.path.isfile(os.path.join(folder, f"{name}.py")) for folder in vars(package).get("__path__", ()))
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
            known = [own for own in dir(found) if own[0] != "_" and callable(getattr(found, own, None))]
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


def parameters_of(function: Any) -> Mapping[str, Any]:
    """Empty if it has no signature, as some built-in functions do."""
    try:
        return dict(read_signature(function).parameters)
    except (TypeError, ValueError):
        return {}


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
    if all(param.kind in (param.VAR_POSITIONAL, param.VAR_KEYWORD) for param in signature.parameters.values()):
        # Such a wrapper passes on what it gets, so what is wrapped tells which arguments need their names.
        try:
            return keywords_for(function, read_signature(function), params, fixed)
        except (LoadError, TypeError, ValueError):
            pass
    return keywords_for(function, signature, params, fixed)


def keywords_for(function: Any, signature: Any, params: list[str], fixed: dict[str, Any]) -> list[str]:
    own = list(signature.parameters.values())
    named = [param.name for param in own if param.kind in (param.POSITIONAL_OR_KEYWORD, param.KEYWORD_ONLY)]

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


class Omitted:
    """In the place of an argument that a call leaves out."""


OMITTED = Omitted()


def with_omissions(
    call: Callable[..., Any], function: Any, params: list[str], fixed: dict[str, Any]
) -> Callable[..., Any]:
    """`call`, for arguments that may be left out. Those after the first such go by name."""
    positional = len(params) - len(by_keyword(function, params, fixed))

    def call_with_some(*args: Any) -> Any:
        gap = next((at for at, arg in enumerate(args) if arg is OMITTED), None)
        if gap is None:
            return call(*args)
        count = min(gap, positional)
        named = {name: arg for name, arg in zip(params[count:], args[count:]) if arg is not OMITTED}
        return adapt(function, None, fixed)(*args[:count], {"**": named})

    return call_with_some


def adapt(function: Any, params: list[str] | None, fixed: dict[str, Any]) -> Callable[..., Any]:
    """`function` as one that takes the spec's arguments by position."""
    keywords = [] if params is None else by_keyword(function, params, fixed)
    if params is not None and not keywords and not any(isinstance(value, (list, dict)) for value in fixed.values()):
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
    used = {file_of(member) for member in members if type(member) in (ModuleType, FunctionType, type)}
    # A package may present a class as its own, but the constructor still tells where it was written.
    constructor = vars(function).get("__init__") if isinstance(function, type) else None
    sources = [file_of(constructor) or file_of(function) or file_of(module), *sorted(filter(is_users, used))]
    numbers = [member for member in members if type(member) in NUMBER_CODES and abs(member) < 1e300]
    return {"sources": [file for file in sources if file.endswith(".py")], "constants": encode(numbers)}


def with_array_columns(call: Callable[..., Any]) -> Callable[..., Any]:
    """Code that uses numpy gets each numeric column of a batch as one array."""
    numpy = sys.modules["numpy"]

    def column(values: list[Any]) -> Any:
        is_numeric = all(isinstance(value, (int, float, numpy.ndarray)) for value in values)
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
    return all(hints[name] in PLAIN_HINTS for name in hints.keys() - {"return"}) and not any(map(is_enum, defaults))
