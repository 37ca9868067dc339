"""Frames, and the worker as mumt starts it."""

from __future__ import annotations

import ast
import graphlib
import io
import pickle
import struct
import subprocess
import sys
from pathlib import Path
from typing import Any

from project import Project, as_payload, call, load_request, read_reply

from workers.python.boot import frames_in
from workers.python.worker import answer_frame

ROOT = Path(__file__).resolve().parents[3]
SHARED = [ROOT / f"python/mumt/{name}.py" for name in ("equality", "hints", "kinds", "state", "validation")]
MODULES = [*(ROOT / "workers/python").rglob("*.py"), *SHARED]


def frame(kind: bytes, payload: bytes) -> bytes:
    return struct.pack("<Ic", len(payload), kind) + payload


def run_worker(*requests: dict[str, Any]) -> list[Any]:
    """The replies of a new process."""
    modules = "".join(f"{file.relative_to(ROOT)}\0{file.read_text()}\0" for file in MODULES)
    given = frame(b"M", modules.encode()) + b"".join(frame(b"J", as_payload(request)) for request in requests)
    boot = (ROOT / "workers/python/boot.py").read_text()
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 1>&2', "sh", sys.executable, "-E", "-c", boot]
    replies = subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout
    return [read_reply(frame(*reply)) for reply in frames_in(io.BytesIO(replies))]


def calls(*rows: list[Any]) -> dict[str, Any]:
    return {"op": "call", "id": 0, "rows": rows}


class Frames(Project):
    def test_columns_of_numbers_are_answered_bit_for_bit(self) -> None:
        self.load("def f(x, n): return x * n", "f", ["x", "n"])
        payload = struct.pack("<III2s2x2d2q", 0, 2, 2, b"dq", -0.0, 0.1, 1, 3)
        self.assertEqual(answer_frame(b"B", payload), frame(b"d", struct.pack("<2d", -0.0, 0.1 * 3)))

    def test_rows_may_come_as_a_pickle(self) -> None:
        self.load("def f(items): return items[::-1]", "f", ["items"])
        self.assertEqual(read_reply(answer_frame(b"K", pickle.dumps((0, [[[1, "a"]]]))))["results"], [["a", 1]])

    def test_a_plain_result_that_needs_a_tag_gets_it(self) -> None:
        for value in ({"$int": str(2**70)}, {"$float": "nan"}, {"$map": [["$set", 1]]}):
            with self.subTest(value):
                self.load("def f(x): return [x]", "f", ["x"])
                self.assertEqual(call([value])["results"], [[value]])

    def test_a_result_is_copied_before_the_next_call_can_change_it(self) -> None:
        self.load("SEEN = []\ndef f(x): SEEN.append(x); return SEEN", "f", ["x"])
        self.assertEqual(call([1], [2])["results"], [[1], [1, 2]])

    def test_a_frame_that_is_cut_short_ends_the_requests(self) -> None:
        self.assertEqual(list(frames_in(io.BytesIO(frame(b"J", b"{}") + frame(b"J", b"{}")[:-1]))), [(b"J", b"{}")])


class Process(Project):
    def test_the_code_under_test_sees_nothing_of_the_worker(self) -> None:
        text = """
            import builtins, sys
            class Box: pass
            def f(wants_object):
                names = [name for name in sys.modules if name.startswith(("mumt", "workers"))]
                return Box() if wants_object else [names, sys.path[0], __builtins__ is vars(builtins)]
        """
        self.write("subject.py", text)
        replies = run_worker(load_request("subject.py", "f", ["wants_object"]), calls([True], [False]))
        self.assertEqual(replies[1]["results"][1], [[], str(self.folder), True])

    def test_the_users_modules_and_the_workers_do_not_hide_each_other(self) -> None:
        for name in ("json", "numbers", "token", "objects", "mumt/__init__", "workers/__init__"):
            self.write(f"{name}.py", "raise SystemError")
        self.write("values.py", "class Own:\n    def __init__(self, pair): self.pair = pair")
        self.write("subject.py", "import values\ndef f(pair: tuple): return values.Own(type(pair).__name__)")
        reply = run_worker(load_request("subject.py", "f", ["pair"]), calls([[1, 2]]))[1]
        self.assertEqual(reply["results"][0]["$object"]["state"], {"__class__": "Own", "pair": "tuple"})

    def test_a_variant_runs_in_place_of_its_file_and_is_traced(self) -> None:
        self.write("subject.py", "def f(x): return 0")
        load, path = load_request("subject.py", "f", ["x"]), str(self.folder / "subject.py")
        vary = {"op": "vary", "path": path, "text": "def f(x):\n  if x:\n    return 1\n  return 2", "traces": True}
        *_, called, hits = run_worker(load, vary, load, calls([1], [0], [1]), {"op": "hits"})
        self.assertEqual(called["results"], [1, 2, 1])
        lines = [sorted(line for _, line in hits["paths"][at]) for at in hits["calls"]]
        self.assertEqual(lines, [[2, 3], [2, 4], [2, 3]])

    def test_a_swap_is_taken_back_with_the_state_that_it_left(self) -> None:
        self.write("subject.py", "SEEN = []\ndef f(): return len(SEEN)")
        text = "def f(): SEEN.append(0); return 9"
        routine = {"name": "f", "class": None, "first_line": 2, "line": 2, "text": text, "patience": 60}
        swap = {"op": "swap", "path": str(self.folder / "subject.py"), "routine": routine}
        replies = run_worker(load_request("subject.py", "f", []), swap, calls([]), {**swap, "routine": None}, calls([]))
        self.assertEqual((replies[2]["results"], replies[4]["results"]), ([9], [0]))

    def test_the_modules_import_each_other_in_no_circle(self) -> None:
        def imports(file: Path) -> set[Path]:
            nodes = (node for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.ImportFrom))
            names = ((node.level, str(node.module).replace(".", "/")) for node in nodes if node.level)
            return {file.parents[level - 1] / f"{name}.py" for level, name in names}

        order = list(graphlib.TopologicalSorter({file: imports(file) for file in MODULES}).static_order())
        self.assertCountEqual(order, MODULES)
