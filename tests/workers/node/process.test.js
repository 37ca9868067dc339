// The worker as mumt starts it: its modules, coverage and variants.
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");

const { loadRequest, readReply, write } = require("./project.js");

const ROOT = path.join(__dirname, "../../..");
const NAMES = fs.readdirSync(path.join(ROOT, "workers/node"), { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".js"));
const SOURCES = new Map(NAMES.map((name) => [`workers/node/${name}`, fs.readFileSync(path.join(ROOT, "workers/node", name), "utf8")]));

/** @param {string} kind @param {string} text */
function frame(kind, text) {
  return Buffer.concat([Buffer.from(Uint32Array.of(Buffer.byteLength(text)).buffer), Buffer.from(kind + text)]);
}

/** The replies of a new process. @param {object[]} requests */
function runWorker(requests, variables = {}) {
  const input = Buffer.concat([frame("M", `${[...SOURCES].flat().join("\0")}\0`), ...requests.map((request) => frame("J", JSON.stringify(request)))]);
  const command = ["-c", 'exec "$@" 3<&0 4>&1 1>&2', "sh", process.execPath, path.join(ROOT, "workers/node/boot.js")];
  const replies = [];
  for (let rest = execFileSync("sh", command, { input, env: { ...process.env, ...variables } }); rest.length > 0; ) {
    const end = 5 + rest.readUInt32LE(0);
    replies.push(readReply(rest.subarray(0, end)));
    rest = rest.subarray(end);
  }
  return replies;
}

test("the code under test sees nothing of the worker, and gets its own `values.js`", () => {
  fs.writeFileSync("values.js", "module.exports = 'own';");
  const file = write("exports.f = () => [require('./values.js'), Object.keys(require.cache).map((file) => file.split('/').pop())];");
  const [, { results }] = runWorker([loadRequest(file, "f", []), { op: "call", id: 0, rows: [[]] }]);
  assert.deepEqual(results, [["own", ["boot.js", file, "values.js"]]]);
});

test("a line goes to the first row that reaches it, in the function that does the work", () => {
  const file = write("function sign(x) {\n  if (x < 0)\n    return -1;\n  return 1;\n}\nexports.f = (x) => sign(x);");
  const cover = { op: "cover", id: 0, rows: [[1], [2], [-1]] };
  const [, first, second] = runWorker([loadRequest(file, "f", ["x"]), { ...cover, fresh: true }, cover], { MUMT_COVERS: "1" });
  const lines = first.reached.map((/** @type {number[]} */ features) => features.filter((feature) => feature > 0));
  assert.deepEqual([first.results, lines, first.own.lines], [[1, 1, -1], [[2, 4], [], [3]], [2, 3, 4]]);
  assert.deepEqual(second.reached, [[], [], []]);
});

test("a variant runs in place of its file, and reports each site once", () => {
  const file = write("exports.f = () => 0;");
  const load = loadRequest(file, "f", []);
  const vary = { op: "vary", path: path.resolve(file), text: "exports.f = () => (mumt_hit(7), 1);" };
  const replies = runWorker([load, vary, load, { op: "call", id: 0, rows: [[]] }, { op: "hits" }, { op: "hits" }]);
  assert.deepEqual(replies.slice(3), [{ results: [1] }, { hits: [7] }, { hits: [] }]);
});

test("an ES module takes one variant, and a second needs a new process", () => {
  const file = write("export const f = () => 0;", "mjs");
  const vary = { op: "vary", path: path.resolve(file), text: "export const f = () => 1;" };
  const replies = runWorker([vary, loadRequest(file, "f", []), { op: "call", id: 0, rows: [[]] }, vary]);
  assert.deepEqual(replies.slice(2), [{ results: [1] }, { restart: true }]);
});

test("the modules require each other in no circle", () => {
  /** @param {string} file @param {string[]} importers */
  function visit(file, importers) {
    assert.ok(!importers.includes(file), [...importers, file].join(" requires "));
    const text = SOURCES.get(file) ?? assert.fail(`there is no ${file}`);
    for (const [, name] of text.matchAll(/\brequire\("(\.[^"]*)"\)/g)) visit(path.join(file, "..", name), [...importers, file]);
  }
  visit("workers/node/worker.js", []);
});
