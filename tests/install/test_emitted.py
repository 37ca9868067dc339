"""Emitted tests fail on the faulty code and pass on the mended, with no mumt at hand."""

import shutil
from pathlib import Path

from running import run

JUNIT_JARS = "junit-jupiter-api junit-jupiter-engine junit-platform-* opentest4j apiguardian-api picocli open-test-*"
FAULT, MENDED = "500", "5000"
RELATIONS = r"""
[relations]
doubles = "total(2 * n, price) ~= 2 * total(n, price)"
adds = { holds = "sum([total(k, 2) for k in ks]) == total(sum(ks), 2)", vars = ["ks: list(int(0, 300), 2, 3)"] }
keeps = { holds = "label(s + s, n) == s + s", vars = ["s: one_of('\"\\'`${x}*/\\\\u000a\\n é')"] }
grows = { holds = "after(c.add(n)).size() == c.size() + n", vars = ["c: result_of(Cart)", "n: int(0, 1000)"] }
traced = { holds = "not raises(total(n, 2)) and trace(Cart(0), [['add', n], ['size']])[1] == n" }
[relations.splits]
holds = "after(Cart(1).add(n + 1)) ~= after(after(Cart(1).add(n)).add(1))"
vars = ["n: int(0, 1000)"]
[relations.in_collections]
let = ["whole = after(Cart(1).add(n + 1))", "split = after(after(Cart(1).add(n)).add(1))"]
holds = "same_items([whole, Cart(0)], [Cart(0), split]) and whole in {split} and len({whole, split, Cart(0)}) == 2"
vars = ["n: int(0, 1000)"]
"""
PARAMS = {"total": ["n: int(0, 1000)", "price: float(1, 9)"], "label": ["s: text(0, 99)", "n: int(0, 1000)"]}


def emit(venv, folder, runtime, file, code, flags):
    (folder / file).write_text(code.replace("LIMIT", FAULT))
    functions = {**PARAMS, "Cart": ["start: int(0, 9)"]}.items()
    tables = [f"[functions.{f}]\n{runtime} = '{file}:{f}'\nparams = {own}\n" for f, own in functions]
    (folder / "a.mumt.toml").write_text("".join(tables) + RELATIONS)
    assert "7 violated" in run(venv / "mumt", "check", "--seed=1", "--no-explain", cwd=folder, code=1)
    assert "Wrote 7 tests" in run(venv / "mumt", "failures", "--emit", *flags, cwd=folder)
    shutil.rmtree(folder / ".mumt")
    return lambda: (folder / file).write_text(code.replace("LIMIT", MENDED))


def test_pytest(venv, tmp_path):
    code = """
def total(n, rebate=1, price=1): return n * price - (rebate if n > LIMIT else 0)
async def label(s, n): return s + "!" * (n > LIMIT)
class Cart:
    def __init__(self, start): self._count = start
    def add(self, n): self._count += min(n, LIMIT)
    def size(self): return self._count
"""
    mend = emit(venv, tmp_path, "python", "code.py", code, ["pytest", "--output=tests/test_found.py"])
    pytest = [venv / "pytest", "-p", "no:mumt", "--tb=line", "tests"]
    output = run(*pytest, cwd=tmp_path, code=1)
    assert "7 failed" in output and "import mumt" not in (tmp_path / "tests/test_found.py").read_text()
    mend()
    assert "7 passed" in run(*pytest, cwd=tmp_path)


def test_vitest(venv, node_project):
    code = """
export const total = (n, price) => n * price - (n > LIMIT ? 1 : 0);
export const label = async (s, n) => s + (n > LIMIT ? "!" : "");
export class Cart {
  #count;
  constructor(start) { this.#count = start; }
  add(n) { this.#count += Math.min(n, LIMIT); }
  size() { return this.#count; }
}
"""
    mend = emit(venv, node_project, "node", "code.mjs", code, ["vitest", "--output=tests/found.test.mjs"])
    assert "7 failed" in run("node_modules/.bin/vitest", "run", "--no-color", cwd=node_project, code=1)
    mend()
    assert "7 passed" in run("node_modules/.bin/vitest", "run", "--no-color", cwd=node_project)


def test_junit(venv, tmp_path):
    code = """
public class Cart {
  private int count;
  public Cart(int start) { count = start; }
  public void add(int n) { count += Math.min(n, LIMIT); }
  public int size() { return count; }
  public static double total(int n, double price) { return n * price - (n > LIMIT ? 1 : 0); }
  public static String label(String s, int n) { return s + (n > LIMIT ? "!" : ""); }
}
"""
    mend = emit(venv, tmp_path, "java", "Cart.java", code, ["junit", "--output=FoundTest.java"])
    jars = [jar for name in JUNIT_JARS.split() for jar in Path("/usr/share/java").glob(f"{name}.jar")]
    path = ":".join(["classes", *map(str, jars)])

    def junit(code):
        run("javac", "-cp", path, "-d", "classes", "Cart.java", "FoundTest.java", cwd=tmp_path)
        launcher = ["org.junit.platform.console.ConsoleLauncher", "--select-class=FoundTest"]
        return run("java", "-cp", path, *launcher, cwd=tmp_path, code=code)

    assert "7 tests failed" in junit(1)
    mend()
    assert "7 tests successful" in junit(0)
