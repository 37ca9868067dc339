"""The cases of `sequences.py` under Hypothesis's RuleBasedStateMachine. It prints its figures as JSON."""

import json
import sys
import time
from typing import Any

from containers import CASES
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test


def outcome(subject: Any, name: str, args: list[int]) -> Any:
    try:
        return getattr(subject, name)(*args)
    except Exception as error:
        return type(error)


def run(kinds: list[type], given: list[Any], methods: dict[str, int], examples: int) -> dict[str, Any]:
    lengths: list[int] = []

    def start(machine: Any) -> None:
        RuleBasedStateMachine.__init__(machine)
        machine.subjects = [kind(*given) for kind in kinds]
        lengths.append(0)

    def rule_for(name: str, count: int) -> Any:
        def step(machine: Any, **args: int) -> None:
            lengths[-1] += 1
            first, second = (
                outcome(subject, name, [args[key] for key in sorted(args)]) for subject in machine.subjects
            )
            assert first == second

        step.__name__ = f"call_{name}"
        digits: dict[str, Any] = {f"arg{at}": st.integers(0, 9) for at in range(count)}
        decorate: Any = rule(**digits)
        return decorate(step)

    rules = {f"call_{name}": rule_for(name, count) for name, count in methods.items()}
    machine = seed(1)(type("Machine", (RuleBasedStateMachine,), {"__init__": start, **rules}))
    limits = settings(max_examples=examples, stateful_step_count=20, database=None, deadline=None)
    started = time.perf_counter()
    try:
        run_state_machine_as_test(machine, settings=settings(limits, suppress_health_check=list(HealthCheck)))
        shortest = None
    except AssertionError:
        shortest = lengths[-1]
    return {"calls": shortest, "seconds": time.perf_counter() - started, "steps": sum(lengths)}


if __name__ == "__main__":
    faulty = [run([kind, kind.__base__], given, methods, int(sys.argv[1])) for kind, given, methods in CASES]
    right = [run([kind.__base__] * 2, given, methods, 30) for kind, given, methods in CASES]
    print(json.dumps([faulty, right]))
