"use strict";

exports.Account = class {
  #balance;
  constructor(balance) {
    this.#balance = balance;
    this.kind = "account";
  }
  isEmpty() {
    return this.#balance === 0;
  }
};

exports.counter = (start) => ({ kind: "counter", next: () => ++start });
exports.cart = (n) => new Set(Array.from({ length: n }, () => ({ item: "pen" })));
exports.page = (total) => Object.assign([1, 2], { total });
exports.tasks = (n) => [Promise.resolve(n)];
exports.pages = async function* (n) {
  yield n;
};

const SAMPLES = { Map: () => new Map([["a", 1]]), Uint8Array: () => Uint8Array.of(1), BigInt: () => 1n, Undefined: () => undefined, Date: () => new Date(0) };
exports.sample = (name) => SAMPLES[name]();
exports.kind = (value) => Object.prototype.toString.call(value).slice(8, -1);
