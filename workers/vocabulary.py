"""The words and regular expressions that a function's code looks for. It runs inside the Python worker."""

from __future__ import annotations

import ast
import inspect
import linecache
import re
import sys
from contextlib import suppress
from functools import cache
from itertools import islice
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hints import body_of
    from kinds import Project
    from snippets import parsed_code
    from values import function_in

MOST_WORDS = 60
MOST_PATTERNS = 4
MOST_CALLEES = 12
MATCHERS = {"compile", "match", "fullmatch", "search", "sub", "subn", "split", "findall", "finditer"}
SEARCHERS = re.compile(r"(starts|ends)with|r?(split|partition|find|index)|[lr]?strip|remove\w+fix|count|replace|get")
# An escape or a class of characters, which stays; or the space and comments that verbose mode ignores.
VERBOSE_PART = re.compile(r"(\\.|\[\^?\]?(?:\\.|[^\]\\])*\])|\(\?#[^)]*\)|\s+|#[^\n]*", re.DOTALL)


def without_flags(pattern: str, flags: int) -> str:
    """Other flags only let a pattern match more, so what matches without them still does."""
    if re.compile(pattern, flags).flags & re.VERBOSE:
        pattern = VERBOSE_PART.sub(lambda found: found[1] or "", pattern)
    return re.compile(re.sub(r"^\(\?[aiLmsux]+\)", "", pattern)).pattern


@cache
def statements_of(function: FunctionType) -> list[ast.stmt]:
    code = function.__code__
    lines = inspect.getblock(linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :])
    text = "".join(lines)
    statements = parsed_code(f"if 1:\n{text}" if text[:1].isspace() else text) or []
    # Only the body: a decorator's words say nothing of the function's inputs.
    while len(statements) == 1 and isinstance(outer := statements[0], (ast.If, ast.FunctionDef, ast.AsyncFunctionDef)):
        statements = outer.body
        if not isinstance(outer, ast.If):
            break
    return statements


class Mentions:
    """What one function's own body names."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function
        self.words: list[str] = []
        self.tables: list[list[str]] = []
        self.patterns: list[str] = []
        self.callees: list[Any] = []
        self.scope: dict[str, Any] = {}
        with suppress(ValueError):  # A cell may be empty.
            cells = function.__closure__ or ()
            self.scope.update(zip(function.__code__.co_freevars, (it.cell_contents for it in cells)))
        owner = function.__globals__.get(function.__qualname__.partition(".")[0])
        self.scope.update({"self": owner, "cls": owner} if isinstance(owner, type) else {})
        for node in (it for statement in statements_of(function) for it in ast.walk(statement)):
            with suppress(Exception):
                self.note(node)

    def meaning_of(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, (ast.Tuple, ast.List, ast.Set)):
            return list(map(self.meaning_of, node.elts))
        if isinstance(node, ast.Name):
            is_local = node.id in self.function.__code__.co_varnames
            return self.scope.get(node.id, None if is_local else self.function.__globals__.get(node.id))
        if isinstance(node, ast.Attribute):
            owner = self.meaning_of(node.value)
            return inspect.getattr_static(owner, node.attr, None) if isinstance(owner, (type, ModuleType)) else None
        if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.BitOr, ast.Add)):
            left, right = self.meaning_of(node.left), self.meaning_of(node.right)
            if isinstance(left, (int, str)) and isinstance(right, type(left)):
                return left + right  # type: ignore[operator]
        return None

    def note(self, node: ast.AST) -> None:
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            if isinstance(node.value, (ast.Constant, ast.Tuple, ast.List, ast.Set)):
                self.scope.setdefault(node.targets[0].id, self.meaning_of(node.value))
        elif isinstance(node, ast.Compare):
            self.words += self.texts_in([self.meaning_of(it) for it in (node.left, *node.comparators)])
        elif type(node).__name__ == "MatchValue":
            self.words += self.texts_in(self.meaning_of(node.value))  # type: ignore[attr-defined]
        elif isinstance(node, ast.Subscript):
            self.words += self.texts_in(self.meaning_of(node.slice))
        elif isinstance(node, ast.Dict):
            self.tables.append(self.texts_in([self.meaning_of(it) for it in node.keys if it]))
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.args:
            self.note_search(node, node.func)
        elif isinstance(node, ast.Call) and node.args:  # A helper may compile the pattern.
            if isinstance(first := self.meaning_of(node.args[0]), str) and "(?" in first:
                self.patterns.append(without_flags(first, 0))
        elif isinstance(node, (ast.Name, ast.Attribute)):
            if isinstance(meaning := self.meaning_of(node), (dict, list, tuple, set, frozenset, re.Pattern)):
                self.tables.append(self.texts_in(meaning))
            elif callable(function_in(meaning)):
                self.callees.append(function_in(meaning))

    def note_search(self, call: ast.Call, method: ast.Attribute) -> None:
        first = self.meaning_of(call.args[0])
        if self.meaning_of(method.value) is sys.modules["re"]:
            if method.attr in MATCHERS and isinstance(first, str):
                others = map(self.meaning_of, (*call.args[1:], *(it.value for it in call.keywords)))
                self.patterns.append(without_flags(first, next((it for it in others if type(it) is re.RegexFlag), 0)))
        elif SEARCHERS.fullmatch(method.attr):
            self.words += self.texts_in(first)

    def texts_in(self, value: Any, depth: int = 0) -> list[str]:
        """A table's keys or items. The patterns among them are noted on the way."""
        if isinstance(value, re.Pattern) and isinstance(value.pattern, str):
            self.patterns.append(without_flags(value.pattern, value.flags))
        elif type(value) is str and value.startswith(("(?", "^")) and len(value) > 3:
            with suppress(re.error):
                self.patterns.append(without_flags(value, 0))
        elif type(value) is str:
            return [value] if 0 < len(value) <= 40 and value.isprintable() else []
        elif isinstance(value, (dict, list, tuple, set, frozenset)) and depth < 3:
            parts = sorted(it for it in value if type(it) is str) if isinstance(value, (set, frozenset)) else value
            if isinstance(value, dict):
                parts = [*islice(value, MOST_WORDS), *(it for it in islice(value.values(), 8) if type(it) is not str)]
            return [text for it in islice(parts, MOST_WORDS) for text in self.texts_in(it, depth + 1)]
        return []


@cache
def mentions_in(function: FunctionType) -> Mentions:
    return Mentions(function)


def vocabulary_of(function: Any, project: Project) -> dict[str, list[str]]:
    """The nearest come first: the function's own, then those of what it calls."""
    bodies = [body_of(function)]
    words: list[str] = []
    patterns: list[str] = []
    for body in (it for it in bodies if type(it) is FunctionType):
        mentions = mentions_in(body)
        words += mentions.words[: MOST_WORDS // 2]
        # Tables take turns, so that a long one does not crowd out the rest.
        words += [table[at] for at in range(MOST_WORDS) for table in mentions.tables if at < len(table)]
        patterns += mentions.patterns
        for callee in filter(project.owns, mentions.callees):
            if len(bodies) <= MOST_CALLEES and (inner := body_of(callee)) not in bodies:
                bodies.append(inner)
    encodable = (it for it in dict.fromkeys(patterns) if not re.search("[\ud800-\udfff]", it))
    return {"words": list(dict.fromkeys(words))[:MOST_WORDS], "patterns": list(islice(encodable, MOST_PATTERNS))}
