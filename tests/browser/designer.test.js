// The designer and the HTML reports, in headless Chromium. `.ci/run` runs this after `cargo build`.
"use strict";

const assert = require("node:assert/strict");
const { execSync, spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const ROOT = path.resolve(__dirname, "../..");
const MUMT = path.join(ROOT, "target/debug/mumt");
const HOSTILE = "</script><img src=x onerror=window.hit=1>";
const read = (file) => fs.readFileSync(path.resolve(ROOT, file), "utf8");
let browser;

before(async () => {
  const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath });
});
after(() => browser.close());

function project(t, files) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "mumt-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), content);
  const mumt = (...words) => spawnSync(MUMT, words, { cwd: folder, encoding: "utf8" });
  return { folder, mumt, spec: path.join(folder, "a.mumt.toml") };
}

/** A page that fails the test on any script error, or on a request to anything but its own address. */
async function open(t, url) {
  const page = await browser.newPage();
  const problems = [];
  page.setDefaultTimeout(90_000);
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (it) => new URL(it.url()).origin !== new URL(url).origin && problems.push(it.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(url);
  return page;
}

async function designer(t, files) {
  const own = project(t, files);
  const server = spawn(MUMT, ["design", "--seed", "1"], { cwd: own.folder, stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => server.kill());
  const [url] = await once(server.stdout, "data");
  return { ...own, page: await open(t, String(url).trim()) };
}

async function assertOnlyText(page, scope) {
  assert.ok((await page.locator(scope).innerText()).includes(HOSTILE));
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.evaluate("window.hit"), undefined);
}

const button = (page, name) => page.getByRole("button", { name, exact: true });
const FEE = {
  "fee.py": read("examples/fee/fee.py"),
  "a.mumt.toml": `# Ours.\n[functions.fee]\npython = "fee.py:fee"\nparams = ["mode: int(0, 3)", "amount: float(0, 50000)"]\n
[relations]\nrises = "fee(mode, amount + 1) >= fee(mode, amount)"  # Keep this.\n`,
};

const slowFee = (seconds) => `import time\ndef fee(mode, amount):\n    time.sleep(${seconds})\n    return amount\n`;

test("the paper's MR3 is built in four steps by keyboard, holds, is saved and is checked", async (t) => {
  const files = { "Atm.java": read("examples/papers/Atm.java"), "a.mumt.toml": read("examples/papers/atm.mumt.toml") };
  const { page, mumt } = await designer(t, files);
  const steps = [
    ["Operator", "double"],
    ["Input parameters", "amount"],
    ["Output", "output.receiver"],
    ["Output relation", "new >= k * old"],
  ];
  for (const [step, option] of steps) {
    await page
      .getByRole("group", { name: new RegExp(`${step}$`) })
      .getByLabel(option)
      .press("Space");
  }
  await page.locator("#design-job[aria-busy=false] .badge", { hasText: "holds" }).waitFor();
  const holds =
    "transfer(sender, receiver, mode, 2 * amount).receiver >= 2 * transfer(sender, receiver, mode, amount).receiver";
  assert.equal(await page.locator("#equation").innerText(), holds);
  assert.equal(await page.locator("#design-job .samples tr").count(), 6);
  assert.match(await page.locator("#design-job svg").getAttribute("aria-label"), /passing and 0 failing/);
  await page.locator("#design-name").fill("mr3");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.getByText("Saved as mr3").waitFor();
  const { relations } = JSON.parse(mumt("check", "--format", "json").stdout);
  assert.deepEqual(
    relations.map((it) => [it.name, it.holds, it.status]),
    [["mr3", holds, "holds"]],
  );

  await page
    .getByRole("group", { name: /Output$/ })
    .getByLabel("output.sender")
    .press("Space");
  await page.locator("#design-job .badge", { hasText: "violated" }).waitFor();
  await page.getByRole("tab", { name: "Design" }).press("ArrowRight");
  assert.ok(await page.getByRole("tabpanel", { name: "Editor" }).isVisible());
});

test("a discovered relation is accepted, and a rejected one does not come back", async (t) => {
  const { page, spec, mumt } = await designer(t, FEE);
  await page.getByRole("tab", { name: "Review" }).click();
  await button(page, "Discover relations").click();
  // What failed the check before writing is shown as a question, which cannot be accepted.
  const cards = page.locator("#review-job article:has(.actions)");
  const [accepted, rejected] = [
    await cards.nth(0).locator(".equation").innerText(),
    await cards.nth(1).locator(".equation").innerText(),
  ];
  await cards.nth(0).getByText("Accept").click();
  await page.getByText("Saved as").waitFor();
  await cards.nth(1).getByText("Reject").click();
  await page.getByText("✓ Rejected").waitFor();
  await page.reload();
  await page.getByText("✓ Rejected").waitFor();
  assert.ok(read(spec).startsWith(FEE["a.mumt.toml"]) && read(spec).includes(accepted));
  assert.equal(mumt("check").status, 0);
  assert.ok(!mumt("discover", "--seed", "1").stdout.includes(rejected));
});

test("the editor shows mistakes in place, keeps comments, and never overwrites a change", async (t) => {
  const { page, spec } = await designer(t, FEE);
  await page.getByRole("tab", { name: "Editor" }).click();
  await page.getByRole("button", { name: /^rises/ }).click();
  await page.getByLabel("Holds").fill("fee(mode, amuont + 2) >= fee(mode, amount)");
  await page.getByText("did you mean `amount`").waitFor();
  assert.equal(await page.locator("#mistakes-holds mark").innerText(), "amuont");
  await page.getByLabel("Holds").fill("fee(mode, amount + 2) >= fee(mode, amount)");
  fs.appendFileSync(spec, "# Added meanwhile.\n");
  await button(page, "Save").click();
  await page.getByText("Saved as rises").waitFor();
  const saved = FEE["a.mumt.toml"].replace("+ 1", "+ 2") + "# Added meanwhile.\n";
  assert.equal(read(spec), saved);

  fs.writeFileSync(spec, saved.replace("+ 2", "+ 3"));
  await page.getByLabel("Holds").fill("fee(mode, amount + 4) >= fee(mode, amount)");
  await button(page, "Save").click();
  await page.getByText("changed in the file meanwhile").waitFor();
  assert.equal(read(spec), saved.replace("+ 2", "+ 3"));
  await button(page, "Take the file's version").click();
  assert.match(await page.getByLabel("Holds").inputValue(), /\+ 3/);

  fs.writeFileSync(spec, saved);
  await page.getByLabel("Name", { exact: true }).last().fill("grows");
  await button(page, "Save").click();
  await button(page, "Apply my changes to it").click();
  await page.getByText("Saved as grows").waitFor();
  assert.equal(read(spec), saved.replace("rises", "grows"));
});

test("changes to two entries are both kept, a conflict shows its sides, and a reload follows the file", async (t) => {
  const relation = `[relations.r]\nholds = "fee(mode, amount) >= a - b"\nlet = ["a = 1", "b = 2"]\n`;
  const { page, spec } = await designer(t, { ...FEE, "a.mumt.toml": FEE["a.mumt.toml"] + relation });
  const editFile = (old, now) => fs.writeFileSync(spec, read(spec).replace(old, now));
  const apply = async (lets) => {
    await page.locator("#edit-lets").fill(lets);
    await button(page, "Save").click();
    await button(page, "Apply my changes to it").click();
  };
  await page.getByRole("tab", { name: "Editor" }).click();
  await page.getByRole("button", { name: /^r fee/ }).click();
  await page.locator("#edit-lets").fill("a = 1\nb = 3");
  editFile("a = 1", "a = 0");
  await apply("a = 1\nb = 3");
  await page.getByText("Saved as r").waitFor();
  assert.ok(read(spec).includes(`["a = 0", "b = 3"]`));

  await page.locator("#edit-lets").fill("a = 0\nb = 4");
  editFile("b = 3", "b = 5");
  await apply("a = 0\nb = 4");
  await page.getByText("Nothing was saved.").waitFor();
  await page.reload();
  await page.locator("#clashes").waitFor();
  assert.deepEqual(await page.locator("#clash-rows pre").allInnerTexts(), ["b = 5", "b = 4"]);
  await button(page, "Save").click();
  await page.getByText("Saved as r").waitFor();

  await page.locator("#edit-lets").fill("a = 0\nb = 6");
  editFile("[relations.r]", "[relations.renamed]");
  await apply("a = 0\nb = 6");
  await page.getByText("Saved as renamed").waitFor();
  assert.ok(read(spec).includes("b = 6") && !read(spec).includes("[relations.r]"));

  editFile(">= a - b", "< a - b");
  await page.reload();
  await page.waitForFunction(`document.getElementById("edit-holds").value.includes("< a - b")`);
  await button(page, "Try it").click();
  await page.locator("#edit-job .badge", { hasText: "violated" }).waitFor();
});

test("a draft outlasts another relation and a reload, a double click saves one, and it can be removed", async (t) => {
  const { page, spec } = await designer(t, FEE);
  await page.getByRole("tab", { name: "Editor" }).click();
  await page.getByLabel("Holds").fill("fee(mode, amount) >= 0");
  await page.getByRole("button", { name: /^rises/ }).click();
  await page.reload();
  await page.getByRole("button", { name: /^Draft of new_relation/ }).click();
  await page.locator("#edit-save").dblclick();
  await page.getByText(/ as new_relation/).waitFor();
  assert.equal(read(spec).split(">= 0").length, 2);
  page.once("dialog", (dialog) => dialog.accept());
  await button(page, "Remove").click();
  await page.getByText("Removed new_relation").waitFor();
  assert.equal(read(spec), FEE["a.mumt.toml"]);
});

test("a failed load is tried again, and a trial shows its own verdict before its explanation", async (t) => {
  const { page, folder } = await designer(t, { ...FEE, "fee.py": "def fee(:" });
  await button(page, "Try again").waitFor();
  fs.writeFileSync(path.join(folder, "fee.py"), slowFee(0.005));
  await button(page, "Try again").click();
  await page.getByRole("group", { name: /Operator$/ }).getByLabel("double").check();
  await page.getByRole("group", { name: /Input parameters$/ }).getByLabel("amount").check();
  await page.getByRole("group", { name: /Output relation$/ }).getByLabel("new ~= old", { exact: true }).check();
  await page.locator("#design-job[aria-busy=true] .badge", { hasText: "violated" }).waitFor();
  await page.getByRole("tab", { name: "Editor" }).click();
  await page.getByLabel("Holds").fill("fee(mode, amount) >= 0");
  await button(page, "Try it").click();
  await page.locator("#edit-job .badge", { hasText: "holds" }).waitFor();
  assert.match(await page.locator("#design-job h3").textContent(), /violated/);
});

test("Cancel stops a run after a reload, and a run that another waits for", async (t) => {
  const { page } = await designer(t, { ...FEE, "fee.py": slowFee(0.01) });
  await page.locator("#steps").waitFor();
  for (const tab of ["Run", "Review"]) {
    await page.getByRole("tab", { name: "Run" }).click();
    await button(page, "Check").click();
    await page.getByText(/rises: \d+ of 10,000/).waitFor();
    await page.reload();
    if (tab === "Review") {
      await page.getByRole("tab", { name: tab }).click();
      await button(page, "Discover relations").click();
      await page.locator("#review-job").getByText("waiting for another run").waitFor();
    }
    await button(page, "Cancel").click();
    await page.locator("#run-job").getByText("The run was interrupted").waitFor({ state: "attached" });
  }
});

test("no label of a plot is cut off or printed over another", async (t) => {
  const names = Array.from({ length: 8 }, (_, at) => `'a_long_name_of_a_kind_${at}'`).join(", ");
  const long = "the_amount_that_was_paid_before_any_tax_or_discount";
  const { folder, mumt } = project(t, {
    "code.py": "def f(*values): return str(values[0])[-1] > '4'\n",
    "a.mumt.toml": `[functions.f]\npython = "code.py:f"\n[relations]
kinds = { holds = "f(a, b)", vars = ["a: one_of(${names})", "b: one_of(${names})"] }
large = { holds = "f(a, ${long})", vars = ["a: int(1700000000, 1700000900)", "${long}: float(-1e30, 1e30)"] }
times = { holds = "f(a, b)", vars = ["a: date('2024-01-01', '2024-02-15')", "b: datetime('2024-01-01', '2024-01-02')"] }`,
  });
  mumt("check", "--seed", "1", "--no-explain", "--html", "out.html");
  const page = await open(t, pathToFileURL(path.join(folder, "out.html")).href);
  const charts = await page.locator("svg.chart").evaluateAll((all) =>
    all.map((svg) => [svg, ...svg.querySelectorAll("text")].map((it) => it.getBoundingClientRect().toJSON())),
  );
  assert.equal(charts.length, 3);
  // A line's box has some room above and below its letters.
  const meet = (a, b) => a.left + 3 < b.right && b.left + 3 < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
  const juts = (it, frame) =>
    Math.max(frame.left - it.left, it.right - frame.right, frame.top - it.top, it.bottom - frame.bottom) > 2;
  for (const [frame, ...labels] of charts) {
    assert.deepEqual(
      labels.filter((it) => juts(it, frame) || labels.some((other) => other !== it && meet(it, other))),
      [],
    );
  }
});

test("check and score run from the page, and a slow check is cancelled", async (t) => {
  const { page, folder } = await designer(t, FEE);
  await page.getByRole("tab", { name: "Run" }).click();
  await button(page, "Score").click();
  await page.getByRole("heading", { name: "Kill matrix" }).waitFor();
  fs.writeFileSync(path.join(folder, "fee.py"), slowFee(0.05));
  await button(page, "Check").click();
  await page.getByText(/rises: \d+ of 10,000/).waitFor();
  await button(page, "Cancel").click();
  await page.getByText("The run was interrupted").waitFor();
});

test("markup in names, values and source stays text in the designer and in every report", async (t) => {
  const { page, folder, mumt } = await designer(t, {
    "code.py": `def f(n):\n    if n > 5:\n        return ["${HOSTILE}", n, "and enough text to be worth a diff"]\n    return ["a", 0, ""]\n`,
    "a.mumt.toml": `[functions.f]\npython = "code.py:f"\nparams = ["n: int(0, 99)"]\n
[relations]\n"${HOSTILE}" = "f(n + 1) == f(n)"\nlong = "len(f(n)) == 3"\n`,
  });
  await page.getByRole("tab", { name: "Editor" }).click();
  await page.getByRole("button", { name: /onerror/ }).click();
  await button(page, "Try it").click();
  await page.locator("#edit-job .diff").waitFor();
  for (const scope of ["#relations", "#edit-job .calls", "#edit-job .diff", "#edit-job h3"])
    await assertOnlyText(page, scope);
  for (const command of ["check", "score"]) {
    mumt(command, "--html", "out.html");
    await assertOnlyText(await open(t, pathToFileURL(path.join(folder, "out.html")).href), "main");
  }
});
