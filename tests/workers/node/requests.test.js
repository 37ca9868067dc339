// Loading, calls, errors and recipes.
"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");

const { answerFrame, ask, call, load, loadRequest, readReply, write } = require("./project.js");

const FAILING = `exports.f = (x) => {
  if (x < 0) throw new TypeError("negative");
  return x === 0 ? x.missing.field : 1 / x;
};`;
const STACK = `exports.Stack = class Stack {
  constructor(items) { this.items = items; }
  async push(item) { await null; this.items.push(item); }
  get length() { return this.items.length; }
};`;

/** @param {string} step @param {any} name @param {any[]} args */
function recipe(step, name, ...args) {
  return { $do: [step, name, args] };
}

test("a missing name comes with those that exist", async () => {
  const { wanted, known } = await load("exports.total = () => 0;", "totl", []);
  assert.deepEqual({ wanted, known }, { wanted: "totl", known: ["total"] });
});

test("a failed load says where, and whether the syntax is to blame", async () => {
  const thrown = await load("\nthrow new RangeError('no');", "f", []);
  assert.match(thrown.error, /failed at subject\d+\.js:2: RangeError: no$/);
  assert.equal(thrown.cause, undefined);
  assert.equal((await load("exports.f = (;", "f", [])).cause, "malformed");
});

test("a parameter may be left out only if the source allows for that", async () => {
  assert.match((await load("exports.f = (a, b) => a + b;", "f", ["a"])).error, /gives 1 parameter, but `f\(a, b\)` takes 2/);
  assert.equal((await load("exports.f = (a, b) => a + (b ?? 0);", "f", ["a"])).error, undefined);
});

test("an ES module is imported, and a promise is awaited", async () => {
  const reply = await ask(loadRequest(write("export default async (x) => x + (await 1);", "mjs"), "default", ["x"]));
  assert.equal(reply.is_async, true);
  assert.deepEqual((await call([1])).results, [2]);
});

test("fixed arguments are a last object, which each call gets afresh", async () => {
  await load("exports.f = (x, { seen }) => seen.add(x).size;", "f", ["x"], { fixed: { seen: { $set: [] } } });
  assert.deepEqual((await call([1], [2])).results, [1, 1]);
});

test("arguments are decoded, and made BigInts where the load says so", async () => {
  await load("exports.f = (a, b) => [typeof a[0], b instanceof Set];", "f", ["a", "b"], { bigint: [true, false] });
  assert.deepEqual((await call([[1], { $set: [] }])).results, [["bigint", true]]);
});

test("columns of numbers are answered bit for bit", async () => {
  await load("exports.f = (x, n) => x * n;", "f", ["x", "n"]);
  const parts = [Uint32Array.of(0, 2, 2), Buffer.from("dq\0\0"), Float64Array.of(-0, 0.1), BigInt64Array.of(1n, -3n)];
  const bytes = Uint8Array.from(Buffer.concat(parts.map((part) => Buffer.from(part.buffer, part.byteOffset, part.byteLength))));
  assert.deepEqual(readReply(await answerFrame("B", Buffer.from(bytes.buffer))).results, [-0, 0.1 * -3]);
});

test("a batch goes on after an error, and only a throw of the author is deliberate", async () => {
  await load(FAILING, "f", ["x"]);
  const { results, errors } = await call([-1], [0], [2]);
  assert.equal(results[2], 0.5);
  const described = errors.map((/** @type {any} */ [row, error]) => [row, error.place.split(":")[1], error.is_deliberate]);
  assert.deepEqual(described, [[0, "2", true], [1, "3", false]]);
});

test("an error is rejected by any of its classes", async () => {
  for (const [name, isRejected] of [["Error", true], ["RangeError", false]]) {
    await load(FAILING, "f", ["x"], { rejects: [name] });
    assert.equal((await call([-1])).errors[0][1].rejected, isRejected);
  }
});

test("the steps of a recipe nest, and each is awaited", async () => {
  assert.equal((await load(STACK, "Stack", ["items"])).is_class, true);
  const pushed = recipe("after", "push", recipe("call", 0, [1]), 2);
  const { results } = await ask({ op: "do", id: 0, rows: [[recipe("builtin", "len", pushed)], [pushed]] });
  assert.deepEqual([results[0], results[1].$object.state], [2, { __class__: "Stack", items: [1, 2], length: 2 }]);
});

test("a missing operation is told from an error of the object", async () => {
  await load(STACK, "Stack", ["items"]);
  const rows = [[recipe("method", "pop", recipe("call", 0, []))], [recipe("method", "push", recipe("call", 0, null), 1)]];
  const { errors } = await ask({ op: "do", id: 0, rows });
  assert.deepEqual(errors[0][1], { lacks: true, name: "TypeError", message: "`Stack` has no `pop()`" });
  assert.deepEqual([errors[1][1].lacks, errors[1][1].name], [undefined, "TypeError"]);
});
