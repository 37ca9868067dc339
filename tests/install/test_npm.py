"""The npm package, from `npm pack`."""

import pytest
from running import run

SPEC = """
[functions.fee]
node = "fee.cjs:fee"
params = ["n: int(0, 1000)"]
[relations]
grows = "fee(n) >= 0"
steps = "fee(n + 1) == fee(n) + 2"
"""
TESTS = """
test("all", () => check("a.mumt.toml", { seed: 1 }), LIMIT);
test("one", async () => {
  const report = await check("a.mumt.toml", { only: ["grows"], groups: 300 });
  if (report.relations[0].groups !== 300) throw new Error("the options were lost");
}, LIMIT);
""".replace("LIMIT", "60000")
RUNNERS = {
    "vitest": ("a.test.mjs", 'import { test } from "vitest"; import { check } from "mumt";', "1 failed | 1 passed"),
    "jest": ("a.test.js", 'const { check } = require("mumt");', "1 failed, 1 passed"),
    "node": ("a.test.mjs", 'import { test } from "node:test"; import { check } from "mumt";', "pass 1"),
}
COMMANDS = {"vitest": ["node_modules/.bin/vitest", "run", "--no-color"], "jest": ["node_modules/.bin/jest"]}


@pytest.fixture
def project(node_project):
    (node_project / "fee.cjs").write_text("exports.fee = (n) => 2 * n + (n > 500 ? 1 : 0);")
    (node_project / "a.mumt.toml").write_text(SPEC)
    return node_project


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_runner_reports_a_violated_relation(runner, project):
    file, imports, summary = RUNNERS[runner]
    (project / file).write_text(imports + TESTS)
    output = run(*COMMANDS.get(runner, ["node", "--test", file]), cwd=project, code=1)
    assert summary in output and "fee(501) = 1003" in output


def test_the_package_has_the_program_and_its_exit_codes(project):
    assert "1 violated, 1 holds" in run("node_modules/.bin/mumt", "check", "--no-explain", cwd=project, code=1)
    script = 'require("mumt").check("absent.mumt.toml").catch((error) => console.log(error.message))'
    assert "cannot read absent.mumt.toml" in run("node", "-e", script, cwd=project)
