// Values over the wire, the state of objects, and the one equality.
"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");

const { Comparison } = require("../../../workers/node/equality.js");
const { encodeResult } = require("../../../workers/node/objects.js");
const { stateEntries } = require("../../../workers/node/state.js");
const { decode, encode } = require("../../../workers/node/values.js");

class Box {
  #content;
  /** @param {any} content */
  constructor(content) {
    this.#content = content;
  }
  /** @param {any} content */
  fill(content) {
    this.#content = content;
    return this;
  }
  peek() {
    return this.#content;
  }
}

class Word {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }
  /** @param {Word} other */
  equals(other) {
    return this.text.toLowerCase() === other.text.toLowerCase();
  }
}

function ring() {
  const box = new Box(null);
  return box.fill(box);
}

/** @param {any} left @param {any} right */
function areEqual(left, right) {
  const comparison = new Comparison(false);
  return comparison.areAlike(left, right) && comparison.gap() === 0 && !comparison.unread;
}

test("each value has its form, and comes back with its type", () => {
  const forms = [
    [-0, { $float: "-0.0" }],
    [NaN, { $float: "NaN" }],
    [2 ** 53, { $float: "9007199254740992" }],
    [5n, { $int: "5" }],
    [Buffer.from([0, 255]), { $bytes: "00ff" }],
    [new Set([7]), { $set: [7] }],
    [new Map([[1, "one"]]), { $map: [[1, "one"]] }],
    [{ $int: "1" }, { $map: [["$int", "1"]] }],
  ];
  for (const [value, form] of forms) {
    assert.deepEqual(encode(value), form);
    assert.deepEqual(decode(form), value);
  }
});

test("values that JavaScript lacks arrive as the nearest that it has", () => {
  const forms = [{ $decimal: "1.50" }, { $fraction: "1/4" }, { $duration: [2, 500] }, { $datetime: ["1900-01-01T00:09:21+00:09:21"] }];
  assert.deepEqual(decode(forms), ["1.50", 0.25, 2000.5, new Date("1900-01-01T00:00:00Z")]);
});

test("a function, or a result that contains itself, is refused", () => {
  const items = /** @type {any[]} */ ([]);
  items.push(items);
  assert.throws(() => encode(items), /nested too deeply/);
  assert.throws(() => encode(Math.abs), /a function cannot be compared/);
});

test("a plain result says which type it had", () => {
  assert.deepEqual(encodeResult([undefined, Int8Array.of(1)]), [{ $as: ["undefined", null] }, { $as: ["Int8Array", [1]] }]);
});

test("state has private fields, and a cycle as its length", () => {
  assert.deepEqual(stateEntries(new Box([1]), 0).state, { __class__: "Box", "#content": [1] });
  assert.deepEqual(stateEntries(ring(), 0).state["#content"], { __cycle__: 1 });
});

test("a long chain is written as a graph", () => {
  const chain = Array.from({ length: 50 }).reduce((inner) => new Box(inner), null);
  assert.equal(stateEntries(/** @type {Box} */ (chain), 0).state.__nodes__.length, 50);
});

test("all state counts where a class has no equality", () => {
  assert.ok(areEqual(new Box([1]), new Box([1])));
  assert.ok(!areEqual(new Box([1]), new Box([2])));
  assert.ok(areEqual(ring(), ring()));
});

test("what a method has captured is state", () => {
  const counter = (/** @type {number} */ count) => ({ read: () => count });
  assert.ok(areEqual(counter(1), counter(1)));
  assert.ok(!areEqual(counter(1), counter(2)));
});

test("a class with its own equality decides at any depth", () => {
  assert.ok(areEqual(new Box([new Word("a")]), new Box([new Word("A")])));
  assert.ok(!areEqual(new Box([new Word("a")]), new Box([new Word("b")])));
});

test("the members of sets are paired in any order", () => {
  const setOf = (/** @type {number[]} */ ...numbers) => new Set(numbers.map((number) => new Box(number)));
  assert.ok(areEqual(setOf(1, 2), setOf(2, 1)));
  assert.ok(!areEqual(setOf(1, 1), setOf(2, 1)));
});

test("state that cannot be read is named, and never called equal", () => {
  assert.equal(stateEntries(new Box(new WeakSet()), 0).unread, "the state of `WeakSet` in `Box`");
  assert.ok(!areEqual(new Box(new WeakSet()), new Box(new WeakSet())));
});
