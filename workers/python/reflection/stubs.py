"""Reads the hints in `.pyi` files."""

from __future__ import annotations

import ast
import copy
import os
import sys
from functools import cache
from typing import Any

from .readme import text_in


@cache
def stub_of(module_name: str) -> list[ast.stmt]:
    """The stub beside a module, or in a `-stubs` package beside its own."""
    folder, file = os.path.split(getattr(sys.modules.get(module_name), "__file__", None) or "")
    path = os.path.join(folder, f"{file.partition('.')[0]}.pyi")
    top = module_name.partition(".")[0]
    before, found, after = path.rpartition(f"{os.sep}{top}{os.sep}")
    separate = os.path.join(before, f"{top}-stubs", after) if found else f"{path[:-4]}-stubs{os.sep}__init__.pyi"
    return ast.parse(text_in(path) or text_in(separate)).body if file else []


def definitions_named(name: str, body: list[ast.stmt]) -> list[Any]:
    found = []
    for node in body:
        if isinstance(node, ast.If):
            found += definitions_named(name, node.body + node.orelse)
        elif getattr(node, "name", None) == name:
            found.append(node)
    return found


class AliasExpander(ast.NodeTransformer):
    """A stub's own aliases do not exist when the module runs."""

    def __init__(self, stub: list[ast.stmt]) -> None:
        self.aliases: dict[str, ast.expr] = {}
        for node in stub:
            if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value and not isinstance(node.value, ast.Call):
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                self.aliases[ast.unparse(target)] = self.visit(copy.deepcopy(node.value))

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return self.aliases.get(node.id, node)


@cache
def expander_of(module_name: str) -> AliasExpander:
    return AliasExpander(stub_of(module_name))


def stub_hints(module_name: str, qualified_name: str) -> dict[str, str]:
    """Each parameter's hint as text: of several overloads, the first that has the parameter."""
    body, nodes = stub_of(module_name), []
    for name in qualified_name.split("."):
        nodes = definitions_named(name, body)
        body = nodes[0].body if nodes else []
    if nodes and isinstance(nodes[0], ast.ClassDef):
        nodes = definitions_named("__init__", body) + definitions_named("__new__", body)
    hints: dict[str, str] = {}
    for args in (it.args for it in nodes if isinstance(it, (ast.FunctionDef, ast.AsyncFunctionDef))):
        for it in (*args.posonlyargs, *args.args, *args.kwonlyargs):
            if it.annotation:
                hints.setdefault(it.arg, ast.unparse(expander_of(module_name).visit(copy.deepcopy(it.annotation))))
    return hints
