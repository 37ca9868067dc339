"""`mumt discover` on standard-library functions: its time, what it shows, and what a longer check refutes."""

import json
import shutil
import statistics
import sys

from harness import HOME, mumt, prepare

REAL, WHOLE = "float(-100, 100)", "int(0, 1000)"
SAMPLE, TEXT = f"xs: list({REAL}, 2, 10)", "s: text(0, 16)"
FUNCTIONS = {
    **{f"math:{name}": [f"x: {REAL}"] for name in "sin cos tan atan sinh cosh tanh exp erf floor ceil fabs".split()},
    "math:asin": ["x: float(-1, 1)"],
    "math:log": ["x: float(0.001, 1000)"],
    "math:sqrt": ["x: float(0, 1000)"],
    "math:gamma": ["x: float(0.1, 50)"],
    "math:radians": ["x: float(-720, 720)"],
    "math:hypot": [f"x: {REAL}", f"y: {REAL}"],
    "math:atan2": [f"y: {REAL}", f"x: {REAL}"],
    "math:pow": ["x: float(0.1, 10)", "y: float(-5, 5)"],
    "math:gcd": [f"a: {WHOLE}", f"b: {WHOLE}"],
    "math:comb": ["n: int(0, 40)", "k: int(0, n)"],
    "math:factorial": ["n: int(0, 40)"],
    "math:isqrt": [f"n: {WHOLE}"],
    "math:fsum": [SAMPLE],
    "math:dist": [f"p: list({REAL}, 3, 3)", f"q: list({REAL}, 3, 3)"],
    **{f"statistics:{name}": [SAMPLE] for name in "mean median stdev pvariance".split()},
    "statistics:geometric_mean": ["xs: list(float(0.1, 100), 1, 10)"],
    "builtins:sorted": ["xs: list(int(-100, 100), 0, 10)"],
    "builtins:max": [SAMPLE],
    "builtins:round": [f"x: {REAL}"],
    "calendar:isleap": ["year: int(1, 3000)"],
    "calendar:weekday": ["year: int(1600, 2800)", "month: int(1, 12)", "day: int(1, 28)"],
    "colorsys:rgb_to_hsv": ["r: float(0, 1)", "g: float(0, 1)", "b: float(0, 1)"],
    "base64:b64encode": ["data: bytes(0, 16)"],
    "string:capwords": [TEXT],
    "urllib.parse:quote": [TEXT],
}


def main() -> None:
    prepare()
    folder = HOME / "discovery"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    times, counts, suspects, refuted = [], [], 0, 0
    print(f"{'function':28} seconds  shown  suspects  refuted")
    for target in sys.argv[1:] or FUNCTIONS:
        spec = folder / f"{target.replace(':', '_')}.mumt.toml"
        spec.write_text(f'[functions.f]\npython = "{target}"\nparams = {json.dumps(FUNCTIONS[target])}\n')
        report, seconds = mumt("discover", spec, "--seed", "1", "--write")
        doubted = sum(it["status"] == "suspect" for it in report["relations"])
        held = len(report["relations"]) - doubted
        checked = mumt("check", spec, "--seed", "2", "--groups", "100000", "--no-explain")[0] if held else {}
        failed = [it["holds"] for it in checked.get("relations", []) if it["status"] != "holds"]
        print(
            f"{target:28} {seconds:7.2f} {held + doubted:6} {doubted:9} {len(failed):8}  {'; '.join(failed)}",
            flush=True,
        )
        times.append(seconds)
        counts.append(held + doubted)
        suspects, refuted = suspects + doubted, refuted + len(failed)
    print(f"median of {len(times)}: {statistics.median(times):.2f} s, {statistics.median(counts)} relations shown")
    print(f"{suspects} suspects; {refuted} of {sum(counts) - suspects} relations failed 100,000 groups on another seed")


if __name__ == "__main__":
    main()
