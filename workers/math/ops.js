// The operations of `mumt expr` in JavaScript.
"use strict";

/** @type {Record<string, (x: number, y: number) => number>} */
const operations = {
  add: (x, y) => x + y,
  sub: (x, y) => x - y,
  mul: (x, y) => x * y,
  div: (x, y) => x / y,
  fmod: (x, y) => x % y,
  neg: (x) => -x,
};

module.exports = new Proxy(operations, {
  get: (own, name) => own[String(name).slice(3)] ?? Reflect.get(Math, String(name).slice(3)),
});
